"""Expected losses that are not the loss at the mean."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

import opgd
from opgd import Box, Game, InputError


def solo(loss, response=lambda i, x: x[0], **source):
    return Game([Box(0, 2)], response=response, loss=lambda i, x, z: loss(x[0], z), **source)


def spreading(i, x, rng):
    return x[0] + x[0] * rng.standard_normal()


@pytest.mark.parametrize(
    ("loss", "exact"),
    [
        (lambda a, z: a * z, 1),
        (lambda a, z: z**2, 1.25),
        (lambda a, z: z**3, 1.75),
        (lambda a, z: z**4, 1 + 6 / 4 + 3 / 16),
        (lambda a, z: (z - 1) ** 4, 3 / 16),
        (lambda a, z: math.exp(z), math.exp(1.125)),
        (lambda a, z: math.cos(3 * z), math.cos(3) * math.exp(-9 / 8)),
        (lambda a, z: z + 1e-9 * z**2, 1 + 1.25e-9),
    ],
)
def test_smooth_losses_under_gaussian_noise(loss, exact):
    assert_allclose(opgd.expected_loss(solo(loss, noise=0.5), [1]), [exact], rtol=1e-11)


@pytest.mark.parametrize("kink", [-2.0, 0.0, 0.3, 1.0, 1.77, 4.0])
def test_a_kink_is_not_taken_for_a_straight_line(kink):
    gap = 1 - kink
    exact = gap * ndtr(gap) + math.exp(-(gap**2) / 2) / math.sqrt(2 * math.pi)
    found = opgd.expected_loss(solo(lambda a, z: max(z - kink, 0), noise=1), [1])[0]
    assert found == pytest.approx(exact, abs=6e-4, rel=0)
    assert found > max(gap, 0)


@pytest.mark.parametrize(("size", "error"), [(2, 1e-10), (3, 1e-7), (6, 1e-2)])
def test_vector_data(size, error):
    noise = np.linspace(0.1, 0.5, size)

    def mean_of(loss):
        game = solo(loss, lambda i, x: np.full(size, x[0]), noise=[noise])
        return opgd.expected_loss(game, [1])[0]

    assert mean_of(lambda a, z: z.sum() ** 2) == pytest.approx(size**2 + noise @ noise, rel=1e-12)
    lognormal = math.exp(size + noise @ noise / 2)
    assert mean_of(lambda a, z: np.exp(z.sum())) == pytest.approx(lognormal, rel=error)


def test_an_affine_loss_needs_no_draws():
    draws = []
    game = solo(
        lambda a, z: a * z - 3, sample=lambda i, x, rng: draws.append(0) or x[0] + rng.normal()
    )
    opgd.nash(game)
    assert opgd.expected_loss(game, [2])[0] == 1
    assert len(draws) < 5000  # only to check that they have the response as their mean


def test_gaussian_noise_moves_the_equilibrium():
    # E a²z² − a = a²(1 + 2²) − a
    game = solo(lambda a, z: (a * z) ** 2 - a, lambda i, x: 1.0, noise=2)
    assert_allclose(opgd.nash(game), [0.1], atol=1e-8)


def test_noise_that_grows_with_the_action():
    # E (z − 2)² = (a − 2)² + a², which is least at 1; at the mean it would be least at 2.
    game = solo(lambda a, z: (z - 2) ** 2, sample=spreading)
    assert_allclose(opgd.expected_loss(game, [2], draws=100_000), [4], rtol=0.015)
    found = opgd.nash(game)
    assert_allclose(found, [1], atol=0.07)
    assert np.array_equal(found, opgd.nash(game))


def test_a_stable_point_under_noise_that_grows_with_the_action():
    # With the data held, E y²z²/2 − y is least at y = 1/(2a²).
    game = solo(lambda a, z: (a * z) ** 2 / 2 - a, sample=spreading)
    assert_allclose(opgd.stable_point(game), [0.5 ** (1 / 3)], atol=0.02)


def test_a_sampler_with_its_own_generator_is_refused():
    own = np.random.default_rng(0)
    game = solo(lambda a, z: z**2, sample=lambda i, x, rng: x[0] + own.normal())
    with pytest.raises(InputError, match="randomness from rng"):
        opgd.expected_loss(game, [1])


def test_a_markov_chain_needs_an_affine_loss():
    chain = {"transition": lambda i, x, z, rng: (z + x[0]) / 2 + rng.normal(), "initial_data": 0}
    assert_allclose(opgd.nash(solo(lambda a, z: a * z - a, **chain)), [0.5], atol=1e-8)
    for loss in (lambda a, z: z**2, lambda a, z: abs(z + 30)):
        with pytest.raises(InputError, match="Markov"):
            opgd.expected_loss(solo(loss, **chain), [1])
