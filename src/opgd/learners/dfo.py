"""Derivative-free optimisation with Markov data."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array, Record, require_number
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.fields import Scratch
from opgd.game import Game
from opgd.game.sets import jointly
from opgd.learners.contract import Learner, Method, action_ranges, is_look, note_gradient
from opgd.learners.self_scaling import play_iterate, self_scaling_fields, self_scaling_move
from opgd.schedules import PowerLaw, Schedule, value_at

BASELINE_EPOCHS = 4  # over which the mean loss fades
TABULATED = 256  # powers of λ; computing one costs a fifth of a step


@dataclass(frozen=True, kw_only=True)
class DFO(Learner):
    """DFO(λ) of Liu, Li and Wai. One step is one sample of the chain.

    Epoch k draws a unit direction u and lasts τ = max(1, ⌊2 ln(1 + k) / ln(1 / max(ρ, λ))⌋)
    samples. Sample m deploys θ + δu and sets θ ← θ − η λ^(τ−m) (d/δ) ℓ u. Several agents each do
    so in their own coordinates. θ is projected on the action sets shrunk by δ.

    Args:
        forgetting: λ in [0, 1), by which an epoch's earlier samples are discounted.
        mixing: ρ in [0, 1), the rate at which the chain forgets its state.
        smooth: Whether the default radius falls as k^(−⅙), or as k^(−¼) for a loss with kinks.
        step_size: The actions' step η by epoch. By default the steps scale themselves, one at each
            epoch's end, and their average is reported. The recent mean loss is then subtracted from
            ℓ, and it is θ + δu that is projected.
        radius: The perturbation's length δ by epoch. By default it falls from half of each
            coordinate's range or, with a given η, from the largest that fits.
        batch: The epochs, each in its own direction, that one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.DFO(), steps=100_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    forgetting: float = 0.5
    mixing: float = 0.5
    smooth: bool = True
    step_size: Schedule | None = None
    radius: Schedule | None = None
    batch: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in {"forgetting": self.forgetting, "mixing": self.mixing}.items():
            require_number(value, f"DFO's {name}", above=0, or_equal=True)
            if value >= 1:
                raise InputError(f"DFO's {name} must be below 1, not {value!r}")

    def build(self, game: Game) -> Method:
        slowest = max(self.mixing, self.forgetting)
        fields = {
            "forgetting": float(self.forgetting),
            "epoch_scale": -2 / math.log(slowest) if slowest else 0.0,
            "powers": Scratch(float(self.forgetting) ** np.arange(TABULATED)),
            "epoch": 0,  # a batch of them counts as one
            "remaining": 0,
            "batch": self.batch,
            "batch_epochs": 0,  # those of this batch that are over
            "batch_sum": np.zeros(game.size),
            "baseline": np.zeros(game.agents),  # each agent's recent loss
        }
        power = 1 / 6 if self.smooth else 1 / 4
        if self.step_size is None and self.radius is None:
            return _self_scaling(game, fields, PowerLaw(0.5, 1, power), relative=True)
        radius = PowerLaw.of(self.radius or PowerLaw(widest_radius(game), 1, power))
        room = min(each.inradius for each in game.actions)
        if not 0 < radius(1) <= room:
            raise InputError(
                f"the first radius, {radius(1):g}, must be above 0 and fit into every action set "
                f"(at most {room:g})"
            )
        if self.step_size is None:
            return _self_scaling(game, fields, radius, relative=False)
        return _as_published(game, fields, radius, PowerLaw.of(self.step_size))


def widest_radius(game: Game) -> float:
    """The largest that fits into every action set and, if unbounded, into every range."""
    room = min(each.inradius for each in game.actions)
    return room if game.bounded else min(room, float(action_ranges(game).min()) / 2)


@lean
def _begin_epoch(state: Record) -> None:
    state.epoch += 1 if state.batch_epochs == 0 else 0
    length = state.epoch_scale * math.log(1 + state.epoch) if state.epoch_scale else 0.0
    state.remaining = max(1, int(length + 1e-9))  # 2 ln 8 / ln 2 must floor to 6


@lean
def _count_sample(state: Record) -> float:
    """Its weight, λ^(τ−m)."""
    state.remaining -= 1
    state.redraw[0] = state.remaining == 0
    if state.remaining < TABULATED:
        return state.powers[state.remaining]
    return state.forgetting**state.remaining


@lean
def _ends_batch(state: Record) -> bool:
    if state.remaining:
        return False
    state.batch_epochs = state.batch_epochs + 1 if state.batch_epochs + 1 < state.batch else 0
    return state.batch_epochs == 0


def _as_published(
    game: Game, fields: dict[str, Any], radius: PowerLaw, step_size: PowerLaw
) -> Method:
    agents, edges, size, pull_in = game.agents, game.edges, game.size, game.pull_in
    make_direction, batched = jointly(game.actions, "make_direction"), fields["batch"] > 1
    freedom = np.array([float(each.freedom) for each in game.actions])

    @lean
    def propose(state: Record, memory: Array, t: int) -> None:
        if state.redraw[0]:
            _begin_epoch(state)
            state.margin = value_at(state.radius, state.epoch)
            state.gain = value_at(state.step_size, state.epoch) / state.margin
            make_direction(state.draws, 0.0)
            pull_in(state.x, state.margin)
        for k in range(size):
            state.played[0, k] = state.x[k] + state.margin * state.draws[k]

    @lean
    def look(state: Record, t: int) -> None:
        """Only the diagnosis reads this gradient, so it may subtract the last look's loss."""
        for i in range(agents):
            loss = state.baseline[i] if state.engine.resting[i] else state.losses[0, i]
            excess, state.baseline[i] = loss - state.baseline[i] if t > 1 else 0.0, loss
            for k in range(edges[i], edges[i + 1]):
                state.gradient[k] = excess * state.draws[k] / state.margin
        state.progress.margin = state.margin
        note_gradient(state, state.x, t)

    @lean
    def update(state: Record, memory: Array, t: int) -> None:
        if is_look(t):
            look(state, t)
        weight = state.gain * _count_sample(state)
        moved = state.batch_sum if batched else state.x
        for i in range(agents):
            length = weight * freedom[i] * state.losses[0, i]
            if not math.isfinite(length):
                state.diverged[0] = True
            for k in range(edges[i], edges[i + 1]):
                moved[k] -= length * state.draws[k]
        if batched and _ends_batch(state):
            for k in range(size):
                state.x[k] += state.batch_sum[k] / state.batch
                state.batch_sum[k] = 0.0
        pull_in(state.x, state.margin)

    own = {"step_size": step_size.packed(), "radius": radius.packed(), "margin": 0.0, "gain": 0.0}
    return Method(fields | own, update, propose, feedback="losses", draws=size)


def _self_scaling(game: Game, fields: dict[str, Any], radius: PowerLaw, relative: bool) -> Method:
    """`relative` says that the radius is a share of each coordinate's range."""
    agents, edges, size, pull_in = game.agents, game.edges, game.size, game.pull_in
    make_direction, move = jointly(game.actions, "make_direction"), self_scaling_move(game)

    @lean
    def propose(state: Record, memory: Array, t: int) -> None:
        if state.redraw[0]:
            _begin_epoch(state)
            make_direction(state.draws, 0.0)
            reach = value_at(state.radius, state.epoch)
            for k in range(size):
                state.radii[k] = reach * state.ranges[k] if relative else reach
        play_iterate(state, memory, t)
        for k in range(size):
            state.played[0, k] += state.radii[k] * state.draws[k]
        pull_in(state.played[0], 0.0)

    @lean
    def update(state: Record, memory: Array, t: int) -> None:
        weight = _count_sample(state)
        for i in range(agents):
            loss, is_seen = state.losses[0, i], not state.engine.resting[i]
            if not math.isfinite(loss):
                state.diverged[0] = True
            excess = loss - state.baseline[i] if is_seen and state.baseline_count[i] else 0.0
            for k in range(edges[i], edges[i + 1]):
                slope = excess * state.draws[k] / state.radii[k] if state.radii[k] else 0.0
                state.gradient[k] = slope
                state.batch_sum[k] += weight * slope
            # Within an epoch the baseline must not learn of that epoch's direction.
            if is_seen and state.remaining == 0:
                state.baseline_count[i] = min(state.baseline_count[i] + 1, BASELINE_EPOCHS)
                state.baseline[i] += (loss - state.baseline[i]) / state.baseline_count[i]
        if is_look(t):
            note_gradient(state, state.iterate, t)
        if _ends_batch(state):
            for k in range(size):
                state.gradient[k], state.batch_sum[k] = state.batch_sum[k], 0.0
            move(state, state.epoch)

    own = self_scaling_fields(action_ranges(game)) | {
        "radius": radius.packed(),
        "radii": np.zeros(size),
        "baseline_count": np.zeros(agents, np.int64),
    }
    return Method(fields | own, update, propose, feedback="losses", draws=size)
