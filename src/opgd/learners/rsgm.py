"""Gradient play that ignores how the data respond."""

from dataclasses import dataclass

from opgd.game import Game
from opgd.learners.contract import DEFAULT_STEP, Learner, Method, descent
from opgd.schedules import PowerLaw


@dataclass(frozen=True, kw_only=True)
class RSGM(Learner):
    """The repeated stochastic gradient method of Narang et al.: xᵢ ← P(xᵢ − η ∇ᵢℓᵢ).

    It finds the performatively stable point, not the Nash equilibrium. On a Markov chain it is
    the baseline SGD-GD of Liu, Li and Wai.

    Args:
        step_size: η.
    """

    goal = "stable_point"
    step_size: PowerLaw = DEFAULT_STEP

    def build(self, game: Game) -> Method:
        return Method({"step_size": self.step_size.packed()}, descent(game))
