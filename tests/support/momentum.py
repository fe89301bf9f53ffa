"""A user's learner, as the manual shows it and with the fields that such learners have."""

from dataclasses import dataclass

import numpy as np

import opgd
from opgd.learners.contract import DEFAULT_STEP, descent


@dataclass(frozen=True, kw_only=True)
class Momentum(opgd.Learner):
    step_size: opgd.PowerLaw = DEFAULT_STEP

    def build(self, game):
        descend = descent(game)

        def update(state, memory, t):
            for k in range(len(state.x)):
                state.scratch_gap[k] = state.gradient[k] - state.average[k]
                state.average[k] += 0.1 * state.scratch_gap[k]
                state.gradient[k] = state.average[k]
            descend(state, memory, t)

        zeros = np.zeros(game.size)
        fields = {"step_size": self.step_size.packed(), "average": zeros, "scratch_gap": zeros}
        return opgd.Method(fields, update)
