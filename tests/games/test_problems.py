"""The problems for comparing learners: each compiles, and states its true equilibrium."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import integrate, stats

import opgd
from opgd import games

AFFINE_IN_DATA = {
    "price_war": games.price_war,
    "logit3": games.logit3,
    "logit8": games.logit8,
    "price_shopping": games.price_shopping,
    "cournot": games.cournot,
    "gaussian_pricing": functools.partial(games.gaussian_pricing, 4),
    "quartic": games.quartic,
}
OTHERS = [games.strategic_prediction, games.strategic_classification, games.one_class_responds]


def assert_least(risk, x, coordinates, tolerance=1e-9):
    """Along each coordinate, the risk curves upwards and has its minimum at x."""
    for shift in 1e-3 * np.eye(len(x))[coordinates]:
        far_left, left, middle, right, far_right = (risk(x + k * shift) for k in range(-2, 3))
        slope, curvature = (
            (8 * (right - left) + far_left - far_right) / 12,
            left + right - 2 * middle,
        )
        assert abs(1e-3 * slope) < tolerance * curvature


@pytest.mark.parametrize("build", [*AFFINE_IN_DATA.values(), *OTHERS])
def test_it_compiles(build):
    result = opgd.simulate(build(), opgd.RSGM(step_size=opgd.PowerLaw(1e-3)), steps=10)
    assert result.path == "compiled", result.why_python


@pytest.mark.parametrize("name", AFFINE_IN_DATA)
def test_the_solver_finds_the_stated_equilibrium(name):
    game = AFFINE_IN_DATA[name]()
    assert opgd.nash(game) == pytest.approx(game.equilibrium, rel=1e-6)
    for i, own in enumerate(game.slices):
        assert_least(
            lambda x, i=i: game.loss_at(i, x, game.mean(i, x)), game.equilibrium, own, 1e-8
        )


@pytest.mark.parametrize("firms", [1, 4, 100])
def test_cournot_holds_where_capacity_binds_or_firms_leave(firms):
    x, costs = games.cournot(firms).equilibrium, np.linspace(5, 9, firms)
    assert x == pytest.approx(np.clip((100 - (x.sum() - x) - costs) / 2, 0, 20), abs=1e-9)


def test_the_loss_unit_divides_the_loss():
    x, z = np.array([50.0, 60, 70]), np.array([1000.0])
    assert games.price_war(loss_unit=1e6).loss_at(1, x, z) == pytest.approx(-0.025)


def test_nothing_sells_far_outside_the_sets():
    assert games.price_war().draw(0, np.array([400.0, 20, 20]), np.random.default_rng(0)) == 0


def test_strategic_prediction_against_an_exact_average():
    game = games.strategic_prediction()
    # The loss is quadratic in 30 normal numbers, so these 60 points give its exact mean.
    points = np.sqrt(30) * np.vstack([np.eye(30), -np.eye(30)])

    def risk(i, x):
        rng = SimpleNamespace(standard_normal=points.flat.__next__)
        return np.mean([game.loss_at(i, x, game.draw(i, x, rng)) for _ in points])

    for i, own in enumerate(game.slices):
        assert_least(functools.partial(risk, i), game.equilibrium, own)


def test_strategic_classification_against_the_mean_over_its_table():
    game = games.strategic_classification()
    features, labels = game.extra[0].rows[:, :10], game.extra[0].rows[:, 10]

    def risk(x):
        scores = (features - x * (np.arange(10) < 3)) @ x
        return np.mean(np.logaddexp(0, scores) - labels * scores) + 0.005 * x @ x

    best, rng = game.equilibrium, np.random.default_rng(0)
    assert opgd.expected_loss(game, best) == pytest.approx([risk(best)], rel=1e-12)
    assert_least(risk, best, slice(None))
    explored = np.array([game.explore(rng) for _ in range(200)])
    assert min(map(risk, explored)) > risk(best)
    assert ((explored.min(axis=0) < best) & (best < explored.max(axis=0))).all()
    assert stats.kurtosis(features).min() > 5


def test_one_class_responds_against_integration():
    game, shocks = games.one_class_responds(), np.linspace(-9, 9, 181)

    def risk(x):
        negative, positive = x[0] + x[1] * (np.array([[1], [-1 - 3 * x[1]]]) + 0.5 * shocks)
        losses = (np.logaddexp(0, negative) + np.logaddexp(0, -positive)) / 2
        return integrate.trapezoid(losses * stats.norm.pdf(shocks), shocks) + 0.005 * x @ x

    best = game.equilibrium
    assert_least(risk, best, slice(None))
    assert risk(best) == pytest.approx(0.6172, abs=5e-5)
    assert min(risk(np.array(x) / 5 - 3) for x in np.ndindex(31, 31)) > risk(best)
    assert opgd.expected_loss(game, best, draws=4000) == pytest.approx([risk(best)], abs=2e-3)
