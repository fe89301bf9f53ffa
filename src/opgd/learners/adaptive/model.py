"""The game within a window, as polynomials fitted to the stages' samples.

Each agent's expected loss has one of two models:

- By its data: a polynomial mean, around which a population of residuals lies. The population is
  small, so the excess of the real samples' gradients over its own corrects it.
- Direct: a polynomial of the observed loss. It assumes nothing about what responds, but does not
  use the loss's known form, so it is usually the less accurate.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.estimators.polynomials import DEGREE, MEDIAN_SQUARE, Evidence, NestedFit
from opgd.game.view import GameView
from opgd.learners.adaptive.stage import Anchor, Stage, columns, loss_and_gradient, usable

#: Chances below which terms count as present, and as so clear that higher ones are likely.
PRESENT, CLEAR = 2e-3, 1e-6
#: The t statistic of a quadratic term beside which a cubic one a sixth as large would show.
EXACT = 20


@dataclass(frozen=True)
class Polynomial:
    """Some outputs' fit.

    Attributes:
        values: Coefficients by term and output.
        slopes: Those of the derivatives, by term, the agent's own coordinate and output.
        misfit: The variance around the fit over that of the noise, if it is surely above 1; else 1.
        is_exact: Whether it is a parabola over the whole range, so clear that more would show.
    """

    outputs: slice
    evidence: Evidence
    degree: int
    values: Array
    slopes: Array
    misfit: float
    is_exact: bool

    @property
    def has_high_terms(self) -> bool:
        return self.degree > 4 or self.evidence.chances[4] < CLEAR

    def lacks(self, degree: int, chance: float) -> bool:
        """Whether there is no sign of terms of that degree or more."""
        return float(self.evidence.chances[degree:].min()) > chance and self.misfit == 1

    def at(self, terms: Array) -> tuple[Array, Array]:
        """Values by point and output, and slopes by point, own coordinate and output."""
        slopes = terms[:, : len(self.slopes)] @ self.slopes.reshape(len(self.slopes), -1)
        values = terms[:, : len(self.values)] @ self.values
        return values, slopes.reshape(-1, *self.slopes.shape[1:])


class Model:
    """The last of the `stages` sets the window.

    Args:
        populations: For each agent its residuals in rows; None if its loss needs only the mean.
        moved: By agent and value, whether the model shifts it. Labels stay as they are.
        is_direct: By agent, whether its data are known not to shift as one.
        x: The action near which it matters most.

    Attributes:
        used: For each agent, the polynomial that its gradient comes from.
    """

    def __init__(
        self,
        game: GameView,
        stages: list[Stage],
        populations: list[Any],
        moved: Array,
        is_direct: list[bool],
        x: Array,
    ) -> None:
        self.game, self.populations, self.moved = game, list(populations), moved
        self.middle, self.half = stages[-1].middle, stages[-1].half.copy()
        self._is_whole = bool((2.02 * self.half >= np.ptp(game.range, axis=0)).all())
        self.half[self.half == 0] = game.unit[self.half == 0]
        self.columns = [columns(game, i) for i in range(game.agents)]
        self._fit(stages, x)
        self.is_direct, self.means, self.used = list(is_direct), [], []
        self.corrections = np.zeros(game.size)
        for i, own in enumerate(self.columns):
            self.means.append(mean := self._polynomial(i, own.data, moved[i]))
            if populations[i] is not None and not is_direct[i]:
                least_chance = float(self.fit.evidence(own.excess).chances[1:].min())
                self.is_direct[i] = least_chance < 10 * CLEAR
                self.corrections[game.slices[i]] = self.fit.level[own.excess][1:]
            used = mean
            is_rough = mean.evidence.chances[3:].min() <= CLEAR or (
                mean.misfit > 1 and self._misses_most[own.data].any()
            )
            if self.is_direct[i] or is_rough:
                loss = self._polynomial(i, own.loss, least=2)
                # A loss can be smoother than the data, if its known part cancels the response.
                chance = CLEAR if mean.degree > 4 or mean.misfit > 1 else PRESENT
                is_smoother = self.fit.degree >= 4 and loss.lacks(3, chance)
                used = loss if self.is_direct[i] or is_smoother else mean
            self.used.append(used)
        self.degree = max(each.degree for each in (*self.means, *self.used))

    def _fit(self, stages: list[Stage], x: Array) -> None:
        seen = [usable(stage, stages[-1]) for stage in stages]
        points, counts, sums, squares = (
            np.concatenate(
                [getattr(stage, name)[rows] for stage, rows in zip(stages, seen, strict=True)]
            )
            for name in ("points", "counts", "sums", "squares")
        )
        offsets = [
            stage.offset - self._expected(stage) if rows.any() else 0 * sums[0]
            for stage, rows in zip(stages, seen, strict=True)
        ]
        means = sums / counts[:, None]
        targets = means + np.repeat(offsets, [rows.sum() for rows in seen], axis=0)
        sizes = np.maximum(np.abs(targets).max(axis=0), np.abs(stages[-1].offset))
        floors = max(self.game.rounding, 1e-8) * sizes
        self.fit = fit = NestedFit(self._scaled(points), counts, targets, floors)
        # The fit must hold over the whole window, and near x, where the noise may be far less.
        offsets = np.abs((points - x) / self.half)
        distances, nearest = offsets.max(axis=1), len(points) // 8
        is_near = distances <= np.partition(distances, nearest)[nearest]
        groups = np.vstack([distances >= 0, is_near, offsets.T <= 0.5]).astype(float)
        sizes, repeats = groups[:2].sum(axis=1), groups @ (counts - 1)
        noise = np.maximum(groups @ (squares - sums * means), 0) / np.maximum(repeats, 1)[:, None]
        noise += np.square(floors) + 1e-300
        self._repeats, self._freedoms = repeats[:2], sizes * fit.freedom / len(points)
        self._misfits = groups[:2] @ np.square(fit.residuals) / sizes[:, None] / noise[:2]
        # Heavy tails can look like a misfit, but only at a few points.
        typical = np.median(np.square(fit.residuals), axis=0) / MEDIAN_SQUARE
        self._misses_most = typical > 1.5 * noise[0]
        self.points = points
        #: By point and output, the sign of the mean, or 0 if noise hides it.
        self.signs = np.sign(targets) * (np.square(targets) * counts[:, None] > 12 * noise[1])
        #: By coordinate and output, the noise's variance over that where the coordinate is near x.
        self.loudness = np.where(repeats[2:, None] >= 30, noise[0] / noise[2:], 1.0)

    def _expected(self, stage: Stage) -> Array:
        """What the populations give for each excess, at the anchors with which the stage ran."""
        expected = np.zeros(len(stage.offset))
        for i, at in enumerate(stage.anchors):
            if at is not None and self.populations[i] is not None:
                values = loss_and_gradient(self.game, i, at, at.mean, self.populations[i])
                expected[self.columns[i].excess] = values[0]
        return expected

    def _polynomial(self, i: int, outputs: slice, factors: Any = 1, least: int = 1) -> Polynomial:
        from scipy.special import fdtrc

        fit, own, evidence = self.fit, self.game.slices[i], self.fit.evidence(outputs)
        chances = evidence.chances * self.game.agents
        degree = 2 if chances[2] < PRESENT else least
        # A clear curve gets a quartic, so that terms too small to show bias nothing. Without one,
        # a hint of high terms is taken for chance, since fitting them costs much accuracy.
        # But a curve that is far clearer than any further term is taken for a true parabola.
        squares = evidence.squares[fit.basis.ends[1] : fit.basis.ends[2]]
        is_exact = self._is_whole and fit.degree >= 4 and squares.max() > EXACT**2
        is_exact = is_exact and chances[3:].min() > PRESENT / 4
        if chances[2:].min() < CLEAR and not is_exact:
            degree = max(4, *(k for k in range(DEGREE + 1) if chances[k] < PRESENT or not k))
        degree = min(degree, fit.degree)
        values = fit.coefficients(outputs, degree) * factors
        slopes = fit.basis.derivatives(values, degree, own) / self.half[own, None]
        misfits = self._misfits[:, outputs].max(axis=1)
        chances = fdtrc(self._freedoms, self._repeats, misfits) * values.shape[1] * self.game.agents
        misfit = float(np.max(misfits, initial=1.0, where=chances < 1e-5))
        return Polynomial(
            outputs, evidence, degree, values, slopes, misfit, bool(is_exact) and misfit == 1
        )

    def _scaled(self, points: Array) -> Array:
        return (points - self.middle) / self.half

    def terms(self, points: Array) -> Array:
        return self.fit.basis.values(self._scaled(points), self.degree).T

    def field(self, points: Array) -> Array:
        """H at each of the points."""
        terms, out = self.terms(points), np.empty(points.shape)
        for i, own in enumerate(self.game.slices):
            values, slopes = self.used[i].at(terms)
            if self.used[i] is not self.means[i]:
                out[:, own] = slopes[:, :, 0]
                continue
            by_action, by_data = self.game.gradients(i, points, values, self.populations[i])
            out[:, own] = (
                by_action + (slopes @ by_data[:, :, None])[:, :, 0] + self.corrections[own]
            )
        return out

    def anchor(self, i: int, x: Array) -> Anchor | None:
        """At x: the data's `mean` and its `slopes`. The rows of `pull` say how the loss and its own
        gradient move with each value of the data.
        """
        if self.is_direct[i]:
            return None
        (mean,), (slopes,) = self.means[i].at(self.terms(x[None]))
        at, population = Anchor(x=x, mean=mean, slopes=slopes), self.populations[i]
        sizes = np.abs(mean) if population is None else 0.1 * population.std(axis=0)
        sizes[sizes == 0] = 1.0
        rows = mean + np.vstack([0 * mean, np.diag(sizes * self.moved[i])])
        few = None if population is None else population[: max(16, 4096 // len(rows))]
        values = loss_and_gradient(self.game, i, at, rows, few)
        at.pull = (values[1:] - values[0]) / sizes[:, None]
        return at

    def influences(self, x: Array, anchors: list[Any]) -> Array:
        """By point, what its noise adds to H(x). Their outer products sum to its covariance."""
        fit, out = self.fit, np.zeros((len(self.fit.residuals), self.game.size))
        weights = {k: fit.weights(self._scaled(x), k) for k in {0, *(p.degree for p in self.used)}}
        for i, own in enumerate(self.game.slices):
            used = self.used[i]
            noise, weight = fit.residuals[:, used.outputs], weights[used.degree]
            if used is self.means[i]:
                noise = noise @ anchors[i].pull
                out[:, own] = weight[:, :1] * noise[:, 1:]
                if self.populations[i] is not None:
                    out[:, own] += (
                        weights[0][:, :1] * fit.residuals[:, self.columns[i].excess][:, 1:]
                    )
            out[:, own] += weight[:, 1:][:, own] * noise[:, :1] / self.half[own]
        return out
