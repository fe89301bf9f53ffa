"""The two demand models, against their formulas written out plainly."""

import itertools
from functools import partial

import numpy as np
import pytest

import opgd
from opgd.replication.rideshare.count import resampled
from opgd.replication.rideshare.demand import READINGS, fit_demand
from opgd.replication.rideshare.shopping import (
    Shopping,
    explained_share,
    fit_shopping,
    priced_at_least,
)
from opgd.replication.studies.audit.draw import group_outcomes
from opgd.replication.studies.fit_quality.compute import held_out_error, negative_share
from opgd.replication.studies.procedure import check

PRICES = np.linspace(5, 25, 11)
COUNTS = np.array([[9, 0, 4, 25, 0, 13, 2, 0, 0, 1, 3], [0, 30, 22, 0, 7, 3, 0, 5, 1, 0, 2]], float)
GRID, RIDGE, SCALE = np.linspace(0, 1, 11), 1e-5, 65
MARKET = Shopping(np.linspace(5, 25, 41), 9000.0, np.array([1.6, 1.9]), 0.2)


def kernel(reading, u, v):
    t = (u[:, None] - v) % 1
    each_axis = -SCALE * (t**4 - 2 * t**3 + t**2 - 1 / 30) + (reading == "grid")
    return each_axis.prod(axis=-1)


def dense_fit(reading, kept=None):
    """Both companies' demand as a function of points, by one dense solve."""
    kept = np.ones(COUNTS.shape, bool) if kept is None else kept
    pairs = [
        (a, b)
        for a, b in itertools.product(range(len(GRID)), repeat=2)
        if kept[0, a] and kept[1, b]
        if {"observed": COUNTS[0, a] and COUNTS[1, b], "diagonal": a == b, "grid": True}[reading]
    ]
    points, n = GRID[np.array(pairs)], len(pairs)
    targets = [[COUNTS[0, a], COUNTS[1, b]] for a, b in pairs]
    weights = np.linalg.solve(kernel(reading, points, points) + RIDGE * n * np.eye(n), targets)
    return lambda x: kernel(reading, np.atleast_2d(x), points) @ weights


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("left_out", [[], [3, 4, 13]])
def test_fit_is_the_dense_solve(reading, left_out):
    kept = np.ones(COUNTS.shape, bool)
    kept.flat[left_out] = False
    first, second = np.random.default_rng(0).random((2, 7))
    surface = fit_demand(PRICES, COUNTS, reading, RIDGE, SCALE, kept).surface(first, second)
    expected = dense_fit(reading, kept)(list(itertools.product(first, second)))
    np.testing.assert_allclose(surface.reshape(2, -1).T, expected, atol=1e-6)


@pytest.mark.parametrize("reading", READINGS)
def test_patched_response_is_the_kernel_sum(reading):
    game = fit_demand(PRICES, COUNTS, reading, RIDGE, SCALE).game(noise=10, price_cost=10)
    edges = list(itertools.product([0, 0.3, 1 - 1e-16, 1], repeat=2))
    points = np.vstack([np.random.default_rng(1).uniform(-0.2, 1.2, (200, 2)), edges])
    means = [[game.mean(i, x)[0] for i in range(2)] for x in points]
    np.testing.assert_allclose(means, dense_fit(reading)(points), atol=1e-6)


def test_loss_is_the_papers():
    game = fit_demand(PRICES, COUNTS, "observed", RIDGE, SCALE).game(noise=10, price_cost=10)
    assert game.loss_at(1, np.array([0.1, 0.5]), np.array([200.0])) == -200 * 15 + 10 * 15**2


@pytest.mark.parametrize("reading", READINGS)
def test_held_out_error_is_that_of_dense_refits(reading):
    model = baseline = 0
    for i, own in itertools.product(range(2), range(len(GRID))):
        kept = np.ones(COUNTS.shape, bool)
        kept[i, own % 3 :: 3] = False
        points = np.column_stack([GRID, GRID])
        points[:, i] = GRID[own]
        errors = dense_fit(reading, kept)(points)[:, i] - COUNTS[i, own]
        model += np.average(errors**2, weights=COUNTS[1 - i])
        baseline += (COUNTS[i, kept[i]].mean() - COUNTS[i, own]) ** 2
    fit = partial(fit_demand, PRICES, COUNTS, reading, RIDGE, SCALE)
    assert held_out_error(fit, COUNTS, folds=3) == pytest.approx(np.sqrt(model / baseline))


def test_negative_share_is_that_of_random_prices():
    sampled = dense_fit("observed")(np.random.default_rng(2).random((20_000, 2)))
    share = negative_share(fit_demand(PRICES, COUNTS, "observed", RIDGE, SCALE))
    assert share == pytest.approx((sampled < 0).mean(), abs=0.015)


def test_shopping_demand_has_the_right_signs():
    pairs = np.stack(np.meshgrid(MARKET.prices, MARKET.prices, indexing="ij"), axis=-1)
    rides = MARKET.rides(pairs)
    assert (rides > 0).all() and (rides.sum(axis=-1) < MARKET.riders).all()
    for i in range(2):
        assert (np.diff(rides[..., i], axis=i) < 0).all()
        assert (np.diff(rides[..., i], axis=1 - i) > 0).all()


def test_shopping_game_has_that_demand_and_gains_in_money():
    game, x = MARKET.game(noise_share=10 / 9000, cost_share=200 / 9000), np.array([0.6, 0.3])
    checked = check(MARKET, game, x[None])
    np.testing.assert_allclose(checked.revenue[0], [17, 11] * MARKET.rides(np.array([17, 11])))
    own = np.linspace(5, 25, 20_001)
    profit = own * MARKET.rides(np.column_stack([own, np.full_like(own, 11)]))[:, 0] - 10 * own**2
    assert checked.gain[0, 0] == pytest.approx(profit.max() - profit[12_000])


@pytest.mark.parametrize(("currency", "size"), [(1, 1), (150, 0.01), (0.1, 1000)])
def test_shopping_fit_recovers_known_parameters(currency, size):
    truth = Shopping(MARKET.prices * currency, 9000 * size, MARKET.appeal, 0.2 / currency)
    fit = fit_shopping(truth.prices, truth.at_equal_prices(), most_riders=2 * truth.riders)
    np.testing.assert_allclose(
        [fit.riders, *fit.appeal, fit.sensitivity],
        [truth.riders, *truth.appeal, truth.sensitivity],
        rtol=1e-5,
    )
    assert explained_share(fit, truth.at_equal_prices()) == pytest.approx(1)


def test_shopping_fit_keeps_its_cap_and_signs_on_rising_demand():
    capped = fit_shopping(MARKET.prices, MARKET.at_equal_prices(), most_riders=8000)
    assert capped.riders == pytest.approx(8000)
    rising = MARKET.at_equal_prices()[:, ::-1]
    wrong = fit_shopping(MARKET.prices, rising, most_riders=9000)
    assert wrong.sensitivity >= 0 and explained_share(wrong, rising) < 0.1


def test_one_step_size_suits_any_size_and_currency():
    other = Shopping(MARKET.prices * 150, 90.0, MARKET.appeal, MARKET.sensitivity / 150)
    learner = opgd.AGM(step_size=opgd.PowerLaw(19, 100), perturbation=0.05)
    ends = [
        opgd.simulate(market.game(0.001, 0.02), learner, steps=1000, compile=False).final[0]
        for market in (MARKET, other)
    ]
    np.testing.assert_allclose(*ends)
    np.testing.assert_allclose(ends[0], opgd.nash(other.game(0.001, 0.02)), atol=0.03)


def test_dearer_rides_count_at_every_price():
    totals = priced_at_least(np.array([[1, 0, 2], [0, 5, 0]]), above=np.array([4, 0]))
    assert totals.tolist() == [[7, 6, 6], [5, 5, 0]]


def test_resamples_draw_rides_with_replacement():
    rides = np.array([60, 0, 30, 10])
    draws = np.array([resampled(rides, [0, index]) for index in range(2000)])
    assert (draws.sum(axis=1) == 100).all()
    np.testing.assert_allclose(draws.mean(axis=0), rides, atol=0.5)
    np.testing.assert_allclose(draws.var(axis=0), rides * (1 - rides / 100), rtol=0.15)


def test_outcomes_are_grouped_largest_first():
    ends = np.array([[20, 20], [5, 5], [5.4, 5], [12, 5], [5, 5.3], [12.2, 5]])
    assert [group.tolist() for group in group_outcomes(ends, 1)] == [[1, 2, 4], [3, 5], [0]]
