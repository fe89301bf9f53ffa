"""Every way to hold a kernel estimate, against the plain sum."""

import numpy as np
import pytest
import transcriptions as plain
from scipy import special

import opgd
from opgd import Fourier, Gaussian, Matern, Nystrom, PeriodicSpline, Polynomial, PowerLaw, fields
from opgd.compiler.load import compiled
from opgd.estimators.expansion import BLOCK
from opgd.estimators.kernel_regression import kernel_regression
from opgd.estimators.kernels import Multiscale
from opgd.estimators.regression import Shape

NU, RIDGE = PowerLaw(3, 20, 0.75), PowerLaw(0.2, 10, 0.25)


def fit(kernel, points, targets, probes, features=None, step=NU, ridge=RIDGE, compile=False):
    """The Jacobians at `probes` after one pass, and the model's state."""
    shape = Shape(1, points.shape[1], targets.shape[1])
    declared, learn, pull_back, _, rows = kernel_regression(
        shape, points, kernel, features, step, ridge
    )

    def run(arguments):
        models, memory, points, targets, probes, directions, out = arguments
        for t in range(len(points)):
            learn(models[0], memory, points[t : t + 1], targets[t : t + 1], t + 1)
        for j in range(len(probes)):
            for r in range(len(directions)):
                pull_back(models[0], memory, 0, probes[j], directions[r], 0, out[j, r])

    packed, out = fields.pack(declared), np.zeros((len(probes), shape.outputs, shape.inputs))
    rest = np.zeros((rows, len(points))), points, targets, probes, np.eye(shape.outputs), out
    if compile:
        compiled(run, (packed, *rest))((packed, *rest))
    else:
        run(([fields.views(packed)], *rest))
    return out, fields.views(packed)


def plain_fit(kernel, points, targets, probes, step=NU, ridge=RIDGE):
    model = plain.KernelRidge(kernel, step, ridge)
    for t, (u, y) in enumerate(zip(points, targets, strict=True), 1):
        model.learn(u, y, t)
    return np.array([model.jacobian(x) for x in probes])


def observations(count, inputs=2, outputs=2, low=0, high=1):
    rng = np.random.default_rng(0)
    points = rng.uniform(low, high, (count, inputs))
    means = np.sin(2 * np.pi * points[:, :outputs]) * np.cos(2 * np.pi * points[:, -1:])
    targets = means + 0.1 * rng.standard_normal(means.shape)
    return points, targets, rng.uniform(low, high, (6, inputs))


def assert_close(actual, expected, share):
    assert np.abs(actual - expected).max() < share * np.abs(expected).max()


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_spline_grid_equals_the_plain_sum(order):
    points, targets, probes = observations(100, low=-2, high=3)
    points[:3] = [[0, 1], [0.25, -0.5], [1 / 16, 15 / 16]]  # on the strips' edges
    if order > 1:  # the first order has a kink at each centre
        probes[:3] = [[1, 0], [-1e-20, 0.5], [1 / 16, 0.3]]
    scale = 1 / abs(plain.BERNOULLI[order][-1])
    actual, model = fit(PeriodicSpline(order, scale), points, targets, probes)
    assert hasattr(model, "tree")
    assert_close(actual, plain_fit(plain.spline(order, scale), points, targets, probes), 1e-10)


@pytest.mark.parametrize(
    ("inputs", "features", "share"),
    [(2, None, 1e-10), (3, None, 1e-10), (2, Fourier(24), 1e-2), (2, Nystrom(600), 1e-3)],
    ids=["grid", "plain", "fourier", "nystrom"],
)
def test_a_scale_that_would_underflow_is_folded_in(inputs, features, share):
    # With νλ = 49/s, the shrinking factors' product from s = 50 passes 10⁻⁵⁰ within 400 steps.
    data = observations(400, inputs)
    for offset in (10, 49):  # from 10 the factor is negative at first, and zero at s = 49
        schedules = {"step": PowerLaw(7, offset, 0.75), "ridge": PowerLaw(7, offset, 0.25)}
        actual, _ = fit(PeriodicSpline(2, 30), *data, features, **schedules, compile=True)
        assert_close(actual, plain_fit(plain.spline(2, 30), *data, **schedules), share)


def test_the_exact_expansion_equals_the_plain_sum_over_several_blocks():
    data, widths = observations(2 * BLOCK + 100), np.array([0.3, 0.6])
    actual, model = fit(Gaussian(widths.tolist()), *data, compile=True)
    assert model.count[0] > 2 * BLOCK
    assert_close(actual, plain_fit(plain.gaussian(widths), *data), 1e-9)


KERNELS = {
    "multiscale": Multiscale(1.5),
    "gaussian": Gaussian([0.3, 0.6, 0.9]),
    "matern 1.5": Matern(0.5, 1.5),
    "matern 3.5": Matern(0.5, 3.5, coordinates=[2, 0]),
    "polynomial": 0.1 * Polynomial(3, 0.5),
    "spline": PeriodicSpline(3, 42, coordinates=[0, 2]),
    "product": Matern(0.7) * PeriodicSpline(2, 30, coordinates=[1]),
    "mixture": 0.2 + 0.5 * Gaussian(0.4, coordinates=[0]) + Matern(0.7) * Polynomial(1, 0) * 0.2,
}


@pytest.mark.parametrize("name", KERNELS)
def test_gradients_match_differences_of_the_gram_matrix(name):
    def differenced(x, centres):
        gram = KERNELS[name](x + 1e-6 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]), centres)
        return gram[0], (gram[1:4] - gram[4:]).T / 2e-6

    compile = name == "product"  # compiling costs seconds, and Python runs the same code
    data = observations(300 if compile else 30, inputs=3)
    assert_close(fit(KERNELS[name], *data, compile=compile)[0], plain_fit(differenced, *data), 1e-7)


@pytest.mark.parametrize("name", KERNELS)
def test_nystrom_with_room_for_every_point_is_exact(name):
    data = observations(25, inputs=3)
    assert_close(fit(KERNELS[name], *data, Nystrom(25))[0], fit(KERNELS[name], *data)[0], 1e-2)


@pytest.mark.parametrize("coordinates", [None, [1], [2, 0]])
def test_fourier_approaches_the_exact_expansion(coordinates):
    kernel, data = PeriodicSpline(3, 42, coordinates=coordinates), observations(10, inputs=3)
    exact = fit(kernel, *data)[0]
    coarse, fine = (np.abs(fit(kernel, *data, Fourier(k))[0] - exact).max() for k in (2, 6))
    assert fine < min(coarse / 10, 1e-3 * np.abs(exact).max())


def test_nystrom_stays_stable_over_a_long_run():
    points, _, probes = observations(100_000)
    targets = np.sin(2 * points)
    schedules = {"step": PowerLaw(100, 500, 0.75), "ridge": PowerLaw(1e-4, 500, 0.25)}
    jacobians, model = fit(
        Gaussian(0.5), points, targets, probes, Nystrom(), **schedules, compile=True
    )
    count = model.count[0]
    landmarks, whitening = model.table[0, :2, :count].T, model.whitening[0, :count, :count]
    whitened = whitening @ Gaussian(0.5)(landmarks, landmarks) @ whitening.T
    np.testing.assert_allclose(whitened, np.eye(count), atol=1e-3)

    def taylor_features(x):
        """Those of the Gaussian of bandwidth ½, exact to rounding on the unit square."""
        s, k = 2 * x[..., None] - 1, np.arange(16)
        return np.exp(-(s**2) / 2) * s**k / np.sqrt(special.factorial(k))

    weights = np.zeros((2, 256))
    for t, ((first, second), y) in enumerate(zip(taylor_features(points), targets, strict=True), 1):
        features, step = np.outer(first, second).ravel(), schedules["step"](t)
        residual = weights @ features - y
        weights -= step * (np.outer(residual, features) + schedules["ridge"](t) * weights)
    moved = taylor_features(probes[:, None] + 1e-6 * np.array([np.eye(2), -np.eye(2)])[:, None])
    values = np.einsum("rab,sjka,sjkb->sjrk", weights.reshape(2, 16, 16), *np.moveaxis(moved, 3, 0))
    assert_close(jacobians, (values[0] - values[1]) / 2e-6, 1e-3)


def test_fourier_refuses_what_it_cannot_hold():
    with pytest.raises(opgd.InputError, match="use Nystrom"):
        Fourier().represent(Gaussian(), Shape(1, 2, 1))
    with pytest.raises(opgd.InputError, match="use fewer"):
        Fourier().represent(PeriodicSpline(), Shape(1, 5, 1))
