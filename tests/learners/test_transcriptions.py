"""Each learner follows its pseudocode step by step, on the same draws."""

import numpy as np
import pytest
import transcriptions as plain
from market import LEVEL, OWN, SLOPES, STEPWISE, market

import opgd
from opgd import PowerLaw
from opgd.learners.contract import exploration_sample
from opgd.run.streams import generator, learners_generator

STEPS = 300
ETA, NU, RIDGE = PowerLaw(3, 10), PowerLaw(7, 30, 0.75), PowerLaw(1 / 7, 10, 0.25)
RADIUS = PowerLaw(0.4, 1, 0.25)


def gradients(i, x, z):
    by_action = 2 * (x[OWN[i]] - LEVEL)
    by_action[-1] -= 0.25 * z[1]
    return by_action, np.array([-0.5, -0.25 * x[2 * i]])


MARKET = plain.Problem(
    np.zeros(3),
    np.ones(3),
    OWN,
    sample=lambda i, x, rng: SLOPES[i] @ x + 0.1 * rng.standard_normal(2),
    loss=lambda i, x, z: np.sum((x[OWN[i]] - LEVEL) ** 2) - z[0] / 2 - z[1] * x[2 * i] / 4,
    gradients=gradients,
    jacobian=lambda i, x: SLOPES[i],
)
POINTS = exploration_sample(market())


def ridge_model(size):
    return lambda: plain.KernelRidge(plain.gaussian(np.full(size, 0.75)), NU, RIDGE)


GAUSSIAN = opgd.Gaussian(0.75)
KERNEL = opgd.KernelOPGD(kernel=GAUSSIAN, step_size=ETA, model_step=NU, ridge=RIDGE)
BANDIT = opgd.BanditOPGD(first_order=KERNEL, loss_kernel=GAUSSIAN, loss_step=NU, loss_ridge=RIDGE)
CASES = {
    "LinearOPGD": (
        opgd.LinearOPGD(step_size=ETA, model_step=NU),
        lambda rng: plain.opgd(MARKET, rng, ETA, lambda: plain.LeastSquares(NU)),
    ),
    "AffineOPGD": (
        opgd.AffineOPGD(step_size=ETA, model_step=ETA),
        lambda rng: plain.opgd(
            MARKET, rng, ETA, lambda: plain.LeastSquares(ETA, POINTS.mean(0), POINTS.std(0))
        ),
    ),
    "KernelOPGD": (KERNEL, lambda rng: plain.opgd(MARKET, rng, ETA, ridge_model(3))),
    "BanditOPGD": (
        BANDIT,
        lambda rng: plain.opgd(MARKET, rng, ETA, ridge_model(3), ridge_model(5)),
    ),
    "AGM": (
        opgd.AGM(step_size=ETA, model_step=NU, perturbation=0.32),
        lambda rng: plain.agm(MARKET, rng, ETA, NU, 0.32),
    ),
    "PerfGD": (
        opgd.PerfGD(step_size=0.2, batch=4, history=6, warm_up=4),
        lambda rng: plain.perf_gd(MARKET, rng, 0.2, batch=4, history=6, warm_up=4),
    ),
    "SGM": (opgd.SGM(step_size=ETA), lambda rng: plain.sgm(MARKET, rng, ETA)),
    "RSGM": (opgd.RSGM(step_size=ETA), lambda rng: plain.sgm(MARKET, rng, ETA, repeated=True)),
    "DerivativeFree": (
        opgd.DerivativeFree(step_size=ETA, radius=RADIUS),
        lambda rng: plain.derivative_free(MARKET, rng, ETA, RADIUS),
    ),
    "DFO": (
        opgd.DFO(forgetting=0.25, step_size=ETA, radius=RADIUS),
        lambda rng: plain.dfo(MARKET, rng, ETA, RADIUS, 0.25, 0.5),
    ),
}


def assert_follows(game, learner, transcription, steps=STEPS, tolerance=1e-8):
    result = opgd.simulate(game, learner, steps, [3], seed=5, name="n", record=range(1, steps))
    assert result.path == "compiled"
    expected = plain.first_steps(transcription(generator(5, "n", 3)), steps)
    np.testing.assert_allclose(result.actions[0], expected, rtol=tolerance, atol=tolerance)


@pytest.mark.filterwarnings("ignore::opgd.ConvergenceWarning")
@pytest.mark.parametrize("name", STEPWISE)
def test_learner_follows_its_pseudocode(name):
    # PerfGD divides noise by small moves, which magnifies rounding.
    assert_follows(market(), *CASES[name], *((12, 1e-4) if name == "PerfGD" else ()))


def test_the_papers_kernel_run():
    def mean(x):
        return np.prod(np.cos(2 * np.pi * x))

    def gradients(i, x, z):
        slope = -2 * np.pi * np.sin(2 * np.pi * x[i]) * np.cos(2 * np.pi * x[1 - i])
        return np.array([slope - 1 + 2 * x[i]]), np.array([-1.0])

    def sample(i, x, rng):
        return mean(x) + 0.2 * rng.standard_normal(1)

    own = [slice(0, 1), slice(1, 2)]
    problem = plain.Problem(np.zeros(2), np.ones(2), own, sample, None, gradients)
    eta, nu = PowerLaw(6, 10), PowerLaw(7, 10, 0.75)
    kernel = opgd.PeriodicSpline(2, 40)
    assert_follows(
        opgd.games.cosine(),
        opgd.KernelOPGD(kernel=kernel, step_size=eta, model_step=nu, ridge=RIDGE),
        lambda rng: plain.opgd(
            problem, rng, eta, lambda: plain.KernelRidge(plain.spline(2, 40), nu, RIDGE)
        ),
        steps=10,  # this game's early steps amplify rounding
    )


@pytest.mark.parametrize("forgetting", [0, 0.5, 0.75])
def test_dfo_on_a_chain_that_is_never_reset(forgetting):
    base, z = np.array([-2.0, 2, -2, 2, -2]), np.zeros(5)

    def advance(i, x, rng):
        z[:] = 0.5 * z + 0.5 * (base - 0.1 * x + np.sqrt(3) * rng.standard_normal(5))
        return z

    far = np.full(5, np.inf)
    problem = plain.Problem(-far, far, [slice(5)], advance, lambda i, x, z: -x @ z, None)
    problem.start = -base
    eta, delta = PowerLaw(0.1, 1, 2 / 3), PowerLaw(130, 1, 1 / 6)
    assert_follows(
        opgd.games.pricing(),
        opgd.DFO(forgetting=forgetting, step_size=eta, radius=delta),
        lambda rng: plain.dfo(problem, rng, eta, delta, forgetting, 0.5),
    )


def test_rrm_and_two_stage_follow_their_outlines():
    ours = opgd.simulate(market(), opgd.RRM(batch=5), 3, record=[1, 2]).actions[0]
    assert ours == pytest.approx(plain.first_steps(plain.rrm(MARKET, generator(0), 5), 3), abs=1e-6)
    ours = opgd.simulate(market(), opgd.TwoStage(batch=20), samples=20).final[0]
    expected = plain.two_stage(MARKET, generator(0), learners_generator(0), 20)
    assert ours == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("learner", "expected"), [(opgd.RRM(), 2), (opgd.TwoStage(), 1.5), (opgd.PerfGD(), 1.5)]
)
def test_the_baselines_reach_their_closed_forms(learner, expected):
    """With ℓ = x² − zx and z = 6 − x, the stable point is 2 and the optimum 1.5."""
    loss = lambda i, x, z: x[0] ** 2 - z * x[0]  # noqa: E731
    game = opgd.Game([opgd.Box(0, 5)], response=lambda i, x: 6 - x[0], noise=0.1, loss=loss)
    assert opgd.simulate(game, learner, samples=30_000).final == pytest.approx(expected, abs=0.02)
