"""Play from loss values alone."""

from dataclasses import dataclass

from opgd.game import Game
from opgd.learners.contract import Learner, Method
from opgd.learners.dfo import DFO
from opgd.schedules import PowerLaw, Schedule


@dataclass(frozen=True, kw_only=True)
class DerivativeFree(Learner):
    """Derivative-free play of Narang et al.: xᵢ ← P(xᵢ − η (dᵢ/δ) ℓᵢ(x + δv, zᵢ) vᵢ).

    Each vᵢ is uniform on the unit sphere, and P keeps x + δv feasible. It is `DFO` with epochs of
    one sample, which Liu, Li and Wai call DFO-GD.

    Args:
        step_size: η.
        radius: δ. By default it falls as t^(−¼) from the largest that fits.
        batch: The directions that one update averages. A step is still one sample.
    """

    step_size: Schedule = PowerLaw(1, offset=20)  # noqa: RUF009 (it is frozen)
    radius: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        room = min(each.inradius for each in game.actions)
        radius = self.radius or PowerLaw(room if game.bounded else min(room, 1), 1, 1 / 4)
        return DFO(
            forgetting=0, mixing=0, step_size=self.step_size, radius=radius, batch=self.batch
        ).build(game)
