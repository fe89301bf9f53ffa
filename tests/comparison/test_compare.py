"""`opgd.compare`: common seeds, grids, tuning, metrics and tables."""

import numpy as np
import pytest

import opgd
from opgd import PowerLaw, Series

GAME, STEP = opgd.games.linear(), PowerLaw(6, 10)
OPGD = opgd.LinearOPGD(step_size=STEP, model_step=STEP)


def test_a_grid_runs_each_point_on_the_same_seeds():
    grid = {"step_size.scale": [1, 6], "model_step.offset": [10], "game.noise": [0.2, 0.4]}
    learners = [OPGD, opgd.RSGM(step_size=STEP)]
    found = opgd.compare(opgd.games.linear, learners, samples=400, seeds=5, grid=grid)
    assert len(found.trials) == 8
    trial = next(t for t in found.trials if t.label.startswith("LinearOPGD, step_size.scale=6"))
    assert trial.game == "noise=0.2"
    assert np.array_equal(trial.values[:, -1], opgd.simulate(GAME, OPGD, 200, 5).errors()[:, -1])
    table = found.table()
    assert table.groupby("game")["difference"].min().tolist() == [0, 0]
    assert len(found.plot("iteration").lines) == 8


def test_intervals_are_paired():
    table = opgd.compare(GAME, [OPGD], steps=200, grid={"step_size.scale": [6, 6.01]}).table()
    paired = table["difference_upper"] - table["difference_lower"]
    assert paired.max() < 0.05 * (table["upper"] - table["lower"]).min()


def test_tuning_has_equal_budgets_fresh_seeds_and_rows_for_divergence(tmp_path):
    learners = {
        "=a_b": Series(OPGD, {"model_step": [PowerLaw(1e6, 0, 0), STEP, PowerLaw(1e-3)]}),
        "other": Series(opgd.RSGM(step_size=STEP), {"step_size.scale": [1, 2]}),
    }
    found = opgd.compare(GAME, learners, samples=2000, seeds=4, tune=12)
    table = found.table()
    assert table["status"][0] == "diverged" and "model_step" in table["note"][0]
    assert table["seeds"].tolist()[1:] == [4, 4, 4, 6, 6, 4]
    assert table["setting"][3] == table["setting"][1] and table["mean"][3] != table["mean"][1]
    for suffix, text in {"csv": "'=a_b", "md": r"=a\_b", "tex": r"=a\_b"}.items():
        found.save(tmp_path / f"table.{suffix}")
        assert text in (tmp_path / f"table.{suffix}").read_text()


def test_gain_and_regret_have_their_closed_forms():
    """Agent i's gain at x is (xᵢ − xᵢ*)², which is also its regret there."""
    still = opgd.LinearOPGD(step_size=0, model_step=STEP)
    error, gain, regret = (
        opgd.compare(GAME, [still], samples=8000, seeds=2, metric=metric).trials[0].values[:, -1]
        for metric in ("error", "gain", "regret")
    )
    assert gain == pytest.approx(error)
    assert regret == pytest.approx(4000 * (error + 1 / 12 + 1 / 3), rel=0.04)
    batches = opgd.simulate(GAME, opgd.RRM(batch=10), 3, regret_from=[0.5, 1])
    assert np.diff(batches.regret[0]) == pytest.approx([12.5, 12.5])  # it has gone to (0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"batch": range(1, 10**9)}}, "over the limit of 1,000"),
        ({"grid": {"stepsize": [1]}}, "none of the learners has"),
        ({"grid": {"step_size.size": [1]}}, "PowerLaw has no setting 'size'"),
        ({"grid": {"batch": 3}}, "needs a list"),
        ({"grid": {"game.noise": [1]}}, "pass the function"),
        ({"grid": {"batch": [1, 2, 3]}, "tune": 2}, "3 settings to try"),
        ({"metric": "loss"}, "one of error, gain, regret"),
        ({"steps": 10}, "either steps= or samples="),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(options, message):
    with pytest.raises(opgd.InputError, match=message):
        opgd.compare(GAME, [OPGD], samples=10**11, **options)


def test_a_label_stays_text_in_the_plot():
    legend = opgd.compare(GAME, {"_a$^$": OPGD}, steps=9, seeds=2).plot().get_legend()
    assert [text.get_text().strip() for text in legend.get_texts()] == [r"_a\$^\$"]
