"""Play from loss values alone."""

from dataclasses import dataclass, replace

from opgd.game import Game
from opgd.learners.contract import Learner, Method
from opgd.learners.dfo import DFO, widest_radius
from opgd.schedules import PowerLaw, Schedule


@dataclass(frozen=True, kw_only=True)
class DerivativeFree(Learner):
    """Derivative-free play of Narang et al.: xᵢ ← P(xᵢ − η (dᵢ/δ) ℓᵢ(x + δv, zᵢ) vᵢ).

    Each vᵢ is uniform on the unit sphere, and P keeps x + δv feasible. It is `DFO` with epochs of
    one sample, which Liu, Li and Wai call DFO-GD.

    Args:
        step_size: The actions' step η. By default the steps scale themselves, as `DFO`'s do.
        radius: The perturbation's length δ. By default it is `DFO`'s or, with a given η, falls as
            t^(−¼) from the largest that fits.
        batch: The directions that one update averages. A step is still one sample.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.DerivativeFree(), steps=100_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    radius: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        radius = self.radius
        if radius is None and self.step_size is not None:
            radius = PowerLaw(widest_radius(game), 1, 1 / 4)
        settings = DFO(forgetting=0, mixing=0, step_size=self.step_size, radius=radius)
        return replace(settings, batch=self.batch).build(game)
