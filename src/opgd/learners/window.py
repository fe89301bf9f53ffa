"""Where `AdaptiveOPGD` explores: as widely as its polynomials still fit."""

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.learners.local_model import PRESENT, LocalModel

SHRINK = 0.4, 0.8  # the least and greatest factors by which a window narrows
GROW = 1.5
WORST_MISFIT = 1.5


def design(rng: Generator, count: int, size: int, is_affine: bool) -> Array:
    """Points in [−1, 1], in rows. The ends suit an affine fit, and ±½ the slope of a cubic."""
    draws, inner = rng.random((2, count, size))
    if is_affine:
        lengths = np.where(draws < 0.7, 1.0, 0.75 * inner)
    else:
        lengths = np.where(draws < 0.2, 1.0, np.where(draws < 0.3, 0.0, 0.3 + 0.4 * inner))
    return lengths * rng.choice([-1.0, 1.0], (count, size))


def misfit(model: LocalModel) -> float:
    """The variance around the fit over that of the noise, if it is surely above 1; and else 1."""
    from scipy.special import fdtrc

    used = np.concatenate([model.misfit[part.outputs] for parts in model.parts for part in parts])
    is_sure = model.repeats and len(used) * fdtrc(model.fit.freedom, model.repeats, used.max()) < 1e-4
    return float(used.max()) if is_sure else 1.0


def shrinking(model: LocalModel) -> Array:
    """By coordinate, the factor that would hide the terms beyond a cubic in the noise."""
    fit, factors = model.fit, np.ones(model.game.size)
    for evidence in model.evidence:
        if evidence.chances[4:].min() < PRESENT / len(model.evidence):
            high = slice(fit.basis.ends[3], fit.basis.ends[fit.degree])
            squares = (evidence.squares[high, None] * fit.basis.holds[high]).max(axis=0)
            blamed = squares >= min(10, squares.max()) if squares.max() > 14 else np.ones(len(squares), bool)
            own = np.clip((np.maximum(squares, 1) / 3) ** (-1 / 8), *SHRINK)
            factors = np.minimum(factors, np.where(blamed, own, 1.0))
    if (ratio := misfit(model)) > WORST_MISFIT:
        overall = np.clip((2 * (ratio - 1)) ** (-1 / 6), *SHRINK)
        factors = np.minimum(factors, overall) if (factors == 1).all() else np.minimum(factors, max(overall, 0.7))
    return factors


def may_grow(model: LocalModel) -> bool:
    """Whether there are enough points to see a cubic term, and none shows."""
    chances = np.array([evidence.chances[3:] for evidence in model.evidence])
    return model.fit.degree >= 3 and chances.min() > 0.01 / len(chances) and misfit(model) == 1
