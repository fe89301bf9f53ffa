"""The solvers against closed forms, nashopt, and games built to mislead them."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from with_jax import apart, nashopts_equilibrium, quartic_cost

import opgd
from opgd import Ball, Box, Game, InputError, NoEquilibriumError, Simplex

UNIT = [Box(0, 1), Box(0, 1)]


def plain(actions, cost, **options):
    """A game whose expected loss is cost(i, x), and which fails if called outside its bounds."""
    low, high = (np.concatenate([getattr(a, side) for a in actions]) for side in ("low", "high"))

    def response(i, x):
        assert (low <= x).all() and (x <= high).all()
        return cost(i, x)

    return Game(actions, response=response, loss=lambda i, x, z: z, **options)


def synthetic(response, loss=lambda i, x, z: -z + x[i] ** 2):
    return Game(UNIT, response=response, noise=0.2, loss=loss)


def linear():
    return synthetic(lambda i, x: (i + 1) * x[i])


def cosine():
    def wave(i, x):
        return np.cos(2 * np.pi * x[0]) * np.cos(2 * np.pi * x[1])

    return synthetic(wave, lambda i, x, z: -z + wave(i, x) - x[i] + x[i] ** 2)


def sine(factor=1.0, constant=0.0):
    return synthetic(
        lambda i, x: np.sin(np.pi * x[i] / 2) * (1 - x[1 - i] ** 2 / 2),
        lambda i, x, z: factor * (x[i] ** 2 - z) + constant,
    )


SINE = brentq(lambda a: 2 * a - np.pi / 2 * np.cos(np.pi * a / 2) * (1 - a * a / 2), 0, 1)


def cournot(costs=(1.0, 2.0, 3.0), high=10, **options):
    return Game(
        [Box(0, high)] * len(costs),
        response=lambda i, x: 12 - x.sum(),
        noise=1.0,
        loss=lambda i, x, z: (costs[i] - z) * x[i],
        **options,
    )


def chase(constant=0.0, factor=1.0):
    """Agent 0 seeks agent 1, who flees: there is no pure equilibrium."""
    return plain(UNIT, lambda i, x: constant + factor * (1 - 2 * i) * (x[0] - x[1]) ** 2)


def planted(seed, skew=1.0):
    """A strongly monotone game whose equilibrium lies on the boundary of each kind of set."""
    rng = np.random.default_rng(seed)
    actions = [Box(-1, [1, 2, 3]), Ball([1, 0], 2), Simplex(4, total=2), Box(0, 1)]
    answer = np.array([-1, 0.3, 3, 2.2, 1.6, 0.5, 0, 1.5, 0, 0.4])
    normal = np.array([-1, 0, 2, 0.6, 0.8, 1, 0.5, 1, -1, 0])
    parts = [slice(0, 3), slice(3, 5), slice(5, 9), slice(9, 10)]
    root, twist = rng.normal(size=(2, 10, 10))
    twist = skew * (twist - twist.T)
    for part in parts:
        twist[part, part] = 0
    matrix = root @ root.T / 10 + 0.2 * np.eye(10) + twist
    offset = -normal - matrix @ answer

    def cost(i, x):
        own = parts[i]
        return x[own] @ (matrix[own] @ x + offset[own] - matrix[own, own] @ x[own] / 2)

    return plain(actions, cost), answer


@pytest.mark.parametrize(
    ("game", "answer"),
    [
        (linear, [0.5, 1]),
        (cosine, [0.5, 0.5]),
        (sine, [SINE, SINE]),
        (lambda: sine(factor=1e-14), [SINE, SINE]),
        (lambda: sine(factor=1e12), [SINE, SINE]),
        (cournot, [3.5, 2.5, 1.5]),
        (lambda: cournot((1, 2, 9)), [4, 3, 0]),
        (lambda: cournot(high=1e6), [3.5, 2.5, 1.5]),
        (lambda: cournot(high=np.inf, start=[1, 1, 1]), [3.5, 2.5, 1.5]),
    ],
)
def test_nash_matches_the_closed_form(game, answer):
    assert_allclose(opgd.nash(game()), answer, rtol=0, atol=1e-7)


def test_the_linear_games_stable_point_is_not_its_nash_equilibrium():
    assert_allclose(opgd.stable_point(linear()), [0, 0], atol=1e-7)
    assert_allclose(opgd.best_response_gain(linear(), [0, 0]), [0.25, 1], atol=1e-12)


def test_a_stable_point_that_repels_retraining_is_found():
    game = Game(
        [Box(0, 2)], response=lambda i, x: 3 - 4 * x[0], loss=lambda i, x, z: (x[0] - z) ** 2
    )
    assert_allclose(opgd.stable_point(game), [0.6], atol=1e-8)


def test_a_missing_stable_point_is_reported():
    game = Game(
        [Box(0, 1)], response=lambda i, x: float(x[0] < 0.5), loss=lambda i, x, z: (x[0] - z) ** 2
    )
    with pytest.raises(NoEquilibriumError, match="no performatively stable point"):
        opgd.stable_point(game, starts=3)


def test_narang_market():
    means = np.random.default_rng(0).uniform(290, 520, (2, 11))
    own, other = [slice(0, 11), slice(11, 22)], [slice(11, 22), slice(0, 11)]
    game = Game(
        [Box(-10, 10, size=11)] * 2,
        response=lambda i, x: means[i] * (1 - 0.15 * x[own[i]] + 0.075 * x[other[i]]),
        noise=100.0,
        loss=lambda i, x, z: (x[own[i]] - z) @ x[own[i]] / 2,
    )
    m = means.ravel()
    cross = -0.0375 * m[:, None] * np.roll(np.eye(22), 11, axis=1)
    matrix = np.diag(1 + 0.15 * m) + cross
    equilibrium, optimum = np.linalg.solve(matrix, m / 2), np.linalg.solve(matrix + cross.T, m / 2)

    def cost(x):
        return x @ (matrix + cross.T) @ x / 2 - m @ x / 2

    assert_allclose(opgd.nash(game), equilibrium, rtol=0, atol=1e-7)
    assert_allclose(opgd.social_optimum(game), optimum, rtol=0, atol=1e-7)
    assert_allclose(opgd.stable_point(game), 10)
    assert_allclose(opgd.price_of_anarchy(game, starts=2), cost(equilibrium) / cost(optimum))
    modulus = np.linalg.eigvalsh(matrix + matrix.T)[0] / 2
    assert_allclose(opgd.monotonicity(game, points=1).modulus, modulus, rtol=1e-5)


@pytest.mark.parametrize(("seed", "skew"), [(0, 0), (1, 1), (2, 1), (3, 5), (4, 5)])
def test_active_constraints_on_every_kind_of_set(seed, skew):
    game, answer = planted(seed, skew)
    assert_allclose(opgd.nash(game), answer, rtol=0, atol=1e-7)
    for i, own in enumerate(game.slices):
        x = answer.copy()
        x[own] = game.explore(np.random.default_rng(0))[own]
        assert_allclose(opgd.best_response(game, i, x), answer[own], atol=1e-6)


def test_nashopt_agrees():
    ours = opgd.nash(plain([Box(-1, 1, size=2), Box(-1, 1)], quartic_cost))
    assert_allclose(ours, apart(nashopts_equilibrium), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"constant": 1e9}, {"factor": 1e-14}])
def test_a_game_without_equilibrium_raises(options):
    with pytest.raises(NoEquilibriumError, match=r"Newton's method.*smallest best-response gain"):
        opgd.nash(chase(**options), starts=2)


def test_a_game_without_equilibrium_has_no_rows_and_no_price_of_anarchy():
    assert opgd.nash_equilibria(chase(), starts=1).shape == (0, 2)
    with pytest.raises(NoEquilibriumError):
        opgd.price_of_anarchy(chase(), starts=1)


def test_a_huge_constant_costs_only_the_digits_that_rounding_takes():
    assert_allclose(opgd.nash(sine(constant=1e9)), SINE, atol=1e-4)
    with pytest.raises(NoEquilibriumError, match="Rounding hides"):
        opgd.nash(sine(constant=1e14), starts=1)


def test_a_local_equilibrium_is_not_returned():
    def cost(i, x):
        return (x[i] - 0.5) ** 2 - np.exp(-(((x[i] - 0.9) / 0.02) ** 2))

    game = plain(UNIT, cost)
    assert (opgd.best_response_gain(game, [0.5, 0.5]) > 0.8).all()
    assert_allclose(opgd.nash_equilibria(game, starts=3), [[0.9, 0.9]], atol=1e-3)


@pytest.mark.parametrize("shape", [np.square, np.abs])
def test_an_equilibrium_that_repels_best_responses(shape):
    game = plain(UNIT, lambda i, x: shape(x[i] - 0.37 - (3, -2)[i] * (x[1 - i] - 0.37)))
    assert_allclose(opgd.nash(game, starts=2), [0.37, 0.37], atol=1e-7)


def test_all_equilibria_are_found_once_each():
    game = plain(UNIT, lambda i, x: (x[i] - x[1 - i] - 0.05 * np.sin(6 * np.pi * x[1 - i])) ** 2)
    expected = np.repeat(np.arange(7)[:, None] / 6, 2, axis=1)
    assert_allclose(opgd.nash_equilibria(game, starts=4), expected, atol=1e-7)


def test_a_flat_valley_counts_once():
    game = plain(UNIT, lambda i, x: (x[i] - 0.3) ** 4)
    assert_allclose(opgd.nash_equilibria(game, starts=4), [[0.3, 0.3]], atol=1e-3)


def test_matching_pennies_on_simplices():
    payoff = np.array([[2.0, -1], [-1, 1]])
    game = plain([Simplex(2)] * 2, lambda i, x: (1 - 2 * i) * x[:2] @ payoff @ x[2:])
    assert_allclose(opgd.nash(game), [0.4, 0.6, 0.4, 0.6], atol=1e-8)
    assert not opgd.monotonicity(game, points=8).strongly_monotone


def test_fixed_and_indifferent_agents():
    game = plain(
        [Box(2, 2), Box(0, 1), Box([0, 1], [5, 1])], lambda i, x: (i == 2) * (x[2] - x[0]) ** 2
    )
    assert_allclose(opgd.nash(game)[[0, 2, 3]], [2, 2, 1], atol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_the_gain_is_global_and_cheap_on_a_rugged_line(seed):
    rng = np.random.default_rng(seed)
    waves, phases, calls = rng.uniform(5, 150, 8), rng.uniform(0, 7, 8), []

    def rugged(a):
        calls.append(a)
        return 1000 * np.sin(np.multiply.outer(a, waves) + phases).sum(axis=-1)

    exact = rugged(0.3) - rugged(np.linspace(0, 1, 100_001)).min()
    gain = opgd.best_response_gain(plain([Box(0, 1)], lambda i, x: rugged(x[0])), [0.3])[0]
    assert exact - 1e-9 <= gain < exact + 1e-2
    assert len(calls) < 600


@pytest.mark.parametrize("actions", [Box(-1, 1, size=6), Ball(np.zeros(3), 1), Simplex(3)])
def test_the_best_response_is_global_among_many_valleys(actions):
    target = np.resize([0.6, 0.1, 0.3], actions.size)
    game = plain([actions], lambda i, x: (4 * (x - target) ** 2 - np.cos(20 * (x - target))).sum())
    assert_allclose(opgd.best_response(game, 0, game.project(-target)), target, atol=1e-6)


def test_a_concave_loss_is_least_at_the_right_vertex():
    weights = np.random.default_rng(0).uniform(1, 2, 30)
    game = plain([Simplex(30)], lambda i, x: -weights @ x**2)
    assert opgd.best_response(game, 0, np.eye(30)[weights.argmin()]).argmax() == weights.argmax()


def test_a_minimum_just_inside_a_bound():
    game = plain([Box(0, 1)], lambda i, x: (x[0] - 0.9995) ** 2)
    assert_allclose(opgd.best_response(game, 0, [1]), [0.9995], atol=1e-8)


def test_unbounded_actions():
    line = [Box(-np.inf, np.inf)]
    far = plain(line, lambda i, x: (x[0] - 500) ** 2, exploration=lambda rng: rng.normal(size=1))
    assert_allclose(opgd.nash(far), [500], atol=1e-6)
    falling = plain(line, lambda i, x: x[0], start=[0])
    for call in (opgd.nash, opgd.social_optimum, lambda game: opgd.best_response_gain(game, [0])):
        with pytest.raises(InputError, match="no minimum"):
            call(falling)


def test_price_of_anarchy_with_profits_and_with_costs():
    assert_allclose(opgd.price_of_anarchy(cournot((2, 2, 2)), starts=2), 3 / 4)
    # Of the equilibria (0, 0), (⅓, ⅓) and (1, 1), the mixed one costs most: 2 · 7/3 against 2 · 1.
    hunt = plain(UNIT, lambda i, x: 3 - x[i] * x[1 - i] * 2 - (1 - x[i]) * (1 - x[1 - i]))
    assert_allclose(opgd.price_of_anarchy(hunt, starts=2), 7 / 3)


@pytest.mark.parametrize("constant", [1.0, 0.5])
def test_a_meaningless_price_of_anarchy_is_refused(constant):
    dilemma = plain(UNIT, lambda i, x: constant + x[i] - 2 * x[1 - i])
    with pytest.raises(InputError, match="means nothing"):
        opgd.price_of_anarchy(dilemma, starts=1)


@pytest.mark.parametrize("game", [linear, cosine])
def test_the_papers_games_are_2_strongly_monotone(game):
    found = opgd.monotonicity(game())
    assert found.strongly_monotone and found.share == 1
    assert found.modulus == pytest.approx(2, abs=1e-5)


def test_monotonicity_finds_where_it_fails():
    found = opgd.monotonicity(plain(UNIT, lambda i, x: x[i] ** 2 - (i == 0) * x[0] ** 3 / 1.5))
    assert not found.strongly_monotone
    assert found.share == pytest.approx(0.5, abs=0.1)
    assert (found.modulus, found.where[0]) == pytest.approx((-2, 1), abs=1e-4)


def test_a_modulus_of_zero_on_the_boundary_is_not_strong():
    assert not opgd.monotonicity(plain([Box(0, 1)], lambda i, x: x[0] ** 3)).strongly_monotone


def test_monotonicity_ignores_directions_that_leave_the_set():
    game = plain([Simplex(3)], lambda i, x: x @ x - 5 * x.sum() ** 2)
    found = opgd.monotonicity(game, points=8)
    assert found.strongly_monotone and found.modulus == pytest.approx(2, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: opgd.nash(Game(UNIT, sample=lambda i, x, rng: 0, loss=lambda *_: 0)), "response"),
        (lambda: opgd.nash("linear"), "must be a Game"),
        (lambda: opgd.nash(linear(), starts=0), "starts"),
        (lambda: opgd.best_response(linear(), 2, [0, 0]), "index"),
        (lambda: opgd.best_response_gain(linear(), [0, 2]), "outside"),
        (lambda: opgd.expected_loss(linear(), None), "x must be"),
        (lambda: opgd.expected_loss(linear(), [0]), "flat vector"),
        (
            lambda: opgd.nash(plain(UNIT, lambda i, x: x[i] if x[i] > 0.004 else np.nan)),
            "must be finite",
        ),
        (lambda: opgd.monotonicity(plain([Box(1, 1)], lambda i, x: x[0])), "fixed"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_solving_imports_neither_numba_nor_scipy_stats():
    code = (
        "import sys, opgd\n"
        "game = opgd.Game([opgd.Box(0, 1)], response=lambda i, x: x[0], noise=1,\n"
        "                 loss=lambda i, x, z: (z - 0.3) ** 4)\n"
        "opgd.nash(game)\n"
        "sys.exit('numba' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
