"""The steps of a user's experiment, called without Snakemake."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import opgd
from opgd.learners import all_learners
from opgd.replication.commands.init import init
from opgd.replication.experiments.batches import Batches, summarise
from opgd.replication.experiments.present import present
from opgd.replication.experiments.simulate import simulate_batch
from opgd.replication.locations import Folder
from opgd.replication.outputs.colours import looks
from opgd.replication.provenance import game_check
from opgd.tables import read_csv

MINE = {"file": "mine.py", "name": "Mine"}
LEARNER = """
import dataclasses, os, numpy as np, opgd
CALLS = []
@dataclasses.dataclass(frozen=True, kw_only=True)
class Mine(opgd.BatchLearner):
    def ask(self, run): return run.game.explore(run.rng, 10)
    def tell(self, run, actions, data):
        import helper
        CALLS.append(np.random.random() * helper.SHARE * float(open("share.txt").read()))
        run.x = np.full(2, np.mean(CALLS))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def batch(name, learner, seeds=(0, 2), metric="error", may_diverge=True):
    (path := Path(f"e/{name}/{seeds[0]}-{seeds[1]}.npz")).parent.mkdir(parents=True, exist_ok=True)
    scoring = {"metric": metric, "length": 200, "may_diverge": may_diverge}
    given = f"e/{name}", {"name": "linear"}, learner, None, seeds, 0, "e", 20, path
    return path, simulate_batch(*given, samples=200, scoring=scoring)


def test_a_learner_is_known_by_all_that_it_uses_and_seeds_do_not_share_its_state(monkeypatch):
    monkeypatch.setenv("SHARE", "1")
    Path("mine.py").write_text(LEARNER)
    Path("helper.py").write_text("import os; SHARE = float(os.environ['SHARE'])")
    Path("share.txt").write_text("0.5")
    (whole, facts), (last, _) = (batch("a", {"learner": MINE}, each) for each in ((0, 2), (2, 2)))
    assert np.array_equal(np.load(whole)["actions"][2:], np.load(last)["actions"])
    assert facts["sources"].keys() == {"mine.py", "helper.py", "share.txt"}

    def changes():
        today = game_check.built_today(Folder(), json.dumps(["learner", MINE, []]))
        return list(game_check.differences("learner", facts["learner"], today))

    assert changes() == []
    monkeypatch.setenv("SHARE", "0.5")
    assert changes() == ["the learner in mine.py changed, in its class"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "the learner Mine in mine.py cannot be loaded: ZeroDivisionError"),
        ("Mine = 3", "must define the learner Mine"),
        ("class Mine(opgd.BatchLearner): pass", "Mine lacks the method ask"),
        ("class Mine(opgd.RSGM):\n def build(self, game): {}[1]", "Mine in mine.py failed: Key"),
    ],
)
def test_an_error_names_the_learner(code, message):
    Path("mine.py").write_text(f"import opgd\n{code}")
    with pytest.raises(opgd.InputError, match=f"experiments.e.series.a: .*{message}"):
        batch("a", {"learner": MINE})


@pytest.mark.filterwarnings("ignore::opgd.ConvergenceWarning")
def test_the_metrics_are_those_of_compare():
    for metric in ("error", "gain", "regret"):
        path, _ = batch(metric, {"learner": "RRM", "batch": 100}, (0, 1), metric)
        expected = opgd.simulate(
            game := opgd.games.linear(),
            opgd.RRM(batch=100),
            samples=200,
            seeds=2,
            name="e",
            regret_from=game.equilibrium,
        )
        ends = {"error": expected.errors()[:, -1], "regret": expected.regret[:, -1]}
        ends["gain"] = [opgd.best_response_gain(game, x).sum() for x in expected.final]
        assert Batches([path]).trial(f"e/{metric}", "").values[:, 0] == pytest.approx(ends[metric])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_setting_that_diverges_is_a_row_and_labels_stay_text():
    Path("mine.py").write_text(LEARNER.split("import helper")[0] + "run.x = run.x * np.nan")
    with pytest.raises(opgd.DivergenceError):
        batch("wild", {"learner": MINE}, may_diverge=False)
    with pytest.warns(opgd.ConvergenceWarning, match="it diverged: Mine"):
        paths = [batch("wild", {"learner": MINE})[0], batch("b", {"learner": "AdaptiveOPGD"})[0]]
    for path in paths:
        summarise([path], 0, 100, path.with_name("summary.npz"))
    label = r"=$x_1 \bad{ & 5% " + "W" * 12 + "w" * 30
    names = {"series": "s", "label": label, "setting": "a.b=1", "variant": "", "stage": "final"}
    present(
        [path.with_name("summary.npz") for path in paths],
        paths,
        {f"e/{name}": names | {"series": name} for name in ("wild", "b")},
        {"e/wild": "own Mine", "e/b": "AdaptiveOPGD"},
        *("samples", 0, 100, Path("curves.csv"), ["s.csv", "s.tex"], ["figure.png"]),
    )
    wild, other = read_csv("s.csv")
    assert (wild["series"], wild["status"], wild["mean"]) == (label, "diverged", "")
    assert other["difference"] == 0 and "not finite" in read_csv("curves.csv")[0]["warning"]
    page = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}\input{s}"
    command = ["pdflatex", "-interaction=nonstopmode", page + r"\end{document}"]
    assert "Overfull" not in subprocess.check_output(command, text=True)


def test_every_learner_has_a_colour_of_its_own():
    names = [*all_learners(), "PerfGD", "own RSGM", *(f"own {letter}" for letter in "ABCDEFG")]
    found = {name: look["color"] for name, look in looks({n: n for n in names}).items()}
    assert len(set(found.values())) == len(found)
    assert all(looks({"alone": n})["alone"]["color"] == found[n] for n in all_learners())


def test_init_writes_a_learner_that_works_and_never_overwrites(capsys):
    init(Path("a b"))
    assert "opgd run 'a b' experiments" in capsys.readouterr().out
    path, _ = batch("a", {"learner": {"file": "a b/learner.py", "name": "Probe"}, "batch": 10})
    assert Batches([path]).trial("e/a", "").last < 0.1
    Path("a b/game.py").unlink()
    with pytest.raises(opgd.InputError, match=r"learner\.py exists"):
        init(Path("a b"))
    assert not Path("a b/game.py").exists()
