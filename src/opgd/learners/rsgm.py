"""Gradient play that ignores how the data respond."""

from dataclasses import dataclass

from opgd.game import Game
from opgd.learners.contract import DEFAULT_STEP, Learner, Method, descent, descent_fields
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class RSGM(Learner):
    """The repeated stochastic gradient method of Narang et al.: xᵢ ← P(xᵢ − η ∇ᵢℓᵢ).

    It finds the performatively stable point, not the Nash equilibrium. On a Markov chain it is
    the baseline SGD-GD of Liu, Li and Wai.

    Args:
        step_size: η.
        batch: The samples whose gradients one update averages.
    """

    goal = "stable_point"
    step_size: Schedule = DEFAULT_STEP
    batch: int = 1

    def build(self, game: Game) -> Method:
        fields = descent_fields(game, self.step_size, self.batch)
        return Method(fields, descent(game, batch=self.batch), batch=self.batch)
