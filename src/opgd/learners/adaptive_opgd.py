"""OPGD that needs no setting."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.estimators.polynomials import basis
from opgd.game.sets import Simplex
from opgd.learners.adaptive import stage as stages
from opgd.learners.adaptive import window
from opgd.learners.adaptive.model import Model
from opgd.learners.batch import BatchLearner, Run
from opgd.learners.fitted_game import Solution, is_affine, require_independent, solve

GROWTH = 0.6  # a stage's samples, as a share of all before it
LEAST_POINTS = 128  # distinct ones in a stage, given two samples for each
FORGOTTEN = 1 / 100  # the share of the samples below which a stage is dropped
POPULATION = 1024  # residuals that stand for an agent's noise
MOST_LABELS = 12  # distinct whole numbers in a value that is taken for a label
QUANTILE = 2.2  # standard errors to each side of a 95% interval, since model and errors are fitted
REJECTED = 4  # the misfit at which the run is in doubt


@dataclass(frozen=True, kw_only=True)
class AdaptiveOPGD(BatchLearner):
    """This library's own method, and its default. It needs no setting and no particular units.

    Like OPGD, it learns the response and follows the performative gradient
    Hᵢ(x) = E ∇ᵢℓᵢ + (∂fᵢ/∂xᵢ)ᵀ E ∇_zℓᵢ. It works in stages of growing size. Each deploys points
    in a window around the estimate, fits polynomials whose degree the data choose, and takes
    Newton steps to the zero of the fitted H. The window starts as the whole range, and narrows
    only as far as a polynomial needs. If more than the data's mean responds, it fits the
    observed loss instead.

    Args:
        batch: The most actions to ask for at once.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.cosine(), opgd.AdaptiveOPGD(), samples=20_000)
    >>> lower, upper = result.interval()
    >>> bool((upper - lower < 0.1).all() and abs(result.final - 0.5).max() < 0.05)
    True
    """

    batch: int = 4096

    def start(self, run: Run) -> None:
        game = run.game
        require_independent(game)
        low, high = game.range
        run.x = self.first_action(run)
        run.half = np.minimum(game.unit, high - low) / 2
        run.middle = np.clip(run.x, low + run.half, high - run.half)
        run.widest = np.full(game.size, np.inf)  # at which a polynomial has not failed here
        run.has_used_loss = False
        run.stages, run.errors, run.is_affine = [], np.zeros(game.size), True
        run.populations, run.moved = [None] * game.agents, np.ones((game.agents, game.data_size))
        run.escapes, run.alive = [0] * game.agents, np.full(game.size, np.nan)
        run.is_direct = [game.has_noisy_loss] * game.agents
        run.stage = _next_stage(run)

    def first_action(self, run: Run) -> Array:
        low, high = run.game.range
        x = (low + high) / 2 if run.game.start is None else np.clip(run.x, low, high)
        return run.game.project(x)

    def ask(self, run: Run) -> Array:
        stage = run.stage
        run.asked = (stage.left - np.arange(min(stage.left, self.batch))) % len(stage.points)
        return stage.points[run.asked]

    def tell(self, run: Run, actions: Array, data: Array) -> None:
        run.stage.left -= len(run.asked)
        self._take(run, run.asked[run.rows], data)

    def recall(self, run: Run, actions: Array, data: Array) -> None:
        is_near = (abs(actions - run.middle) <= stages.OVERHANG * run.half).all(axis=1)
        if not is_near.any():
            raise InputError("none of the logged actions lies in the range that it explores")
        run.stage = stages.new_stage(run.game, run.middle, run.half, actions[is_near], 0)
        self._take(run, np.arange(is_near.sum()), data[is_near])

    def _take(self, run: Run, places: Any, data: Array) -> None:
        """`places` are the indexes of the stage's points at which the data were observed."""
        stage = run.stage
        try:
            _start_populations(run, places, data)
            stages.add(run.game, stage, places, data)
            if not stage.left:
                self._end_stage(run, places, data)
        except (ArithmeticError, ValueError, LookupError):
            if all(run.is_direct):
                raise
            # A loss may be undefined on fitted or shifted data. Real ones are all that is left.
            run.is_direct, run.populations = [True] * run.game.agents, [None] * run.game.agents
            stages.clear(run.game, stage)
            run.stage, run.stages = stage, [each for each in run.stages if each is not stage]
            self._take(run, places, data)

    def _end_stage(self, run: Run, places: Any, data: Array) -> None:
        game, ended = run.game, run.stage
        total = sum(each.counts.sum() for each in (*run.stages, ended))
        run.stages = [each for each in run.stages if each.counts.sum() >= FORGOTTEN * total]
        run.stages.append(ended)
        if sum(stages.usable(each, ended).sum() for each in run.stages) < game.size + 3:
            run.stages = [] if any(ended.anchors) else run.stages
            run.stage, run.populations = _next_stage(run), [None] * game.agents
            run.doubt = "it has too few samples to fit anything"
            return
        model = Model(game, run.stages, run.populations, run.moved, run.is_direct, run.x)
        run.is_direct = model.is_direct
        run.populations = [None if run.is_direct[i] else p for i, p in enumerate(run.populations)]
        self._estimate(run, model)
        window.move(run, model)
        window.leave_dead_zone(run, model)
        _renew_populations(run, model, ended.points[places], data)
        run.stage = _next_stage(run)
        _anchor(run, model)

    def _estimate(self, run: Run, model: Model) -> None:
        """Move to the fitted game's equilibrium, and set the interval and any doubt."""
        # A polynomial is least sure at the window's edge, where it may hold a false minimum.
        game, start = run.game, np.where(window.on_edge(run), run.middle, run.x)
        found = solve_within(run, model, model.field, game.project(start))
        run.x, curvature = found.x, found.slopes.diagonal()
        influences = model.influences(run.x, [model.anchor(i, run.x) for i in range(game.agents)])
        run.errors = np.linalg.norm(influences @ found.response.T, axis=0)
        # A bound holds a coordinate only as surely as the gradient presses it there.
        is_held = np.minimum(run.x - game.low, game.high - run.x) <= 1e-9 * model.half
        slack = is_held * (QUANTILE * np.linalg.norm(influences, axis=0) - abs(found.field))
        for _, part in game.curved:
            slack[part] = 0
        with np.errstate(all="ignore"):
            reach = np.where(slack > 0, slack / np.maximum(curvature, 0), 0)
        reach = np.maximum(QUANTILE * run.errors, reach) + 1e-6 * model.half
        is_cornered = window.on_edge(run) & ~is_held
        is_flat = np.zeros(game.size, bool)
        for own in game.slices:
            is_flat[own] = run.half[own].any() and not (
                found.slopes[own].any() or found.field[own].any()
            )
        reach[is_cornered | is_flat] = np.inf
        run.interval = np.maximum(run.x - reach, game.low), np.minimum(run.x + reach, game.high)
        doubts = {
            "it has reached the end of the exploration's range: widen that": is_cornered
            & window.at_limit(run),
            "it is still moving: give it more samples": is_cornered,
            "an agent's action makes no difference here: narrow the bounds": is_flat,
            "the data hardly tell where the equilibrium is": reach > game.unit / 4,
            "the data reject a smooth model here, so the interval may be too narrow": [
                each.misfit > REJECTED for each in model.used
            ],
        }
        run.doubt = next((doubt for doubt, holds in doubts.items() if np.any(holds)), "")


def solve_within(run: Run, model: Model, field: Any, x: Array, fixed: Any = False) -> Solution:
    """An equilibrium of the field in the window, with the `fixed` coordinates left as they are."""
    unit = model.half.copy()
    for _, part in run.game.curved:
        unit[part] = unit[part].max()
    # A population's gradient may move in steps, which a difference has to span.
    is_stepped = any(each is not None for each in run.populations)
    spans = 4 * run.errors * np.sqrt(run.samples / POPULATION)
    nudge = np.where(run.errors > 1e-9 * unit, spans, unit / 20) * is_stepped
    precision = np.clip(0.03 * np.median(run.errors / unit), 1e-7, 1e-3)
    low, high = (np.where(fixed, x, run.middle + side * run.half) for side in (-1, 1))
    return solve(run.game, field, x, low, high, unit, nudge, precision)


def _next_stage(run: Run) -> stages.Stage:
    game = run.game
    growth = GROWTH if game.size <= 4 else 1  # large fits are slow, so there are fewer
    size = max(64, 8 * (game.size + 1), int(growth * run.samples))
    size = int(run.remaining) if run.remaining < 1.5 * size else size
    count = max(min(size // 2, max(LEAST_POINTS, 2 * basis(game.size).ends[-1])), 1)
    if run.is_affine and run.stages and all(each is None for each in run.populations):
        # An affine fit gains nothing from further points, and each would slow it.
        last = run.stages[-1]
        is_same = (last.middle == run.middle).all() and (last.half == run.half).all()
        if is_same and last.is_affine and len(last.points) == count:
            run.stages.pop().left = size
            return last
    spread = window.design(run.rng, count if size else 1, game.size, run.is_affine)
    for each, part in game.curved:
        spread[:, part] -= spread[:, part].mean(axis=1, keepdims=True) * isinstance(each, Simplex)
    points = game.project(np.clip(run.middle + run.half * spread, *game.range))
    stage = stages.new_stage(game, run.middle, run.half, points, size)
    stage.is_affine = run.is_affine
    return stage


def _start_populations(run: Run, places: Any, data: Array) -> None:
    """For the agents whose loss now shows that it needs more than the data's mean."""
    game, stage, actions = run.game, run.stage, run.stage.points[places]
    agents = [i for i in range(game.agents) if run.populations[i] is None and not run.is_direct[i]]
    if not (agents := [i for i in agents if not is_affine(game, i, actions, data[:, i])]):
        return
    stages.clear(game, stage)
    stages.add(game, stage, places, data)
    for i in agents:
        run.populations[i] = np.zeros((0, game.data_size))
        for r, values in enumerate(data[:, i].T):
            run.moved[i, r] = (values % 1).any() or len(np.unique(values)) > MOST_LABELS
    model = Model(game, [*run.stages, stage], [None] * game.agents, run.moved, run.is_direct, run.x)
    _renew_populations(run, model, actions, data)
    # The earlier stages kept no excess.
    stages.clear(game, stage)
    run.stages = []
    _anchor(run, model)


def _renew_populations(run: Run, model: Model, actions: Array, data: Array) -> None:
    for i, population in enumerate(run.populations):
        if population is not None:
            fresh = data[-POPULATION:, i] - model.means[i].at(model.terms(actions[-POPULATION:]))[0]
            population = np.vstack([fresh, population])[:POPULATION]
            population -= population.mean(axis=0) * run.moved[i]
            run.populations[i] = model.populations[i] = population


def _anchor(run: Run, model: Model) -> None:
    """Give the stage what turns its samples into samples at the estimate."""
    for i, population in enumerate(run.populations):
        if population is not None and (at := model.anchor(i, run.x)):
            at.shifts = at.mean - model.means[i].at(model.terms(run.stage.points))[0]
            run.stage.anchors[i] = at
