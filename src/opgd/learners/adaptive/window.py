"""Where to explore: around the estimate, and as widely as the polynomials still fit."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.learners.adaptive.model import CLEAR, Model, Polynomial
from opgd.learners.batch import Run

SHRINK = 0.4, 0.8  # the least and greatest factors by which a window narrows
GROW = 1.5
WORST_MISFIT = 1.5
WORST_QUINTIC = 0.7  # t statistic
MOST_ESCAPES = 6  # from a dead zone, after which an agent is taken to belong there
QUIETER = 2  # the window's noise variance over that near the estimate, at which it narrows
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


def on_edge(run: Run) -> Any:
    """By coordinate, whether the window has stopped the estimate."""
    return (abs(run.x - run.middle) >= (1 - 1e-6) * run.half) & (run.half > 0)


def at_limit(run: Run) -> Any:
    """By coordinate, whether the estimate is at an end of the range."""
    low, high = run.game.range
    return np.minimum(run.x - low, high - run.x) <= 1e-6 * run.half


def move(run: Run, model: Model) -> None:
    """Set the next stage's window, `run.middle` ± `run.half`."""
    game, (low, high) = run.game, run.game.range
    factors, is_travelling = _shrinking(model), on_edge(run) & ~at_limit(run)
    # The width at which the data's polynomial failed says nothing of the loss's.
    by_loss = all(used is not mean for used, mean in zip(model.used, model.means, strict=True))
    has_switched = by_loss and not run.has_used_loss
    run.has_used_loss = by_loss or run.has_used_loss
    if is_travelling.any() or has_switched:
        run.widest = np.full(game.size, np.inf)
    grown = np.where(is_travelling, GROW, _growth(model)) * run.half
    half = np.where(factors < 1, factors * run.half, np.clip(run.widest, run.half, grown))
    # With few terms, or on a mere hint of high ones, a narrower window may be a passing need.
    if model.fit.degree >= 4 and not all(each.lacks(3, CLEAR) for each in model.used):
        run.widest = np.where(factors < 1, half, run.widest)
    half = np.where(is_travelling, np.maximum(half, SHRINK[1] * run.half), half)
    for _, part in game.curved:
        half[part] = half[part].min()
    half = np.minimum(np.maximum(half, NARROWEST * game.unit), (high - low) / 2)
    middle = np.clip(run.x, low + half, high - half)
    # A window that stays put keeps its earlier points in use.
    stays = (half == run.half) & (
        abs(middle - run.middle) <= np.clip(run.errors, 0.15 * half, half / 2)
    )
    run.middle, run.half = np.where(stays, run.middle, middle), half
    run.is_affine = all(each.degree == 1 or each.is_exact for each in model.used)


def leave_dead_zone(run: Run, model: Model) -> None:
    """Where an agent's data are zero, as when a price is too high to sell anything, no gradient
    leads back. Its window then goes to where something last happened.
    """
    low, high = run.game.range
    nearest = np.argsort(np.abs((model.points - run.x) / model.half).max(axis=1))[:4]
    for i, own in enumerate(run.game.slices):
        signs = model.signs[:, model.columns[i].data]
        is_dead = ~signs.any(axis=1)
        if np.mean(signs < 0) > 0.02:
            continue  # these data pass through zero, unlike a demand
        is_mixed = 0.25 < is_dead.mean() < 0.97
        if is_mixed:
            run.alive[own] = np.median(model.points[~is_dead, own], axis=0)
        fails = model.used[i].has_high_terms or model.used[i].misfit > WORST_MISFIT
        is_lost = is_dead[nearest].all() and fails if is_mixed else is_dead.mean() > 0.5
        if is_lost and run.escapes[i] < MOST_ESCAPES and not np.isnan(run.alive[own]).any():
            run.escapes[i] += 1
            spread = np.median(
                abs(model.points[~is_dead | ~is_mixed, own] - run.alive[own]), axis=0
            )
            half = np.clip(
                2 * spread, model.half[own] / 8, model.half[own] / (2 if is_mixed else 0.5)
            )
            run.x[own], run.half, run.middle = run.alive[own], run.half.copy(), run.middle.copy()
            run.half[own] = run.widest[own] = np.minimum(half, (high - low)[own] / 2)
            run.middle[own] = np.clip(run.x, low + run.half, high - run.half)[own]
            run.x, run.interval = run.game.project(run.x), (run.game.low, run.game.high)
            run.doubt = "it is still looking for actions under which the data are not zero"


def _strengths(model: Model, polynomials: list[Polynomial], degree: int) -> Array:
    """By coordinate, the largest squared t statistic among its terms of that degree or more."""
    fit = model.fit
    high = slice(fit.basis.ends[degree - 1], fit.basis.ends[fit.degree])
    squares = np.max([each.evidence.squares[high] for each in polynomials], axis=0)
    return (squares[:, None] * fit.basis.holds[high]).max(axis=0, initial=0)


def _shrinking(model: Model) -> Array:
    """By coordinate, the factor that would hide the terms beyond a cubic in the noise."""
    factors = np.ones(model.game.size)
    if rough := [each for each in model.used if each.has_high_terms]:
        squares = _strengths(model, rough, 4)
        is_blamed = (squares >= 10) | (squares.max() < 14)  # all are, if no one term stands out
        # A quartic term's t statistic goes as the fourth power of the width.
        factors[is_blamed] = np.clip((np.maximum(squares, 1) / 8) ** (-1 / 8), *SHRINK)[is_blamed]
    for each in model.used:
        # Terms fade about geometrically, so a strong cubic foretells a quintic too small to show.
        if each.degree > 3 and each.evidence.chances[3] < CLEAR:
            squares, ends = each.evidence.squares, model.fit.basis.ends
            cubic = squares[ends[2] : ends[3]].max()
            if (quintic := cubic / np.sqrt(squares[1 : ends[3]].max())) > WORST_QUINTIC:
                is_blamed = _strengths(model, [each], 3) >= cubic / 8
                factors[is_blamed] = np.minimum(
                    factors, np.clip((quintic / WORST_QUINTIC) ** -0.2, *SHRINK)
                )[is_blamed]
    if (misfit := max(each.misfit for each in model.used)) > WORST_MISFIT:
        overall = np.clip((2 * (misfit - 1)) ** (-1 / 6), *SHRINK)
        factors = np.minimum(factors, SHRINK[1] if rough else overall)
    if all(each.degree > 1 for each in model.used):
        # Where the noise falls fast enough, a narrower window measures slopes as well.
        loudness = np.min(
            [model.loudness[:, each.outputs].min(axis=1) for each in model.used], axis=0
        )
        factors[loudness > QUIETER] = np.minimum(factors, 0.7)[loudness > QUIETER]
    return factors


def _growth(model: Model) -> Array:
    """A coordinate widens while there are enough points to see its cubic or quartic terms, and
    none shows.
    """
    fit, factors = model.fit, np.ones(model.game.size)
    tests = (
        sum(each.values.shape[1] for each in model.used)
        * fit.basis.holds[: len(fit.scores), 0].sum()
    )
    for degree, factor in ((4, GROW**0.5), (3, GROW)):
        if fit.degree >= degree and all(each.misfit == 1 for each in model.used):
            factors[_strengths(model, model.used, degree) < 2 * np.log(tests) + 1] = factor
    return factors
