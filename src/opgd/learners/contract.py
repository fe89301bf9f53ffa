"""What a learner provides, and the parts that most learners share.

A step goes: the engine draws, `propose` fills `state.played`, the environment answers, and
`update` moves `state.x`. A learner never calls the game, so the same code serves a compiled
game, an interpreted one and a live system. With n agents, d coordinates and data of length p,
the state holds the learner's own fields, which must have other names, and these:

    x[d]                    the joint action
    draws[m]                standard normal numbers, renewed each step while redraw[0] is true
    explored[n, d]          each agent's exploration point, if the method explores
    explored_data[n, p]     and explored_losses[n]: what that agent observed there
    played[j, d]            the joint actions that all the agents play
    data[j, n, p]           and losses[j, n]: what each agent observed there
    gradient[d]             ∇ᵢℓᵢ at played[0], agent by agent
    data_gradient[n, p]     ∇_zℓᵢ at played[0]
    jacobian[d, p]          the true ∂fᵢ/∂xᵢ at played[0], if the method asks for it
    diverged[1]             set to stop the run
    progress                what `note_gradient` keeps for the diagnosis
"""

import dataclasses
import math
import numbers
import typing
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from opgd.arrays import Array, Function, Record, require_count, require_number
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.estimators.regression import Estimator, Shape
from opgd.game import Game
from opgd.learners.self_scaling import blocks, play_iterate, self_scaling_fields, self_scaling_move
from opgd.schedules import PowerLaw, Schedule, value_at
from opgd.tally import LOOK_EVERY, record

#: For a learner of one's own: the rate 1/t on games that are at least ¼-strongly monotone.
DEFAULT_STEP = PowerLaw(4, offset=20)
FIRST_LOOKS = 3  # those that show how large a gradient is before anything has been learnt


@lean
def play_action(state: Record, memory: Array, t: int) -> None:
    for k in range(len(state.x)):
        state.played[0, k] = state.x[k]


class Model(NamedTuple):
    """One of a method's regressions, which the engine watches for an explosion."""

    field: str  #: the namespace that holds the `Estimator`'s fields
    estimates: str  #: what it learns, as a message names it
    step_setting: str  #: the setting to lower if it explodes


RESPONSE_MODEL = Model("model", "response", "model_step")


@dataclass(frozen=True)
class Method:
    """A learner fitted to one game's sizes.

    Attributes:
        fields: First values of the learner's own part of the state. A mapping among them is a
            namespace. A live learner saves every field that is not marked `Scratch(value)`.
        update: `update(state, memory, t)`, with t counted from 1.
        propose: `propose(state, memory, t)`.
        feedback: What it reads besides the data.
        explores: Whether each agent also tries a point drawn from the exploration distribution.
        plays: The number of joint actions in `played`.
        draws: The number of standard normal numbers in `draws`.
        memory_rows: Rows of `memory`, an array that gains a column with every step.
        models: The regressions among its fields.
        batch: The engine's steps in one update of the action. `t` counts the former.

    >>> import numpy as np
    >>> import opgd
    >>> def update(state, memory, t):
    ...     state.total[0] += state.gradient[0]
    >>> opgd.Method({"total": np.zeros(1)}, update).feedback
    'gradients'
    """

    fields: dict[str, Any]
    update: Function
    propose: Function = play_action
    feedback: Literal["gradients", "gradients and jacobian", "losses"] = "gradients"
    explores: bool = False
    plays: int = 1
    draws: int = 0
    memory_rows: int = 0
    models: tuple[Model, ...] = ()
    batch: int = 1


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """The base class of all learners. An instance holds a method's settings, and no run's state.

    For a compiled learner, subclass it as a frozen dataclass and implement `build`. For one in
    plain Python, subclass `BatchLearner`. A number given for a `PowerLaw` means a constant.

    Attributes:
        goal: The point that it converges to: "nash" or "stable_point".

    >>> from dataclasses import dataclass
    >>> import opgd
    >>> from opgd.learners.contract import descent
    >>> @dataclass(frozen=True, kw_only=True)
    ... class Descent(opgd.Learner):
    ...     goal = "stable_point"
    ...     step_size: opgd.PowerLaw = opgd.PowerLaw(1, offset=10)
    ...
    ...     def build(self, game):
    ...         return opgd.Method({"step_size": self.step_size.packed()}, descent(game))
    >>> opgd.simulate(opgd.games.linear(), Descent(), steps=1000).final.round(2)
    array([[0., 0.]])
    """

    goal: ClassVar[str] = "nash"

    def __post_init__(self) -> None:
        hints = typing.get_type_hints(type(self))
        for name in (field.name for field in dataclasses.fields(self)):
            value, kind = getattr(self, name), hints[name]
            options = typing.get_args(kind) or (kind,)
            if name == "batch" and kind is int:
                require_count(value, f"{type(self).__name__}'s batch")
            if PowerLaw in options:
                if isinstance(value, numbers.Real):
                    require_number(value, f"{type(self).__name__}'s {name}", above=0, or_equal=True)
                    object.__setattr__(self, name, value := PowerLaw.of(float(value)))
                options = tuple(option for option in options if option is not float)
            if all(map(_is_part, options)) and not isinstance(value, options):
                names = " or ".join(
                    option.__name__.replace("NoneType", "None") for option in options
                )
                names = names.replace("PowerLaw", "PowerLaw or a number")
                raise InputError(f"{type(self).__name__}'s {name} must be a {names}, not {value!r}")

    @abstractmethod
    def build(self, game: Game) -> Method:
        """The state and the step for this game."""


def _is_part(kind: Any) -> bool:
    return kind is type(None) or dataclasses.is_dataclass(kind) or isinstance(kind, type(ABC))


def response_shape(game: Game) -> Shape:
    return Shape(game.agents, game.size, game.data_size)


def exploration_sample(game: Game) -> Array:
    """Always the same draws from the exploration distribution, to scale default settings."""
    return game.explore_many(np.random.default_rng(0), max(256, 16 * game.size))


def action_ranges(game: Game) -> Array:
    """Each coordinate's natural length, from which the defaults take their unit.

    It is the width of an interval as spread out as the exploration. An unbounded coordinate that
    is not explored has only its start to go by: its distance from a bound, or from 0, or else 1.
    """
    ranges, parts = game.high - game.low, blocks(game)
    if game.exploration is not None or len(parts) < game.size:
        points = exploration_sample(game) if game.exploration or game.bounded else np.zeros((1, 1))
        spread = np.sqrt(12 * points.var(axis=0))
        ranges = np.where(np.ptp(points, axis=0) > 0, spread, ranges)
    if np.isinf(ranges).any():
        bound = np.where(np.isfinite(game.low), game.low, np.nan_to_num(game.high, posinf=0))
        distance = np.abs(game.first_action(np.random.default_rng(0)) - bound)
        ranges = np.where(np.isinf(ranges), np.where(distance > 0, 2 * distance, 1), ranges)
    for first, end, _ in parts if len(parts) < game.size else ():
        ranges[first:end] = np.sqrt(np.mean(ranges[first:end] ** 2))
    return ranges


@lean
def is_look(t: int) -> bool:
    """Whether to call `note_gradient`. The first steps all count, as one may be calm by chance."""
    return t % LOOK_EVERY == 0 or t < LOOK_EVERY


@lean
def note_gradient(state: Record, point: Array, t: int) -> None:
    """At a look, tally `state.gradient` and the move of `point`, to tell a run that creeps."""
    progress = state.progress
    for k in range(len(point)):
        if t <= FIRST_LOOKS * LOOK_EVERY:
            progress.first_gradient[k] = max(progress.first_gradient[k], abs(state.gradient[k]))
        if t >= LOOK_EVERY:
            record(progress.gradient_tally[k], state.gradient[k], t)
            record(progress.move_tally[k], point[k] - progress.point[k], t)
        progress.point[k] = point[k]


@lean
def gather(state: Record, t: int) -> int:
    """At a batch's end, leave its mean in `gradient` and return the update's number; else 0."""
    is_last = t % state.batch == 0
    for k in range(len(state.x)):
        state.batch_sum[k] += state.gradient[k]
        if not math.isfinite(state.batch_sum[k]):
            state.diverged[0] = True
        if is_last:
            state.gradient[k], state.batch_sum[k] = state.batch_sum[k] / state.batch, 0.0
    return t // state.batch if is_last else 0


def descent(
    game: Game, estimator: Estimator | None = None, batch: int = 1, self_scaling: bool = False
) -> Function:
    """`descend(state, memory, t)`: the projected step (4.2) of size `state.step_size`.

    With an estimator, whose fields are `state.model`, it first adds Jᵀ∇_zℓ to the gradient.
    The other arguments need the fields that `gradient_play` declares.
    """
    agents, edges, size, pull_in = game.agents, game.edges, game.size, game.pull_in
    # Numba drops a branch on None, so what a learner does not use need not compile.
    pull_back = estimator.pull_back if estimator else None
    end_batch = gather if batch > 1 else None
    move = self_scaling_move(game) if self_scaling else None

    @lean
    def descend(state: Record, memory: Array, t: int) -> None:
        point = state.x if move is None else state.iterate
        if pull_back is not None:
            for i in range(agents):
                own = state.gradient[edges[i] : edges[i + 1]]
                pull_back(state.model, memory, i, point, state.data_gradient[i], edges[i], own)
        if is_look(t):
            note_gradient(state, point, t)
        update = t if end_batch is None else end_batch(state, t)
        if end_batch is None or update:
            if move is not None:
                move(state, update)
            else:
                step = value_at(state.step_size, update)
                for k in range(size):
                    state.x[k] -= step * state.gradient[k]
                    if not math.isfinite(state.x[k]):  # here, as the projection would hide it
                        state.diverged[0] = True
                pull_in(state.x, 0.0)

    return descend


def gradient_play(
    game: Game, step_size: Schedule | None, batch: int, estimator: Estimator | None = None
) -> Method:
    """A method whose update is `descent`, for a learner to add to with `dataclasses.replace`.

    It moves on every `batch`-th step, along the mean gradient. Without a step size it takes the
    steps of `self_scaling`.
    """
    descend = descent(game, estimator, batch, self_scaling=step_size is None)
    if step_size is None:
        method = Method(self_scaling_fields(action_ranges(game)), descend, play_iterate)
    else:
        method = Method({"step_size": PowerLaw.of(step_size).packed()}, descend)
    if batch > 1:
        method.fields.update(batch=batch, batch_sum=np.zeros(game.size))
    if estimator:
        method.fields.update(model=estimator.fields)
        method = replace(method, memory_rows=estimator.memory_rows, models=(RESPONSE_MODEL,))
    return replace(method, batch=batch)


def opgd_method(game: Game, step_size: Schedule | None, batch: int, estimator: Estimator) -> Method:
    """Algorithms 1 and 2: learn from the explored points, then descend."""
    method = gradient_play(game, step_size, batch, estimator)
    agents, learn, test, descend = game.agents, estimator.learn, estimator.test, method.update

    @lean
    def update(state: Record, memory: Array, t: int) -> None:
        learn(state.model, memory, state.explored, state.explored_data, t)
        descend(state, memory, t)
        if t % LOOK_EVERY == 0:
            for i in range(agents):
                if not state.engine.resting[i]:
                    observed, explored = state.data[0, i], state.explored_data[i]
                    test(state.model, memory, i, state.played[0], observed, explored, t)

    return replace(method, update=update, explores=True)
