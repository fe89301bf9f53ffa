"""`AdaptiveOPGD`, its intervals, and `opgd.check`, on games with known answers."""

import math

import numpy as np
import pytest

import opgd
from opgd import Ball, Box, Simplex

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def demand(i, x, p):
    """In the game's own units, u = (x − origin) / unit, it is linear or exponential."""
    own, rival = (x[i] - p.origin[i]) / p.unit[i], (x[1 - i] - p.origin[1 - i]) / p.unit[1 - i]
    return p.size * (
        math.exp(2 - own / 2 + rival / 10) if p.curved else max(12 - 2 * own + rival, 0.0)
    )


def duopoly(curved, top=5.0, unit=(1.0, 1.0), origin=(0.0, 0.0), size=1.0, money=(1.0, 1.0)):
    """Prices are 2 if it is curved, and otherwise 4."""
    numbers = {"unit": unit, "origin": origin, "size": size, "money": money, "curved": curved}
    return opgd.Game(
        [Box(low, low + top * each) for low, each in zip(origin, unit, strict=True)],
        response=demand,
        noise=0.3 * size,
        loss=lambda i, x, z, p: -z / p.size * (x[i] - p.origin[i]) / p.unit[i] * p.money[i],
        parameters=numbers,
    )


@pytest.mark.parametrize(("curved", "price", "most"), [(0, 4, 0.005), (1, 2, 0.04)])
def test_it_is_accurate_and_its_intervals_are_honest(curved, price, most):
    result = opgd.simulate(duopoly(curved), samples=10_000, seeds=50)
    (lower, upper), error = result.interval(), np.sqrt(np.mean((result.final - price) ** 2))
    assert error < most
    assert np.mean((lower <= price) & (price <= upper)) >= 0.9
    assert np.mean(upper - lower) < 2 * 3.92 * error


def test_units_do_not_matter():
    unit, origin = np.array([100, 1e-3]), np.array([-5e4, 7.0])
    plain = opgd.simulate(duopoly(1), samples=3000).final
    other = duopoly(1, unit=unit, origin=origin, size=1e6, money=(1e-6, 1e3))
    assert (opgd.simulate(other, samples=3000).final - origin) / unit == pytest.approx(
        plain, abs=1e-4
    )


def test_the_error_keeps_falling_in_bounded_memory():
    def points(run):
        return sum(len(stage.points) for stage in run.stages)

    result = opgd.simulate(
        duopoly(1), samples=10**6, seeds=4, record=[1000, 30_000], measure=points
    )
    errors = result.errors([2, 2]).mean(axis=0)
    assert errors[0] > 3 * errors[1] > 9 * errors[2]
    assert result.measures.max() < 2000


def test_it_finds_the_demand_within_generous_bounds():
    assert opgd.simulate(duopoly(0, top=30.0), samples=20_000).final[0] == pytest.approx(
        [4, 4], abs=0.1
    )


@pytest.mark.parametrize(
    ("sets", "parts", "expected"),
    [
        (  # the spread responds too, so the mean alone would give 2
            [Box(0, 2)],
            {
                "sample": lambda i, x, rng: rng.normal(x[0], x[0]),
                "loss": lambda i, x, z: (z - 2) ** 2,
            },
            [1],
        ),
        (  # a newsvendor, whose loss has a kink: the stock is the demand's median
            [Box(0, 10)],
            {
                "response": lambda i, x: 4.0,
                "noise": 1,
                "loss": lambda i, x, z: x[0] - 2 * min(x[0], z),
            },
            [4],
        ),
        (  # the loss is undefined on shifted data
            [Box(0.1, 4)],
            {
                "sample": lambda i, x, rng: x[0] * rng.uniform(0, 2),
                "loss": lambda i, x, z: x[0] - math.log(z),
            },
            [1],
        ),
        (
            [Ball([0, 0], 1)],
            {"response": lambda i, x: 3 * x[0] + 4 * x[1], "noise": 1, "loss": lambda i, x, z: -z},
            [0.6, 0.8],
        ),
        (
            [Simplex(2)] * 2,
            {
                "response": lambda i, x: (x[0] - 0.4) * (x[2] - 0.7) * (1 - 2 * i),
                "noise": 0.05,
                "loss": lambda i, x, z: z,
            },
            [0.4, 0.6, 0.7, 0.3],
        ),
        (
            [Box(-np.inf, np.inf)],
            {
                "response": lambda i, x: 100 - x[0],
                "noise": 1,
                "loss": lambda i, x, z: -z * x[0],
                "start": [0],
            },
            [50],
        ),
    ],
)
def test_other_kinds_of_game(sets, parts, expected):
    result = opgd.simulate(opgd.Game(sets, **parts), samples=10_000, compile=False)
    assert result.final[0] == pytest.approx(expected, abs=0.12)


def test_it_stays_in_the_explorations_range_and_says_when_that_stops_it():
    game = opgd.Game(
        [Box(0, 10)], loss=lambda i, x, z: -z * x[0], exploration=lambda rng: rng.uniform(1, 3, 1)
    )
    online = opgd.Online(game)
    with pytest.warns(opgd.ConvergenceWarning, match="end of the exploration's range"):
        for _ in range(9):
            asked = online.ask()
            assert 1 <= asked.min() < asked.max() <= 3
            online.tell(8 - asked)
    assert online.interval()[1] >= 4


def test_it_starts_from_logged_data():
    game, rng = duopoly(0), np.random.default_rng(0)
    actions = rng.uniform(1, 5, (5000, 2))
    data = [[game.draw(i, x, rng)[0] for i in range(2)] for x in actions]
    online = opgd.Online(game, logged=(actions, data))
    lower, upper = online.interval()
    assert (
        online.steps == 0
        and (lower < 4).all()
        and (upper > 4).all()
        and (upper - lower < 0.1).all()
    )
    assert opgd.simulate(game, samples=64, logged=(actions, data)).errors([4, 4]).max() < 1e-3
    with pytest.raises(opgd.InputError, match="RRM cannot start from logged"):
        opgd.Online(game, opgd.RRM(), logged=(actions, data))


def test_check_estimates_the_gains_with_their_errors():
    game = duopoly(0)
    for x in ([4, 4], [3, 4.5]):
        found = [opgd.check(game, x, 4000, seed=seed) for seed in range(10)]
        gaps = np.array([each.gain for each in found]) - opgd.best_response_gain(game, x)
        errors = np.array([each.error for each in found])
        assert np.mean(abs(gaps) <= 3 * errors) >= 0.9 and errors.max() < 0.05
    assert found[0].actions == pytest.approx([4.125, 3.75], abs=0.05)


def test_a_black_box_has_errors_too():
    box = opgd.Game(
        [Box(0, 5)], sample=lambda i, x, rng: rng.normal(6 - x[0]), loss=lambda i, x, z: -z * x[0]
    )
    result = opgd.simulate(box, samples=1000)
    assert result.equilibria == pytest.approx(3, abs=0.02)
    assert result.reference.startswith("an estimate from 100,000 samples")
    assert result.plot().get_xlabel() == "Samples"


@pytest.mark.parametrize("game", [opgd.games.cosine, opgd.games.tilted])
def test_a_loss_that_is_smoother_than_its_data_is_used_in_every_run(game):
    result = opgd.simulate(game(), samples=20_000, seeds=60)
    lower, upper = result.interval()
    assert abs(result.final - 0.5).max() < 0.1
    assert ((lower <= 0.5) & (upper >= 0.5)).mean() >= 0.9


def test_heavy_tails_are_not_taken_for_a_rough_response():
    game = opgd.games.strategic_classification()
    result = opgd.simulate(game, samples=20_000, seeds=[1, 19])  # both draw a huge outlier
    assert abs(result.final - game.equilibrium).max() < 0.2
