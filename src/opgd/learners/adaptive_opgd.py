"""OPGD that needs no setting."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from opgd.arrays import Array
from opgd.errors import DivergenceError
from opgd.estimators.polynomials import basis
from opgd.learners import window
from opgd.learners.batch import BatchLearner, Run
from opgd.learners.fitted_game import Solution, is_affine, require_independent, solve
from opgd.learners.local_model import LocalModel, Stage, columns, loss_and_gradient

GROWTH = 0.6  # a stage's samples, as a share of all before it
LEAST_POINTS = 128  # distinct ones in a stage, given two samples for each
POPULATION = 1024  # residuals that stand for an agent's noise
OVERHANG = 1.3  # an earlier stage is used while it lies within this multiple of the window
FORGOTTEN = 1 / 100  # and while it has this share of the samples in use
NARROWEST = 1e-5  # window, as a share of the range
MOST_LABELS = 12  # distinct whole numbers in a value that is taken for a label
QUANTILE = 2.0  # standard errors to each side of a 95% interval; they are themselves estimates


@dataclass(frozen=True, kw_only=True)
class AdaptiveOPGD(BatchLearner):
    """This library's own method, and its default. It needs no setting and no particular units.

    Like OPGD, it learns the response and follows the performative gradient
    Hᵢ(x) = E ∇ᵢℓᵢ + (∂fᵢ/∂xᵢ)ᵀ E ∇_zℓᵢ. It works in stages of growing size. Each deploys points
    in a window around the estimate, fits polynomials whose degree the data choose, and takes
    Newton steps to the zero of the fitted H. The window starts as the whole range, and narrows
    only as far as a polynomial needs. If more than the data's mean responds, the loss itself is
    regressed on the action too.

    Args:
        batch: The most actions to ask for at once. It does not change what is learnt.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.cosine(), AdaptiveOPGD(), samples=20_000)
    >>> lower, upper = result.interval()
    >>> bool((upper - lower < 0.1).all() and abs(result.final - 0.5).max() < 0.05)
    True
    """

    batch: int = 4096

    def start(self, run: Run) -> None:
        game = run.game
        require_independent(game)
        low, high = game.range
        if game.start is None:
            run.x = game.project((low + high) / 2)
        run.x = game.project(np.clip(run.x, low, high))
        run.half = np.minimum(game.unit, high - low) / 2
        run.middle = np.clip(run.x, low + run.half, high - run.half)
        run.widest = np.full(game.size, np.inf)  # at which a polynomial has not failed here
        run.stages, run.errors, run.is_affine = [], np.zeros(game.size), True
        run.populations, run.moved = [None] * game.agents, np.ones((game.agents, game.data_size))
        run.stage = self._new_stage(run)

    def _new_stage(self, run: Run, points: Array | None = None) -> Stage:
        """By default on the window. `left` counts its samples that are still to be asked for."""
        game = run.game
        size = max(64, 8 * (game.size + 1), int(GROWTH * run.samples))
        size = int(run.remaining) if run.remaining < 1.5 * size else size
        if points is None:
            count = max(min(size // 2, max(LEAST_POINTS, 2 * basis(game.size).ends[-1])), 1)
            spread = window.design(run.rng, count, game.size, run.is_affine)
            points = game.project(run.middle + run.half * spread)
        outputs = game.agents * (game.data_size + 1) + game.size
        return Stage(
            middle=run.middle,
            half=run.half,
            points=points,
            left=size,
            counts=np.zeros(len(points)),
            sums=np.zeros((len(points), outputs)),
            squares=np.zeros(outputs),
            offset=None,
            anchors=[None] * game.agents,
        )

    def ask(self, run: Run) -> Array:
        stage = run.stage
        run.asked = (stage.left - np.arange(min(stage.left, self.batch))) % len(stage.points)
        return stage.points[run.asked]

    def tell(self, run: Run, actions: Array, data: Array) -> None:
        run.stage.left -= len(run.asked)
        self._take(run, run.asked[run.rows], actions, data)

    def recall(self, run: Run, actions: Array, data: Array) -> None:
        is_near = (abs(actions - run.middle) <= OVERHANG * run.half + 1e-12).all(axis=1)
        if is_near.sum() > 2 * (run.game.size + 1):
            run.stage = self._new_stage(run, actions[is_near])
            run.stage.left = 0
            self._take(run, np.arange(is_near.sum()), actions[is_near], data[is_near])

    def _take(self, run: Run, places: Array, actions: Array, data: Array) -> None:
        """Add a batch to its stage. `places` are the indexes of its actions among the points."""
        game, stage = run.game, run.stage
        bent = [
            i
            for i, population in enumerate(run.populations)
            if population is None and not is_affine(game, i, actions, data[:, i])
        ]
        try:
            if bent:
                self._start_populations(run, bent, places, data)
            add(run, stage, places, data)
            if not stage.left:
                self._end_stage(run, places, data)
        except (ArithmeticError, ValueError, LookupError):
            if not run.moved.any() or all(each is None for each in run.populations):
                raise
            # The loss is undefined on shifted data, so from now on only real data are used.
            run.moved = np.zeros(run.moved.shape)
            run.stage = stage
            self._start_populations(run, list(range(game.agents)), places, data)
            self._take(run, places, actions, data)

    def _start_populations(self, run: Run, agents: list[int], places: Array, data: Array) -> None:
        """These agents' losses need more than the means, so earlier samples no longer serve."""
        game, stage, unused = run.game, run.stage, [None] * run.game.agents
        for i in agents:
            for r, values in enumerate(data[:, i].T):
                if not (values % 1).any() and len(np.unique(values)) <= MOST_LABELS:
                    run.moved[i, r] = 0
        if run.stages and len(data) < 4 * (game.size + 1):
            stages = run.stages
        else:
            clear(stage)
            add(run, stage, places, data)
            stages = [*kept(run.stages, stage), stage]
        for each in stages:
            each.anchors = unused
        model = LocalModel(game, stages, unused, run.moved, run.x)
        for i in agents:
            run.populations[i] = np.zeros((0, game.data_size))
        renew_populations(run, model, stage.points[places], data)
        clear(stage)
        run.stages = []
        anchor(run, stage, model, [model.anchor(i, run.x) for i in range(game.agents)])

    def _end_stage(self, run: Run, places: Array, data: Array) -> None:
        game, stage = run.game, run.stage
        run.stages = [*kept(run.stages, stage), stage]
        if sum(np.count_nonzero(each.counts) for each in run.stages) < game.size + 3:
            run.stage = self._new_stage(run)
            run.stage.anchors = stage.anchors
            return
        model = LocalModel(game, run.stages, run.populations, run.moved, run.x)
        low, high = stage.middle - stage.half, stage.middle + stage.half
        unit = game.unit * (model.half / game.unit)
        for _, part in game.curved:
            unit[part] = unit[part].max()
        is_rough = any(each is not None for each in run.populations)
        nudge = 4 * run.errors * np.sqrt(run.samples / POPULATION) * is_rough
        precision = max(1e-7, 0.01 * float(np.median(run.errors / unit)))
        found = self._solve(run, model, (low, high, unit, nudge, min(precision, 1e-3)))
        moves, run.x = abs(found.x - run.x), found.x
        renew_populations(run, model, stage.points[places], data)
        anchors = [model.anchor(i, run.x) for i in range(game.agents)]
        self._judge(run, model, found, model.influences(run.x, anchors))
        move_window(run, model, moves)
        run.stage = self._new_stage(run)
        anchor(run, run.stage, model, anchors)

    def _solve(self, run: Run, model: LocalModel, limits: tuple[Array | float, ...]) -> Solution:
        return solve(run.game, model.field, run.x, *limits)  # type: ignore[arg-type]

    def _judge(self, run: Run, model: LocalModel, found: Solution, influences: Array) -> None:
        """Set the interval, and any doubt."""
        game, (low, high), curvature = run.game, run.game.range, found.slopes.diagonal()
        run.errors = np.linalg.norm(influences @ found.response.T, axis=0)
        # A bound holds a coordinate only as surely as the gradient presses it there.
        slack = QUANTILE * np.linalg.norm(influences, axis=0) - abs(found.field)
        is_held = (run.x <= game.low) | (run.x >= game.high)
        reach = np.maximum(slack, 0) / np.maximum(curvature, 1e-300) * is_held
        reach = np.maximum(QUANTILE * run.errors, reach) + 1e-7 * model.half
        is_cornered = on_edge(run.x, run.stage) & ~is_held
        is_flat = [not (found.slopes[own].any() or found.field[own].any()) for own in game.slices]
        reach[is_cornered | np.repeat(is_flat, [each.size for each in game.actions])] = np.inf
        run.interval = np.maximum(run.x - reach, game.low), np.minimum(run.x + reach, game.high)
        is_limited = is_cornered & (np.minimum(run.x - low, high - run.x) <= 1e-6 * model.half)
        doubts = {
            "it has reached the end of the exploration's range: widen that": is_limited.any(),
            "it is still moving: give it more samples": is_cornered.any(),
            "an agent's action makes no difference here: narrow the bounds, or give a start=": any(is_flat),
            "the data reject its smooth model near the estimate, so the interval may be too narrow": window.misfit(model) > 4,
        }
        run.doubt = next((doubt for doubt, holds in doubts.items() if holds), "")


def on_edge(x: Array, stage: Stage) -> Array:
    return (abs(x - stage.middle) >= (1 - 1e-6) * stage.half) & (stage.half > 0)


def move_window(run: Run, model: LocalModel, moves: Array) -> None:
    game, (low, high) = run.game, run.game.range
    factors = window.shrinking(model)
    is_travelling = on_edge(run.x, run.stage) & (run.x > low + 1e-6 * model.half) & (run.x < high - 1e-6 * model.half)
    if is_travelling.any():
        run.widest = np.full(game.size, np.inf)
    run.widest = np.where(factors < 1, factors * run.half, run.widest)
    half = factors * run.half
    if (factors == 1).all():
        growth = np.where(is_travelling | window.may_grow(model), window.GROW, 1.0)
        half = np.minimum(growth * half, np.maximum(run.widest, half))
    half = np.where(is_travelling, np.maximum(half, 0.8 * run.half), half)
    half = np.minimum(np.maximum(half, NARROWEST * game.unit), (high - low) / 2)
    middle = np.clip(run.x, low + half, high - half)
    # A window that stays put keeps its earlier stages in use.
    is_kept = (half == run.half) & (abs(middle - run.middle) <= 0.15 * half)
    run.middle, run.half = np.where(is_kept, run.middle, middle), half
    run.is_affine = model.degree <= 1


def kept(stages: list[Stage], latest: Stage) -> list[Stage]:
    near = [
        stage
        for stage in stages
        if (abs(stage.middle - latest.middle) + stage.half <= OVERHANG * latest.half + 1e-300).all()
    ]
    total = sum(stage.counts.sum() for stage in (*near, latest))
    return [stage for stage in near if stage.counts.sum() >= FORGOTTEN * total]


def clear(stage: Stage) -> None:
    stage.counts, stage.sums, stage.squares = 0 * stage.counts, np.zeros(stage.sums.shape), np.zeros(len(stage.squares))
    stage.offset, stage.anchors = None, [None] * len(stage.anchors)


def anchor(run: Run, stage: Stage, model: LocalModel, anchors: list[SimpleNamespace]) -> None:
    """Keep what turns the stage's samples into samples at the estimate."""
    stage.anchors = [
        None if population is None else SimpleNamespace(**vars(each), shifts=each.mean - model.means(i, stage.points))
        for i, (each, population) in enumerate(zip(anchors, run.populations, strict=True))
    ]


def add(run: Run, stage: Stage, places: Array, data: Array) -> None:
    outputs = np.zeros((len(data), stage.sums.shape[1]))
    outputs[:, : data[0].size] = data.reshape(len(data), -1)
    for i, at in enumerate(stage.anchors):
        if at is not None:
            shifted = data[:, i] + at.shifts[places]
            values = loss_and_gradient(run.game, i, at.x, at.slopes, shifted)
            if not np.isfinite(values).all():
                raise DivergenceError(f"agent {i}'s loss or its gradient is not finite at x = {at.x}")
            outputs[:, columns(run.game, i)[1]] = values - (shifted - at.mean) @ at.pull
    if stage.offset is None:  # sums around it keep their digits
        stage.offset = outputs.mean(axis=0)
    outputs -= stage.offset
    width = outputs.shape[1]
    cells = (places[:, None] * width + np.arange(width)).ravel()
    stage.sums = stage.sums + np.bincount(cells, outputs.ravel(), stage.sums.size).reshape(-1, width)
    stage.counts = stage.counts + np.bincount(places, minlength=len(stage.counts))
    stage.squares = stage.squares + np.square(outputs).sum(axis=0)


def renew_populations(run: Run, model: LocalModel, actions: Array, data: Array) -> None:
    for i, population in enumerate(run.populations):
        if population is not None:
            fresh = data[-POPULATION:, i] - model.means(i, actions[-POPULATION:])
            population = np.vstack([fresh, population])[:POPULATION]
            run.populations[i] = model.populations[i] = population - population.mean(axis=0) * run.moved[i]
