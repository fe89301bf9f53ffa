"""The game as `AdaptiveOPGD` sees it within a window: polynomials fitted to its stages' data.

An agent's expected loss is modelled as that of a fixed population of residuals around a polynomial
mean. If its loss is not affine in the data, two further polynomials correct the loss and its
gradient for all that this leaves out, such as a spread that responds too. These are fitted to the
excess of each real sample's loss and gradient over the model's.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.estimators.polynomials import DEGREE, Evidence, NestedFit
from opgd.game.view import GameView

#: Chances below which terms count as present, and as so clear that the next degree is needed too.
PRESENT, CLEAR = 2e-3, 1e-6
#: A stage has a box `middle` ± `half`, `points` in it with their `counts`, and sums of their outputs.
Stage = SimpleNamespace


def columns(game: GameView, i: int) -> tuple[slice, slice]:
    """Where agent i's data, and then its loss and own gradient, stand among a stage's outputs."""
    first = game.agents * game.data_size + i + game.slices[i].start
    data = slice(i * game.data_size, (i + 1) * game.data_size)
    return data, slice(first, first + 1 + game.actions[i].size)


def loss_and_gradient(
    game: GameView, i: int, x: Array, slopes: Array, data: Array, shifts: Array | None = None
) -> Array:
    """By row of `data`: the loss at x, then its own gradient if the data move by `slopes`."""
    by_action, by_data = game.gradients(i, x, data, shifts)
    return np.column_stack([game.loss(i, x, data, shifts), by_action + by_data @ slopes.T])


def needed_degree(evidence: Evidence, least: int) -> int:
    """One more than the data clearly show, so that what they do not show cannot bias the fit."""
    degree = least
    for k in range(least + 1, DEGREE + 1):
        if evidence.chances[k] < PRESENT / (1 if k == 2 else 5):
            degree = min(k + (evidence.chances[k] < CLEAR and k < 4), DEGREE)
    return degree


class LocalModel:
    """Args:
    stages: The last one's box is the window.
    populations: For each agent its residuals in rows, or None if its loss is affine in the data.
    moved: By agent and value, whether the model shifts it. Labels and the like stay as they are.
    x: The action near which the model is to hold.
    """

    def __init__(
        self, game: GameView, stages: list[Stage], populations: list[Any], moved: Any, x: Array
    ) -> None:
        self.game, self.populations, self.moved, self.x = game, list(populations), moved, x
        self.middle, self.half = stages[-1].middle, np.where(stages[-1].half > 0, stages[-1].half, game.unit)
        points, counts, means, within, freedom = [], [], [], 0.0, 0.0
        for stage in stages:
            seen = stage.counts > 0
            points.append(stage.points[seen])
            counts.append(stage.counts[seen])
            means.append(stage.sums[seen] / counts[-1][:, None])
            within = within + np.maximum(stage.squares - counts[-1] @ np.square(means[-1]), 0)
            freedom += counts[-1].sum() - seen.sum()
            means[-1] = self._excess(stage, means[-1] + stage.offset)
        floors = game.rounding * 1e3 * np.abs(stages[-1].offset) if game.rounding < 1e-8 else 1e-6 * np.abs(stages[-1].offset)
        outputs = np.vstack(means)
        floors = floors + 1e-8 * np.abs(outputs).max(axis=0)
        self.fit = fit = NestedFit(self._scaled(np.vstack(points)), np.concatenate(counts), outputs, floors)
        #: By output, the variance around the fit over that between repeats at one point.
        self.misfit = np.square(fit.residuals).mean(axis=0) / (within / max(freedom, 1) + floors**2 + 1e-300)
        self.repeats = freedom
        self.evidence: list[Evidence] = []
        self.parts = [self._fit_agent(i) for i in range(game.agents)]

    def _scaled(self, points: Array) -> Array:
        return (points - self.middle) / self.half

    def _excess(self, stage: Stage, means: Array) -> Array:
        """Take off the population's own loss and gradient, as they were when the stage ran."""
        for i, anchor in enumerate(stage.anchors):
            if anchor is not None:
                excess = means[:, columns(self.game, i)[1]]
                mean = anchor.mean * self.moved[i]
                excess -= loss_and_gradient(self.game, i, anchor.x, anchor.slopes, mean, self.populations[i])
                excess[:, 0] += excess[:, 1:] @ (self.x - anchor.x)[self.game.slices[i]]
        return means

    def _fit_agent(self, i: int) -> list[SimpleNamespace]:
        """The polynomial of its data and, if its loss is not affine, that of its excess."""
        parts, own = [], self.game.slices[i]
        for outputs, least in zip(columns(self.game, i), (1, 0), strict=True):
            if not least and self.populations[i] is None:
                break
            self.evidence.append(evidence := self.fit.evidence(outputs))
            degree = min(needed_degree(evidence, least), self.fit.degree)
            values = self.fit.coefficients(outputs, degree) * (self.moved[i] if least else 1)
            slopes = self.fit.basis.derivatives(values, degree, own) / self.half[own, None]
            parts.append(SimpleNamespace(outputs=outputs, degree=degree, values=values, slopes=slopes))
        return parts

    @property
    def degree(self) -> int:
        return max(part.degree for parts in self.parts for part in parts)

    def _terms(self, points: Array) -> Array:
        return self.fit.basis.values(self._scaled(points), self.degree).T

    @staticmethod
    def _at(part: SimpleNamespace, terms: Array) -> tuple[Array, Array]:
        """Values by point and output, and slopes by point, own coordinate and output."""
        slopes = terms[:, : len(part.slopes)] @ part.slopes.reshape(len(part.slopes), -1)
        return terms[:, : len(part.values)] @ part.values, slopes.reshape(-1, *part.slopes.shape[1:])

    def means(self, i: int, points: Array) -> Array:
        """Of agent i's data. It is zero for the values that are not moved."""
        values = self.parts[i][0].values
        return self._terms(points)[:, : len(values)] @ values

    def field(self, points: Array) -> Array:
        terms, out = self._terms(points), np.empty(points.shape)
        for i, own in enumerate(self.game.slices):
            means, slopes = self._at(self.parts[i][0], terms)
            by_action, by_data = self.game.gradients(i, points, means, self.populations[i])
            out[:, own] = by_action + (slopes @ by_data[:, :, None])[:, :, 0]
            for part in self.parts[i][1:]:
                excess, slopes = self._at(part, terms)
                away = (points - self.x)[:, own, None]
                out[:, own] += excess[:, 1:] + slopes[:, :, 0] + (slopes[:, :, 1:] @ away)[:, :, 0]
        return out

    def anchor(self, i: int, x: Array) -> SimpleNamespace:
        """At x: the data's `mean` and its `slopes`, and how the loss and its own gradient move with
        each value of the data, as the rows of `pull`.
        """
        (mean,), (slopes,) = self._at(self.parts[i][0], self._terms(x[None]))
        population = self.populations[i]
        sizes = np.abs(mean) if population is None else 0.1 * population.std(axis=0)
        sizes = np.where(sizes > 0, sizes, 1.0)
        rows = mean + np.vstack([0 * mean, np.diag(sizes * self.moved[i])])
        few = None if population is None else population[: max(16, 4096 // len(rows))]
        values = loss_and_gradient(self.game, i, x, slopes, rows, few)
        return SimpleNamespace(x=x, mean=mean, slopes=slopes, pull=(values[1:] - values[0]) / sizes[:, None])

    def influences(self, x: Array, anchors: list[SimpleNamespace]) -> Array:
        """By point, what its noise adds to the field at x. Their squares sum to its covariance."""
        fit, scaled = self.fit, self._scaled(x)
        degrees = {part.degree for parts in self.parts for part in parts}
        weights = {degree: fit.weights(scaled, degree) for degree in degrees}
        out = np.zeros((len(fit.residuals), self.game.size))
        for i, own in enumerate(self.game.slices):
            for part, pull in zip(self.parts[i], (anchors[i].pull, None), strict=False):
                noise = fit.residuals[:, part.outputs]
                noise, weight = noise if pull is None else noise @ pull, weights[part.degree]
                out[:, own] += weight[:, :1] * noise[:, 1:] + weight[:, 1:][:, own] * noise[:, :1] / self.half[own]
        return out
