"""Budgets, grids and tuning become runs, without running any of a user's code."""

import pytest

import opgd
from opgd.replication.locations import Folder
from opgd.replication.settings.building import build
from opgd.replication.settings.checks import check_runs
from opgd.replication.settings.layers import as_layer
from opgd.replication.settings.resolve import Settings
from opgd.replication.settings.typed import read_typed

LEARNERS = """
raise SystemExit("it ran")
import opgd, elsewhere
from opgd import RSGM as Base
class Own(opgd.BatchLearner):
    rate: float
class Inherits(Base): pass
class Hidden(elsewhere.Base): pass
"""


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "l.py").write_text(LEARNERS)

    def of(text, name="e"):
        shared = "game: {name: linear}, seeds: 5, " * (name == "e")
        typed = read_typed(f"experiments: {{{name}: {{{shared}{text}}}}}", "mine.yaml")
        settings = Settings(as_layer(typed), Folder(tmp_path))
        own = {key[2:]: run for key, run in settings.runs.items() if key.startswith("e/")}
        check_runs(settings.runs, settings.config["panels"], Folder(tmp_path))
        return own

    return of


def test_only_new_keys_put_the_series_on_one_stream(runs):
    assert runs("steps: 10, series: {a: {learner: RSGM}}")["a"]["stream"] == "e/a"
    found = runs("samples: 50, series: {a: {}, b: {steps: 10}, c: {stream: own}}")
    assert [(run["steps"], run["samples"], run["stream"]) for run in found.values()] == [
        (None, 50, "e"),
        (10, None, "e"),
        (None, 50, "own"),
    ]
    assert build(found["a"]["learner"]) == opgd.AdaptiveOPGD()


def test_a_grid_applies_where_it_can_and_a_new_point_changes_no_other_run(runs):
    series = "a: {learner: RSGM}, b: {}, c: {learner: {file: l.py, name: Own}}"
    series += ", d: {learner: {file: l.py, name: Inherits}, step_size: {offset: 3}}"
    text = "steps: 10, grid: {step_size.scale: [1/4, %s]}, series: {%s}"
    found, more = runs(text % ("1e-3", series)), runs(text % ("2.0, 1e-3", series))
    assert list(found)[:4] == ["a--step_size.scale_0.25", "a--step_size.scale_0.001", "b", "c"]
    assert found.items() < more.items() and "d--step_size.scale_2" in more
    assert build(found["a--step_size.scale_0.25"]["learner"]).step_size == opgd.PowerLaw(0.25, 20)
    assert found["d--step_size.scale_0.25"]["learner"]["step_size"] == {"offset": 3, "scale": 0.25}

    games = runs("steps: 10, grid: {game.x: [2, 2.0, '2', a/b, A/b]}, series: {a: {}}")
    assert repr([run["game"]["x"] for run in games.values()]) == "[2, 2.0, '2', 'a/b', 'A/b']"
    assert len({name.lower() for name in games if "/" not in name}) == 5


def test_each_game_is_tuned_on_other_seeds(runs):
    found = runs("steps: 10, tune: 7, grid: {batch: [8, 9], game.noise: [1, 2]}, series: {a: {}}")
    final = found["a--game.noise_2"]
    assert (len(found), final["seeds"], final["stream"]) == (6, 5, "e")
    tried = [found[name[2:]] for name in final["candidates"]]
    assert [(run["seeds"], run["stream"], run["variant"]) for run in tried] == [
        (3, "e/tuning", "noise=2")
    ] * 2


MANY = list(range(1, 1001))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("samples: 10, series: {a: {}}", "experiments.e has both steps and samples"),
        ("series: {a: }", "write {} for the default"),
        ("grid: {rate: [1]}, series: {a: {}}", "e.grid names rate, which none"),
        ("grid: {batch: 1}, series: {a: {}}", "e.grid: the grid's batch needs a list"),
        ("series: {a: {grid: {rate: [1]}}}", "series.a.* has no setting 'rate'"),
        ("series: {a: {grid: {batch: [1, 1.0]}}}", "series.a: .* a value twice"),
        (f"grid: {dict.fromkeys('abc', MANY)}, series: {{a: {{}}}}", "1,000,000,000 .* of 1,000"),
        ("tune: 1, series: {a: {grid: {batch: [8, 9]}}}", "series.a: tune allows 1 runs"),
        ("tune: 4, series: {a: {}}", "e.tune needs a grid"),
        ("metric: loss, series: {a: {}}", "e.metric is not valid"),
        ("series: {a: {learner: {file: l.py}}}", "a.learner is not valid: 'name'"),
        ("series: {a: {learner: {file: no.py, name: A}}}", "learner file no.py does not exist"),
        ("grid: {x: [1]}, series: {a: {learner: {file: l.py, name: Hidden}}}", "move the grid"),
    ],
    ids=range(13),
)
def test_an_error_names_the_key(runs, text, message):
    with pytest.raises(opgd.InputError, match=message):
        runs(f"steps: 10, {text}")


def test_the_papers_runs_need_steps(runs):
    with pytest.raises(opgd.InputError, match=r"figure1a\.samples is set, .* need steps"):
        runs("samples: 100", "figure1a")
