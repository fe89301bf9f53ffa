"""Where to explore: around the estimate, and as widely as the polynomials still fit."""

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.learners.adaptive.model import Model, Polynomial
from opgd.learners.batch import Run

SHRINK = 0.4, 0.8  # the least and greatest factors by which a window narrows
GROW = 1.5
WORST_MISFIT = 1.5
QUIETER = 5  # the window's noise variance over that near the estimate, at which it narrows
NARROWEST = 1e-5  # as a share of the range


def design(rng: Generator, count: int, size: int, is_affine: bool) -> Array:
    """Points in [−1, 1], in rows. The ends suit an affine fit, and ±½ the slope of a cubic."""
    draws, inner = rng.random((2, count, size))
    if is_affine:
        lengths = np.where(draws < 0.7, 1.0, 0.75 * inner)
    else:
        lengths = np.where(draws < 0.2, 1.0, np.where(draws < 0.3, 0.0, 0.3 + 0.4 * inner))
        lengths[::8] *= 0.1  # in many coordinates, no other point would lie near the middle
    return lengths * rng.choice([-1.0, 1.0], (count, size))


def on_edge(run: Run) -> Array:
    """By coordinate, whether the window has stopped the estimate."""
    return (abs(run.x - run.middle) >= (1 - 1e-6) * run.half) & (run.half > 0)


def at_limit(run: Run) -> Array:
    """By coordinate, whether the estimate is at an end of the range."""
    low, high = run.game.range
    return np.minimum(run.x - low, high - run.x) <= 1e-6 * run.half


def move(run: Run, model: Model) -> None:
    """Set the next stage's window, `run.middle` ± `run.half`."""
    game, (low, high) = run.game, run.game.range
    factors, is_travelling = _shrinking(model), on_edge(run) & ~at_limit(run)
    if is_travelling.any():
        run.widest = np.full(game.size, np.inf)
    half = factors * run.half
    if (factors == 1).all():
        growth = np.where(is_travelling, GROW, _growth(model))
        half = np.minimum(growth * half, np.maximum(run.widest, half))
    elif model.fit.degree >= 4:  # with fewer terms, a narrower window may only be a passing need
        run.widest = np.where(factors < 1, half, run.widest)
    half = np.where(is_travelling, np.maximum(half, SHRINK[1] * run.half), half)
    half = np.minimum(np.maximum(half, NARROWEST * game.unit), (high - low) / 2)
    middle = np.clip(run.x, low + half, high - half)
    # A window that stays put keeps its earlier points in use.
    stays = (half == run.half) & (
        abs(middle - run.middle) <= np.clip(run.errors, 0.15 * half, half / 2)
    )
    run.middle, run.half = np.where(stays, run.middle, middle), half
    run.is_affine = all(each.degree == 1 for each in model.used)


def _shrinking(model: Model) -> Array:
    """By coordinate, the factor that would hide the terms beyond a cubic in the noise."""
    fit, factors = model.fit, np.ones(model.game.size)
    for polynomial in model.used:
        if polynomial.has_high_terms:
            high = slice(fit.basis.ends[3], fit.basis.ends[fit.degree])
            squares = (polynomial.evidence.squares[high, None] * fit.basis.holds[high]).max(axis=0)
            is_blamed = (squares >= 10) | (squares.max() < 14)  # all are, if no one term stands out
            # A quartic term's t statistic goes as the fourth power of the width.
            own = np.clip((np.maximum(squares, 1) / 8) ** (-1 / 8), *SHRINK)
            factors = np.minimum(factors, np.where(is_blamed, own, 1.0))
    if (misfit := max(each.misfit for each in model.used)) > WORST_MISFIT:
        overall = np.clip((2 * (misfit - 1)) ** (-1 / 6), *SHRINK)
        factors = np.minimum(factors, overall if (factors == 1).all() else max(overall, 0.7))
    if (factors == 1).all() and all(_is_quieter_near(model, each) for each in model.used):
        factors *= 0.7
    return factors


def _is_quieter_near(model: Model, polynomial: Polynomial) -> bool:
    """Whether a narrower window has so much less noise that it measures slopes as well."""
    everywhere, near = model.noise[:, polynomial.outputs].sum(axis=1)
    return polynomial.degree > 1 and everywhere > QUIETER * near


def _growth(model: Model) -> float:
    """A window widens while there are enough points to see a cubic or a quartic, and none shows."""
    for degree, factor in ((3, GROW), (4, GROW**0.5)):
        shown = sum(not each.lacks(degree) for each in model.used)
        if model.fit.degree >= degree and shown <= len(model.used) // 4:
            return factor
    return 1.0
