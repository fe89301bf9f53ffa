"""Online kernel ridge regression: the choice of representation, and default settings."""

import math

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.estimators import spline_grid
from opgd.estimators.expansion import Nystrom, exact
from opgd.estimators.fourier import Fourier
from opgd.estimators.kernels import Kernel, Multiscale
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.estimators.regression import Estimator, Shape, regression
from opgd.estimators.standardised import standardised
from opgd.estimators.trend import on_trend
from opgd.schedules import PowerLaw, Schedule

Features = Fourier | Nystrom | None


def kernel_regression(
    shape: Shape,
    points: Array,
    kernel: Kernel | None,
    features: Features,
    step: Schedule | None,
    ridge: Schedule | None,
    first_row: int = 0,
    shares: Array | None = None,
) -> Estimator:
    """Whatever is None is chosen to suit `points`, a sample of the inputs.

    `shares` says how much each input counts in the default kernel's distance; all alike if None.
    """
    shares = np.ones(shape.inputs) if shares is None else shares
    chosen = kernel or Multiscale((3 * np.sqrt(shares.sum() / shares)).tolist())
    if step is None:
        bound = float(f"{chosen.pairs(points, points).max():.3g}")
        if bound <= 0:
            raise InputError(f"{chosen} is zero at every explored point")
        # Nearly as large as is stable, and slow to fall: the action's steps average its noise.
        step = PowerLaw(1.5 * math.sqrt(2000) / bound, 2000, 1 / 2)
    if features is not None:
        held = features.represent(chosen, shape)
    elif isinstance(chosen, PeriodicSpline) and spline_grid.suits(chosen, shape):
        held = spline_grid.spline_grid(chosen, shape, first_row)
    else:
        held = exact(chosen, shape, first_row)
    if kernel is None:
        # A ridge shrinks all that is held, so it would fight the trend's own fit.
        held = standardised(held if ridge else on_trend(held, shape), points)
    return regression(held, shape, step, ridge)
