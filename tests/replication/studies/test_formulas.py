"""The closed forms that the studies rest on, against simulation and quadrature."""

import numpy as np
import pytest

import opgd
from opgd.games.markov import regression_risk
from opgd.games.origins import closed_form
from opgd.replication.measures import fourier_coefficients, loss_norm_error
from opgd.replication.studies.bounds import compute as bounds
from opgd.replication.studies.dfo import absolute_risk

THETA = np.array([1.0, -2, 0.5, 3, 2])


def test_the_regression_risks_are_the_chains_stationary_means():
    game, rng, z = opgd.games.regression(), np.random.default_rng(0), np.zeros(6)
    squares = np.array(
        [
            game.loss_at(0, THETA, game.transition(0, THETA, z, rng, *game.extra))
            for _ in range(60_000)
        ]
    )
    assert squares.mean() == pytest.approx(regression_risk(THETA), rel=0.05)
    assert np.sqrt(squares).mean() == pytest.approx(absolute_risk.exact(THETA)[0], rel=0.03)


@pytest.mark.parametrize("risk", [absolute_risk.exact, lambda x: absolute_risk.smoothed(x, 2.0)])
def test_the_absolute_risks_gradient_matches_differences(risk):
    differences = [(risk(THETA + h)[0] - risk(THETA - h)[0]) / 2e-6 for h in 1e-6 * np.eye(5)]
    assert risk(THETA)[1] == pytest.approx(differences, abs=1e-7)


def test_the_fourier_series_of_b3_sums_to_it():
    x = np.linspace(0, 1, 7)
    basis = np.sqrt(2) * np.exp(2j * np.pi * np.outer(x, np.arange(1, 501))).view(float)
    series = basis @ fourier_coefficients("bernoulli", 500)
    assert series == pytest.approx(x**3 - 1.5 * x**2 + x / 2, abs=1e-6)


def test_the_loss_norm_error_is_that_of_the_kernel_sum():
    kernel, game = opgd.PeriodicSpline(2, scale=30), opgd.games.waves()
    learner = opgd.BanditOPGD(
        first_order=opgd.LinearOPGD(),
        loss_kernel=kernel,
        loss_features=opgd.Fourier(8),
        loss_step=opgd.PowerLaw(0.5),
        loss_ridge=opgd.PowerLaw(0),
    )
    error = loss_norm_error(learner)

    def measure(state):
        return error(state), *state.explored_losses

    before, after = opgd.simulate(game, learner, 1, record=[0], measure=measure).measures[0]
    assert before[0] == pytest.approx((np.pi**4 / 90) ** 3)  # (2 × the first eigenvalue)⁻³
    # One step gives ℓ¹ = s ℓ(y) R(y, ·), so ‖ℓ¹ − ℓ‖² − ‖ℓ‖² = (s² R(y, y) − 2s) ℓ(y)².
    assert after[0] - before[0] == pytest.approx(-0.75 * np.mean(after[1:] ** 2), rel=1e-3)


def test_the_isotropy_constants_are_those_of_the_unit_square():
    nodes, weights = np.polynomial.legendre.leggauss(4)
    u = np.array(np.meshgrid(nodes, nodes)).reshape(2, -1) / 2 + 0.5
    mass = np.outer(weights, weights).ravel() / 4
    second, fourth = (u * mass) @ u.T, (u * mass * np.square(u).sum(axis=0)) @ u.T
    ratio = np.linalg.eigvals(np.linalg.solve(second, fourth)).max()
    measured = np.linalg.eigvalsh(second)[0], np.trace(second), ratio
    assert measured == pytest.approx((bounds.L1, bounds.L2, bounds.R))


def test_the_markets_closed_forms_are_what_the_solvers_find():
    game = opgd.games.narang()
    assert closed_form(game.extra[0], social=False) == pytest.approx(opgd.nash(game), abs=1e-5)
    optimum = opgd.social_optimum(game)
    assert closed_form(game.extra[0], social=True) == pytest.approx(optimum, abs=1e-3)
