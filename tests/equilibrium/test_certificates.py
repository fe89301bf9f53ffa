"""A certificate is true, whatever the units and however generous the bounds."""

import math

import numpy as np
import pytest
import textbook
from scipy import optimize, stats

import opgd
from opgd import Box, Game, NoEquilibriumError


@pytest.mark.parametrize("first", [0, 102])
def test_generated_textbook_games(first):
    unsolved = 0
    for number in range(first, first + 102):
        game, is_right = textbook.case(number)
        try:
            assert is_right(opgd.nash(game)), number
        except NoEquilibriumError:
            unsolved += 1
    assert unsolved <= 1


def quantities(cost, high):
    return Game(
        [Box(0, high)] * 2,
        response=lambda i, x: 16 - x.sum(),
        loss=lambda i, x, z: cost(x[i]) - z * x[i],
    )


@pytest.mark.parametrize(
    ("cost", "high", "answer"),
    [
        (math.exp, 300, optimize.brentq(lambda q: math.exp(q) + 3 * q - 16, 0, 5)),
        (lambda q: 1e12 * max(0, q - 7) ** 2, 1e4, 16 / 3),
        (lambda q: 1e9 * max(0, abs(q - 5.3) - 0.1) ** 2, 1e3, 16 / 3),  # walls on both sides
        (lambda q: 1e6 * max(0, q - 4), 1e3, 4),
    ],
)
def test_a_steep_cost_does_not_hide_a_gain(cost, high, answer):
    assert opgd.nash(quantities(cost, high)) == pytest.approx([answer] * 2, abs=1e-5)


def test_a_narrow_margin_beside_a_plateau_is_found():
    game = Game(
        [Box(0, 6e4)],
        response=lambda i, x: max(0, 6 - x[0]),
        loss=lambda i, x, z: z * (5.98 - x[0]),
    )
    assert opgd.best_response_gain(game, [5e4]) == pytest.approx([1e-4])
    assert opgd.nash(game) == pytest.approx([5.99])


def test_undercutting_is_a_gain():
    def share(i, x):
        return (x[i] < x[1 - i]) + (x[i] == x[1 - i]) / 2

    game = Game([Box(0, 1e4)] * 2, response=share, loss=lambda i, x, z: z * (1 - x[i]))
    assert opgd.best_response_gain(game, [1.01, 1.01]) == pytest.approx([0.005] * 2, rel=1e-2)


def test_a_sampled_certificate_respects_its_standard_error():
    """Poisson demand, of which at most nine units can be sold."""

    def mean(i, x):
        return 13 - 2 * x[i] + x[1 - i]

    counts = np.arange(80)
    exact = Game(
        [Box(1, 6)] * 2,
        response=lambda i, x: np.minimum(counts, 9) @ stats.poisson.pmf(counts, mean(i, x)),
        loss=lambda i, x, z: -z * x[i],
    )
    sampled = Game(
        [Box(1, 6)] * 2,
        response=mean,
        sample=lambda i, x, rng: rng.poisson(mean(i, x)),
        loss=lambda i, x, z: -min(z, 9) * x[i],
    )
    for function in (opgd.expected_loss, opgd.best_response_gain):
        estimate, error = function(sampled, [3, 4], draws=8192, with_error=True)
        assert (np.abs(estimate - function(exact, [3, 4])) < 4 * error).all()
        assert (error < 0.3).all() and not function(exact, [3, 4], with_error=True)[1].any()
    assert opgd.nash(sampled, draws=8192) == pytest.approx(opgd.nash(exact), abs=0.15)


def test_too_few_draws_certify_nothing():
    game = Game(
        [Box(0, 2)],
        response=lambda i, x: 0.0,
        sample=lambda i, x, rng: rng.normal(),
        loss=lambda i, x, z: (x[0] - 1) ** 2 + 30 * (z * z - 1) * x[0],
    )
    with pytest.raises(NoEquilibriumError, match="Sampling error hides"):
        opgd.nash(game, starts=1, draws=64)


def test_a_table_is_averaged_exactly():
    rows = np.random.default_rng(0).lognormal(0, 2.5, 3000)
    game = Game(
        [Box(0, 50)],
        table=rows,
        reaction=lambda i, x, row: row + x[0] / 2,
        loss=lambda i, x, z: (z - x[0]) ** 2,
    )
    assert opgd.expected_loss(game, [3]) == pytest.approx([np.square(rows - 1.5).mean()], rel=1e-12)
    assert opgd.nash(game) == pytest.approx([2 * rows.mean()], rel=1e-6)
    result = opgd.simulate(
        game, opgd.SGM(step_size=opgd.PowerLaw(0)), 1, 50, measure=lambda state: state.data
    )
    assert result.path == "compiled"
    drawn = result.measures.ravel() - result.final.ravel() / 2
    assert np.abs(drawn[:, None] - rows).min(axis=1).max() < 1e-9


def test_a_gain_in_many_parameters_on_a_large_table(capsys, monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.standard_t(4, (20_000, 11))
    labels = features @ rng.normal(size=11) + rng.normal(size=20_000)
    game = Game(
        [Box(-np.inf, np.inf, 11)],
        table=np.column_stack([features, labels]),
        loss=lambda i, x, z: (x @ z[:11] - z[11]) ** 2,
        start=np.zeros(11),
    )
    monkeypatch.setattr("opgd.progress.QUIET_SECONDS", 0)
    gain = opgd.best_response_gain(game, game.start, progress=True)
    assert gain == pytest.approx((labels @ labels - np.linalg.lstsq(features, labels)[1]) / 20_000)
    assert "evaluations" in capsys.readouterr().err


def test_the_known_mean_corrects_heavy_tailed_draws():
    rows = np.random.default_rng(1).pareto(1.1, 50_000)
    game = Game(
        [Box(0, 1)],
        response=lambda i, x: rows.mean(),
        sample=lambda i, x, rng: rows[rng.integers(len(rows))],
        loss=lambda i, x, z: abs(z),
    )
    assert opgd.expected_loss(game, [0]) == pytest.approx([rows.mean()])


@pytest.mark.parametrize("top", [300, 1e3, 1e4, 1e6])
@pytest.mark.parametrize("waste", [0, 1e-9])
def test_a_firm_that_stays_out_is_no_equilibrium_if_entering_pays(top, waste):
    advertiser = opgd.Game(
        [opgd.Box(0, top, 2)],
        response=lambda i, x: max(0, 110 - x[0]),
        loss=lambda i, x, z: x[1] - (x[0] - 100) * z * x[1] ** 0.5 + waste * x[0],
    )
    assert opgd.nash(advertiser) == pytest.approx([105, 156.25], rel=1e-4)


@pytest.mark.parametrize(("goods", "top"), [(1, 20), (1, 1e3), (1, 1e5), (2, 30), (3, 100)])
def test_the_search_follows_a_kink(goods, top):
    """A firm sets each good's price and stock, and sells the lesser of stock and demand."""
    levels = 10.0 + 2 * np.arange(goods)
    firm = opgd.Game(
        [opgd.Box(0, top, 2 * goods)],
        response=lambda i, x: np.maximum(levels - x[:goods], 0),
        loss=lambda i, x, z: 6 * x[goods:].sum() - (x[:goods] * np.minimum(x[goods:], z)).sum(),
    )
    best = np.concatenate([(levels + 6) / 2, (levels - 6) / 2])
    assert opgd.nash(firm) == pytest.approx(best, abs=2e-3)


@pytest.mark.parametrize("shock", [5e3, 5e9])
def test_a_rare_shock_beyond_a_kink_counts(shock):
    insured = opgd.Game(
        [opgd.Box(0, 1)],
        response=lambda i, x: 0.0,
        sample=lambda i, x, rng: shock * np.sign(rng.random() - 0.5) * (rng.random() < 0.01),
        loss=lambda i, x, z: (1 - x[0]) * max(z / shock - 0.4, 0) + 0.001 * x[0],
    )
    loss, error = opgd.expected_loss(insured, [0], with_error=True)
    assert 0 < abs(loss - 0.005 * 0.6) < 3 * error
    assert opgd.nash(insured) == pytest.approx([1])


def test_a_narrow_well_is_not_mistaken_for_rounding():
    well = opgd.Game(
        [opgd.Box(-1e3, 1e3, 2)],
        response=lambda i, x: np.exp(-((x[0] - 30) ** 2) - (x[1] - 50) ** 2),
        loss=lambda i, x, z: -z,
    )
    assert opgd.nash(well) == pytest.approx([30, 50])
