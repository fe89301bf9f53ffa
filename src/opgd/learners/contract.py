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
"""

import dataclasses
import math
import numbers
import typing
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from opgd.arrays import Array, Function, Record, require_count, require_number
from opgd.compiler.primitives import inlined, lean
from opgd.errors import InputError
from opgd.estimators.regression import Estimator, Shape
from opgd.game import Game
from opgd.schedules import PowerLaw, Schedule, value_at

#: Gives the rate 1/t on games that are at least ¼-strongly monotone.
DEFAULT_STEP = PowerLaw(4, offset=20)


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
    """A method's settings. Subclass it as a frozen dataclass and implement `build`.

    `goal` names the point that it converges to: `"nash"` or `"stable_point"`. A number given for a
    `PowerLaw` becomes the constant schedule.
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
    rng = np.random.default_rng(0)
    return np.array([game.explore(rng) for _ in range(max(256, 16 * game.size))])


def descent_fields(game: Game, step_size: Schedule, batch: int) -> dict[str, Any]:
    """What `descent` keeps in the state."""
    fields = {"step_size": PowerLaw.of(step_size).packed()}
    return fields | ({"batch": batch, "batch_sum": np.zeros(game.size)} if batch > 1 else {})


@lean
def _gather(state: Record, t: int) -> int:
    """At a batch's end, leave its mean in `gradient` and return the update's number; else 0."""
    is_last = t % state.batch == 0
    for k in range(len(state.x)):
        state.batch_sum[k] += state.gradient[k]
        if not math.isfinite(state.batch_sum[k]):
            state.diverged[0] = True
        if is_last:
            state.gradient[k], state.batch_sum[k] = state.batch_sum[k] / state.batch, 0.0
    return t // state.batch if is_last else 0


def descent(game: Game, estimator: Estimator | None = None, batch: int = 1) -> Function:
    """`descend(state, memory, t)`: the projected step (4.2) of size `state.step_size`.

    With an estimator, whose fields are `state.model`, it first adds Jᵀ∇_zℓ to the gradient.
    With a batch, it moves only on every `batch`-th call, along the mean gradient.
    """
    agents, edges, size, pull_in = game.agents, game.edges, game.size, game.pull_in
    pull_back = estimator.pull_back if estimator else None
    gather = _gather if batch > 1 else None

    @inlined
    def descend(state: Record, memory: Array, t: int) -> None:
        if pull_back is not None:
            for i in range(agents):
                own = state.gradient[edges[i] : edges[i + 1]]
                pull_back(state.model, memory, i, state.x, state.data_gradient[i], edges[i], own)
        update = t
        if gather is not None:
            update = gather(state, t)
            if not update:
                return
        step = value_at(state.step_size, update)
        for k in range(size):
            state.x[k] -= step * state.gradient[k]
            if not math.isfinite(state.x[k]):  # checked here, as the projection would hide it
                state.diverged[0] = True
        pull_in(state.x, 0.0)

    return descend


def opgd_method(game: Game, step_size: Schedule, batch: int, estimator: Estimator) -> Method:
    """Algorithms 1 and 2: learn from the explored points, then descend."""
    learn, descend = estimator.learn, descent(game, estimator, batch)

    @inlined
    def update(state: Record, memory: Array, t: int) -> None:
        learn(state.model, memory, state.explored, state.explored_data, t)
        descend(state, memory, t)

    fields = descent_fields(game, step_size, batch) | {"model": estimator.fields}
    rows = estimator.memory_rows
    return Method(
        fields, update, explores=True, memory_rows=rows, models=(RESPONSE_MODEL,), batch=batch
    )
