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
from opgd.learners.contract import Learner, Method
from opgd.schedules import PowerLaw, Schedule, value_at

TABULATED = 256  # powers of λ; computing one costs a fifth of a step


@dataclass(frozen=True, kw_only=True)
class DFO(Learner):
    """DFO(λ) of Liu, Li and Wai. One step is one sample of the chain.

    Epoch k draws a unit direction u and lasts τ = max(1, ⌊2 ln(1 + k) / ln(1 / max(ρ, λ))⌋)
    samples. Sample m deploys θ + δu and sets θ ← θ − η λ^(τ−m) (d/δ) ℓ u. Several agents each do
    so in their own coordinates. θ is projected on the action sets shrunk by δ.

    Args:
        forgetting: λ in [0, 1).
        mixing: ρ in [0, 1), the rate at which the chain forgets its state.
        smooth: Picks the default schedules: the smooth ones, or those of Theorem D.1.
        step_size: η by epoch; by default d^(−⅔) (1 + k)^(−⅔), with power ¾ if not smooth.
        radius: δ by epoch; by default d^(⅓) (1 + k)^(−⅙), with d for d^(⅓) if not smooth, and
            scaled down, together with the default η, to fit into small action sets.
        batch: The epochs, each in its own direction, that one update averages.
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
        agents, edges, size, pull_in = game.agents, game.edges, game.size, game.pull_in
        make_direction = jointly(game.actions, "make_direction")
        freedom = np.array([float(each.freedom) for each in game.actions])
        batched = self.batch > 1

        @lean
        def propose(state: Record, memory: Array, t: int) -> None:
            if state.redraw[0]:
                state.epoch += 1 if state.gathered == 0 else 0
                length = state.epoch_scale * math.log(1 + state.epoch) if state.epoch_scale else 0.0
                state.remaining = max(1, int(length + 1e-9))  # 2 ln 8 / ln 2 must floor to 6
                state.margin = value_at(state.radius, state.epoch)
                state.gain = value_at(state.step_size, state.epoch) / state.margin
                make_direction(state.draws, 0.0)
                pull_in(state.x, state.margin)
            for k in range(size):
                state.played[0, k] = state.x[k] + state.margin * state.draws[k]

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            state.remaining -= 1
            if state.remaining < TABULATED:
                weight = state.gain * state.powers[state.remaining]
            else:
                weight = state.gain * state.forgetting**state.remaining
            for i in range(agents):
                length = weight * freedom[i] * state.losses[0, i]
                if not math.isfinite(length):
                    state.diverged[0] = True
                for k in range(edges[i], edges[i + 1]):
                    if batched:
                        state.batch_sum[k] += length * state.draws[k]
                    else:
                        state.x[k] -= length * state.draws[k]
            if batched and state.remaining == 0:
                state.gathered = (state.gathered + 1) % state.batch
                for k in range(size if state.gathered == 0 else 0):
                    state.x[k] -= state.batch_sum[k] / state.batch
                    state.batch_sum[k] = 0.0
            pull_in(state.x, state.margin)
            state.redraw[0] = state.remaining == 0

        slowest = max(self.mixing, self.forgetting)
        fields = self._schedules(game) | {
            "forgetting": float(self.forgetting),
            "epoch_scale": -2 / math.log(slowest) if slowest else 0.0,
            "powers": Scratch(float(self.forgetting) ** np.arange(TABULATED)),
            "epoch": 0,  # a batch of them counts as one
            "batch": self.batch,
            "gathered": 0,  # epochs of this batch that are over
            "batch_sum": np.zeros(size),
            "remaining": 0,
            "margin": 0.0,
            "gain": 0.0,
        }
        return Method(fields, update, propose, feedback="losses", draws=size)

    def _schedules(self, game: Game) -> dict[str, Any]:
        d = max(each.freedom for each in game.actions)
        room = min(each.inradius for each in game.actions)
        reach, power = (d ** (1 / 3), 2 / 3) if self.smooth else (d, 3 / 4)
        radius = PowerLaw.of(self.radius or PowerLaw(min(reach, room), 1, 1 / 6))
        # The iterates' variance goes as η/δ², so a radius cut to fit needs a smaller step.
        shrink = 1 if self.radius else min(1, room / (2 * reach)) ** 2
        step_size = self.step_size or PowerLaw(shrink * d ** (-2 / 3), 1, power)
        if not 0 < radius(1) <= room:
            raise InputError(
                f"the first radius, {radius(1):g}, must be above 0 and fit into every action set "
                f"(at most {room:g})"
            )
        return {"step_size": PowerLaw.of(step_size).packed(), "radius": radius.packed()}
