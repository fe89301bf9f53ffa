import math

import numpy as np
import pytest
from scipy import special

import opgd
from opgd import Gaussian, Matern, PeriodicSpline, Polynomial
from opgd.compiler.load import compiled
from opgd.compiler.primitives import decay

XS, YS = np.random.default_rng(0).uniform(-1, 2, (2, 20, 2))
GAPS = XS[:, None] - YS


def test_gaussian():
    expected = np.exp(-(GAPS[..., 0] ** 2) / 0.5 - GAPS[..., 1] ** 2 / 8)
    np.testing.assert_allclose(Gaussian([0.5, 2])(XS, YS), expected)


@pytest.mark.parametrize("nu", [1.5, 2.5, 3.5, 10.5])
def test_matern_equals_its_bessel_form(nu):
    r = np.sqrt(2 * nu) * np.linalg.norm(GAPS, axis=-1) / 0.7
    expected = 2 ** (1 - nu) / special.gamma(nu) * r**nu * special.kv(nu, r)
    np.testing.assert_allclose(Matern(0.7, nu)(XS, YS), expected)


def test_polynomial():
    np.testing.assert_allclose(Polynomial(3, 0.5)(XS, YS), (0.5 + XS @ YS.T) ** 3)


@pytest.mark.parametrize("order", [2, 3, 6, 15])
def test_spline_equals_its_fourier_series(order):
    angular = 2 * np.pi * np.arange(1, 2000)
    factors = 2 * np.cos(GAPS[..., None] * angular) @ angular ** (-2.0 * order)
    expected = factors.prod(axis=-1)
    actual = PeriodicSpline(order, 1 / math.factorial(2 * order))(XS, YS)
    np.testing.assert_allclose(actual, expected, atol=1e-8 * expected.max())


def test_sums_products_and_coordinates():
    kernel = 1 + 2 * Gaussian(coordinates=[1]) * Polynomial(1, 0, coordinates=[0])
    expected = 1 + 2 * np.exp(-(GAPS[..., 1] ** 2) / 2) * np.outer(XS[:, 0], YS[:, 0])
    np.testing.assert_allclose(kernel(XS, YS), expected)


def test_compiled_exponential_is_exact_to_rounding():
    def fill(arguments):
        distances, out = arguments
        for k in range(len(out)):
            out[k] = decay(distances[k])

    distances = np.append(np.linspace(0, 699, 10_001), [1e4, np.inf])
    arguments = distances, np.empty_like(distances)
    compiled(fill, arguments)(arguments)
    np.testing.assert_allclose(arguments[1], np.exp(-distances), rtol=1e-15, atol=1e-303)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Gaussian(0), "above 0"),
        (lambda: Gaussian([1, 2, 3])(XS, YS), "each of 2 coordinates"),
        (lambda: Gaussian(coordinates=[2])(XS, YS), "from 0 to 1"),
        (lambda: Matern(1, 0.5), "smoothness"),
        (lambda: -1 * Gaussian(), "above 0"),
        (lambda: PeriodicSpline(0), "order"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(opgd.InputError, match=message):
        mistake()
