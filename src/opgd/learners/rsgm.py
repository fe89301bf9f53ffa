"""Gradient play that ignores how the data respond."""

from dataclasses import dataclass

from opgd.game import Game
from opgd.learners.contract import Learner, Method, gradient_play
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class RSGM(Learner):
    """The repeated stochastic gradient method of Narang et al.: xᵢ ← P(xᵢ − η ∇ᵢℓᵢ).

    It finds the performatively stable point, not the Nash equilibrium. On a Markov chain it is
    the baseline SGD-GD of Liu, Li and Wai.

    Args:
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.RSGM(), steps=10_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0., 0.])
    """

    goal = "stable_point"
    step_size: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        return gradient_play(game, self.step_size, self.batch)
