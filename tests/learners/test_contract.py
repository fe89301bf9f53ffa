"""What every compiled learner promises. A new file in `opgd/learners` is picked up here."""

import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from market import STEPWISE, drive, market, observe, saved_bytes

import opgd

pytestmark = pytest.mark.filterwarnings("error::opgd.ConvergenceWarning")


def manuals_learner():
    """The one that "Adding a learner" shows, as if it had been moved into `opgd/learners`."""
    page = (Path(__file__).parents[2] / "docs" / "learners.md").read_text("utf-8")
    block = re.search(r"### Compiled.*?```python\n(.*?)\nprint", page, re.DOTALL)[1]
    module = sys.modules["opgd.learners.momentum"] = types.ModuleType("opgd.learners.momentum")
    exec(f"import opgd\n{block}", vars(module))
    return module.Momentum


LEARNERS = STEPWISE | {"the manual's": manuals_learner()}


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param](**{"batch": 1} if request.param == "PerfGD" else {})


def test_python_path_equals_compiled(learner):
    compiled = opgd.simulate(market(), learner, 100, 2)
    python = opgd.simulate(market(), learner, 100, 2, compile=False, workers=1)
    assert (compiled.path, python.path) == ("compiled", "python")
    np.testing.assert_allclose(python.actions, compiled.actions, atol=1e-8)


def test_ask_and_tell_equals_simulate(learner):
    game = market(noise=0)
    online = drive(opgd.Online(game, learner, seed=4), game, 100)
    expected = opgd.simulate(game, learner, 100, seed=4, compile=False).final[0]
    assert online.steps == 100
    np.testing.assert_allclose(online.action, expected, atol=1e-12)


def test_a_seed_depends_on_neither_workers_nor_companions(learner):
    together = opgd.simulate(market(), learner, 100, 5, workers=1).actions
    apart = opgd.simulate(market(), learner, 100, [4, 1, 2], workers=3).actions
    assert np.array_equal(apart, together[[4, 1, 2]])
    assert not np.array_equal(together[0], together[1])


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("steps", [0, 72, 90])
def test_resumes_bit_for_bit(learner, asked, steps, tmp_path):
    game = market(noise=0)
    online = drive(opgd.Online(game, learner), game, steps)
    pending = online.ask() if asked else None
    online.save(tmp_path / "paused")
    resumed = opgd.Online.load(tmp_path / "paused", game, learner)
    for each in (online, resumed):
        if asked:
            each.tell(observe(game, pending))
        drive(each, game, 9)
    assert saved_bytes(resumed, tmp_path) == saved_bytes(online, tmp_path)


def test_bad_observations_change_nothing(learner, tmp_path):
    game = market(noise=0)
    online = drive(opgd.Online(game, learner), game, 5)
    good = np.array(observe(game, online.ask()))
    before = saved_bytes(online, tmp_path)
    for bad in (good * np.nan, good + np.inf, good[:, 0], good[..., 0], good + 1j, "text", None):
        with pytest.raises(opgd.InputError):
            online.tell(bad)
    with pytest.raises(opgd.InputError, match="losses"):
        online.tell(good, losses=np.full(good.shape[:2], np.nan))
    assert saved_bytes(online, tmp_path) == before


def test_defaults_converge(learner):
    game, learner = market(), type(learner)()
    nash, stable = opgd.nash(game), opgd.stable_point(game)
    target = {"nash": nash, "stable_point": stable}[learner.goal]
    method = learner.build(game)
    steps = 3_000 if method.explores else 10**6 // method.batch  # a loss value says little
    error = opgd.simulate(game, learner, steps, 4).errors(target)[:, -1].mean()
    assert error < np.sum((nash - stable) ** 2) / 10
