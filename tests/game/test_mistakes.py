"""Bad games and bad settings are reported in the user's terms."""

import numpy as np
import pytest
from market import drive, market

import opgd
from opgd import Box, PowerLaw

NOISE = np.random.default_rng(0)


def game(actions=None, **changes):
    sound = {"response": lambda i, x: x[i], "loss": lambda i, x, z: x[i] ** 2 - z}
    return opgd.Game(actions or [Box(0, 1), Box(0, 1)], **sound | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": Box(0, 1)}, "a list with one Box"),
        ({"actions": [Box(0, np.inf)] * 2}, "needs start= or exploration="),
        ({"response": lambda i, x: x[2]}, r"response\(i, x\) failed for agent 0 .* IndexError"),
        ({"response": lambda x: x[0]}, r"response\(i, x\) failed .* argument"),
        ({"response": lambda i, x: np.ones((2, 2, 2))}, "a number, a vector or a matrix"),
        ({"response": lambda i, x: None}, "real numbers, not None"),
        ({"response": lambda i, x: np.nan}, "must be finite"),
        ({"response": lambda i, x: NOISE.normal()}, "put randomness in noise="),
        ({"response": lambda i, x: x.sort()}, "Change a copy"),
        ({"sample": lambda i, x, rng: 1.0, "response": lambda i, x: x}, "returned 2 values"),
        ({"loss": lambda i, x, z: x * z}, "must return one number"),
        ({"loss_gradient": lambda i, x, z: 2 * x[i]}, "must return a pair"),
        ({"loss_gradient": lambda i, x, z: (2 * x, -1)}, "own action, which needs 1 values"),
        ({"loss_gradient": lambda i, x, z: (2 * x[i], 1)}, "data .* differences of the loss"),
        ({"noise": [1, 2, 3]}, "one entry for each of 2 agents"),
        ({"noise": -1}, "at least 0"),
        ({"start": [0, 2]}, "outside the action sets"),
        ({"exploration": lambda rng: rng.random()}, "flat vector of the 2 coordinates"),
        ({"exploration": lambda: 0}, r"exploration\(rng\) failed"),
        ({"parameters": {"a": 1}}, r"response\(i, x, parameters\) failed"),
        ({"parameters": {"a": [1]}, "response": lambda i, x, p: p.a.fill(2)}, "Change a copy"),
    ],
)
def test_a_bad_game_is_refused_when_built(changes, message):
    with pytest.raises(opgd.InputError, match=message):
        game(**changes)


@pytest.mark.parametrize(
    ("changes", "learner", "options", "message"),
    [
        ({}, opgd.RSGM, {}, r"an object such as LinearOPGD\(\)"),
        ({}, opgd.RSGM(), {"steps": 0}, "steps must be a whole number"),
        ({}, opgd.RSGM(), {"seeds": [1, 1]}, "must differ"),
        ({}, opgd.RSGM(), {"record": 5}, "must list iterations"),
        ({}, opgd.RSGM(), {"record": [11]}, "at most 10"),
        ({}, opgd.DFO(radius=PowerLaw(2)), {}, "fit into every action set"),
        ({}, opgd.KernelOPGD(), {"steps": 10**7}, r"features=Nystrom\(\)"),
        ({"response": None}, opgd.RSGM(), {}, "opgd.Online"),
        ({"loss": lambda i, x, z: NOISE.normal()}, opgd.RSGM(), {}, "cannot differentiate"),
        ({"actions": [Box(0, 0)] * 2}, opgd.LinearOPGD(), {}, "every explored point is zero"),
    ],
)
def test_a_bad_run_is_refused_before_compiling(changes, learner, options, message, monkeypatch):
    monkeypatch.delattr("opgd.compiler.load.compiled")
    with pytest.raises(opgd.InputError, match=message):
        opgd.simulate(game(**changes), learner, **{"steps": 10, **options})


def test_text_in_place_of_a_schedule():
    with pytest.raises(opgd.InputError, match="step_size must be a PowerLaw or a number"):
        opgd.RSGM(step_size="0.1")


def test_an_index_past_the_end_is_caught_in_compiled_code():
    with pytest.raises(IndexError, match="index 5 is out of bounds"):
        opgd.simulate(game(response=lambda i, x: x[i] if x[0] > 1e-3 else x[5]), opgd.RSGM(), 999)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"response": lambda i, x: np.log(x[i] - 1e-3)}, "the game's data is not finite near"),
        ({"loss": lambda i, x, z: x[i] + np.sqrt(x[i] - 1e-3)}, "gradient is not finite near"),
    ],
)
def test_divergence_blames_the_game(changes, message):
    with pytest.raises(opgd.DivergenceError, match=f"RSGM diverged .* seed 0: .*{message}"):
        opgd.simulate(game(**changes), opgd.RSGM(), 1000, compile=False)


def test_divergence_blames_the_step():
    with pytest.raises(opgd.DivergenceError, match="lower model_step"):
        opgd.simulate(market(), opgd.LinearOPGD(model_step=PowerLaw(50, power=0)), 5000, 4)
    unbounded = game([Box(-np.inf, np.inf)] * 2, start=[1, 1])
    with pytest.raises(opgd.DivergenceError, match="grew without bound: lower step_size"):
        opgd.simulate(unbounded, opgd.RSGM(step_size=PowerLaw(9, power=0)), 5000, compile=False)


@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 2, "compile": False}])
def test_an_estimate_that_explodes_short_of_nan_warns(options):
    learner = opgd.LinearOPGD(model_step=PowerLaw(500, 10))
    with pytest.warns(opgd.ConvergenceWarning, match=r"seed 0: .* lower model_step.* \(2 more"):
        opgd.simulate(market(), learner, 100, 3, **options)


@pytest.mark.parametrize("learner", [opgd.RSGM, opgd.DFO, opgd.DerivativeFree])
def test_steps_too_large_for_the_game_warn(learner):
    with pytest.warns(opgd.ConvergenceWarning, match="jump about: lower step_size"):
        opgd.simulate(market(scale=1e4), learner(step_size=PowerLaw(4, 20)), 1000)


def test_a_live_run_warns_too():
    steep = market(scale=1e4)
    with pytest.warns(opgd.ConvergenceWarning, match="jump about"):
        drive(opgd.Online(steep, opgd.RSGM(step_size=PowerLaw(4, 20))), steep, 300)
