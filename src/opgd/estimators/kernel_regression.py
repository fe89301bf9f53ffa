"""Online kernel ridge regression: the choice of representation, and default settings."""

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.estimators import spline_grid
from opgd.estimators.expansion import Nystrom, exact
from opgd.estimators.fourier import Fourier
from opgd.estimators.kernels import Gaussian, Kernel, PeriodicSpline
from opgd.estimators.regression import Estimator, Shape, regression
from opgd.schedules import Schedule, ridge_path

Features = Fourier | Nystrom | None


def kernel_regression(
    shape: Shape,
    points: Array,
    kernel: Kernel | None,
    features: Features,
    step: Schedule | None,
    ridge: Schedule | None,
    first_row: int = 0,
) -> Estimator:
    """Whatever is None is chosen to suit `points`, a sample of the inputs."""
    if kernel is None:
        spread = points.std(axis=0)
        spread[spread == 0] = 1
        kernel = Gaussian([float(f"{1.5 * np.sqrt(shape.inputs) * s:.2g}") for s in spread])
    if step is None or ridge is None:
        # As large a step as is stable from the start: the ridge's bias falls with it.
        bound = float(f"{kernel.pairs(points, points).max():.3g}")
        if bound <= 0:
            raise InputError(f"{kernel} is zero at every explored point")
        default_step, default_ridge = ridge_path(100 / bound, smoothness=2, offset=500)
        step, ridge = step or default_step, ridge or default_ridge
    if features is not None:
        held = features.represent(kernel, shape)
    elif isinstance(kernel, PeriodicSpline) and spline_grid.suits(kernel, shape):
        held = spline_grid.spline_grid(kernel, shape, first_row)
    else:
        held = exact(kernel, shape, first_row)
    return regression(held, shape, step, ridge)
