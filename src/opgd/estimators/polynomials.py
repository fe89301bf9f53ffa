"""Least squares on polynomials of rising degree, with tests of which terms the data need."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array

DEGREE = 6
MEDIAN_SQUARE = 0.455  # of a standard normal number
#: By the number of variables, the degree up to which the basis has every product.
COMPLETE = {2: 6, 3: 5, 4: 4}
PAIRS = 12  # variables, up to which it has the lower products of two


def _is_used(term: tuple[int, ...], variables: int) -> bool:
    """A term lists its factors' variables. With many variables, the other terms count as noise."""
    distinct = len(set(term))
    if distinct <= 1 or len(term) <= COMPLETE.get(variables, 0):
        return True
    is_even = len(term) == 4 and term[0] == term[1] and term[2] == term[3]
    return distinct == 2 and variables <= PAIRS and (len(term) <= 3 or is_even)


class Basis:
    """Monomials in order of degree. Those of degree k or less are the first `ends[k]`."""

    def __init__(self, variables: int) -> None:
        self.variables = variables
        terms: list[tuple[int, ...]] = [()]
        for degree in range(1, DEGREE + 1):
            lower = [term for term in terms if len(term) == degree - 1]
            raised = (
                (*term, k) for term in lower for k in range(term[-1] if term else 0, variables)
            )
            terms += [term for term in raised if _is_used(term, variables)]
        index = {term: place for place, term in enumerate(terms)}
        self.ends = np.cumsum(np.bincount([len(term) for term in terms]))
        self._parents = np.array([index[term[:-1]] for term in terms])
        self._factors = np.array([term[-1] if term else 0 for term in terms])
        #: By term and variable, whether the term holds it.
        self.holds = np.array([[k in term for k in range(variables)] for term in terms])
        # Differentiating a term in a variable gives a multiple of a lower term.
        self._derivatives = np.array(
            [
                (place, k, index[term[: term.index(k)] + term[term.index(k) + 1 :]], term.count(k))
                for term, place in index.items()
                for k in sorted(set(term))
            ]
        ).T

    def values(self, points: Array, degree: int) -> Array:
        """By term and point."""
        columns, table = points.T.copy(), np.ones((self.ends[degree], len(points)))
        for first, last in itertools.pairwise(self.ends[: degree + 1]):
            table[first:last] = (
                table[self._parents[first:last]] * columns[self._factors[first:last]]
            )
        return table

    def derivatives(self, coefficients: Array, degree: int, own: slice) -> Array:
        """Coefficients by term, `own` variable and output, from those by term and output."""
        source, k, target, factor = self._derivatives
        kept = (source < self.ends[degree]) & (k >= own.start) & (k < own.stop)
        out = np.zeros((self.ends[max(degree - 1, 0)], own.stop - own.start, coefficients.shape[1]))
        out[target[kept], k[kept] - own.start] = factor[kept, None] * coefficients[source[kept]]
        return out

    def slopes(self, point: Array, degree: int) -> Array:
        """At one point, by term and variable."""
        source, k, target, factor = self._derivatives
        out = np.zeros((self.ends[-1], self.variables))
        out[source, k] = factor * self.values(point[None], DEGREE)[target, 0]
        return out[: self.ends[degree]]


basis = functools.cache(Basis)


@dataclass(frozen=True)
class Evidence:
    """How surely some outputs need the terms of each degree.

    Attributes:
        chances: By degree, the chance of terms as large as these if the true ones were zero.
        squares: By term, its largest squared t statistic.
    """

    chances: Array
    squares: Array


class NestedFit:
    """Fits of every degree at once, up to as high a `degree` as the points allow.

    Args:
        points: In rows, scaled to about [−1, 1].
        counts: The number of samples that each row of `means` averages.
        means: By point and output.
        floors: By output, a standard deviation of one sample that cannot be told from rounding.
    """

    def __init__(self, points: Array, counts: Array, means: Array, floors: Array) -> None:
        from scipy.linalg import blas, lapack

        self.basis = basis(points.shape[1])
        self.degree = max(1, int((self.basis.ends <= 0.6 * len(points)).sum()) - 1)
        roots, size = np.sqrt(counts), self.basis.ends[self.degree]
        terms = self.basis.values(points, self.degree) * roots
        gram = terms @ terms.T
        # The ridge only silences terms that repeat others, as on a simplex.
        gram.flat[:: size + 1] += 1e-11 * gram[0, 0]
        #: Turns the terms into orthonormal ones, each made from those before it.
        self.whitening = lapack.dtrtri(np.linalg.cholesky(gram), lower=True)[0]
        self.orthonormal = blas.dtrmm(1, self.whitening.T, terms.T, side=1, overwrite_b=True).T
        self.level = np.average(means, axis=0, weights=counts)  # taken off to keep the digits
        targets = (means - self.level) * roots[:, None]
        self.scores = self.orthonormal @ targets
        self._leverages = np.square(self.orthonormal)
        self._is_new = self._leverages.sum(axis=1) > 0.9  # else it repeats the terms before it
        freedom = np.maximum(1 - self._leverages.sum(axis=0), 0.05)
        self.freedom = max(len(points) - int(self._is_new.sum()), 1)
        #: By point and output, in the units of one sample, and freed of the fit's pull.
        self.residuals = (targets - self.orthonormal.T @ self.scores) / np.sqrt(freedom)[:, None]
        # A term that rests on few points borrows the others' noise, or chance would often pass.
        squares = np.square(self.residuals)
        pooled = np.outer(self._leverages.sum(axis=1), np.median(squares, axis=0) / MEDIAN_SQUARE)
        self._variances = np.maximum(self._leverages @ squares, pooled) + np.square(floors) + 1e-300

    def evidence(self, outputs: Any) -> Evidence:
        """Each degree is tested as a block and term by term, allowing for uneven noise."""
        from scipy.special import fdtrc

        squares = np.square(self.scores[:, outputs]) * self._is_new[:, None]
        variances = self._variances[:, outputs]
        starts = np.append(0, self.basis.ends[: self.degree])
        sizes, each = (
            np.diff(self.basis.ends[: self.degree + 1], prepend=0),
            (squares / variances).max(axis=1),
        )
        blocks = np.add.reduceat(squares, starts) / np.add.reduceat(variances, starts)
        together = fdtrc(sizes, self.freedom, blocks.max(axis=1))
        alone = sizes * fdtrc(1, self.freedom, np.maximum.reduceat(each, starts))
        chances = np.ones(DEGREE + 1)
        chances[: self.degree + 1] = 2 * squares.shape[1] * np.minimum(together, alone)
        return Evidence(chances, each)

    def coefficients(self, outputs: Any, degree: int) -> Array:
        """By term and output."""
        size = self.basis.ends[degree]
        coefficients = self.whitening[:size, :size].T @ self.scores[:size, outputs]
        coefficients[0] += self.level[outputs]
        return coefficients

    def weights(self, point: Array, degree: int) -> Array:
        """How the fit's value at the point, and then each slope, moves with each residual."""
        size = self.basis.ends[degree]
        forms = np.hstack(
            [self.basis.values(point[None], degree), self.basis.slopes(point, degree)]
        )
        return self.orthonormal[:size].T @ (self.whitening[:size, :size] @ forms)
