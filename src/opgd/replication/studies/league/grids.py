"""The learners that apply to a game, and the settings among which each is tuned.

The steps are centred with knowledge that no user has: the game's curvature at its equilibrium.
"""

from dataclasses import replace
from typing import Any

import numpy as np

import opgd
from opgd.comparison.compare import Series
from opgd.equilibrium.model import modelled
from opgd.game import Game
from opgd.learners.contract import Learner, action_ranges
from opgd.schedules import PowerLaw

MOST_KERNEL_INPUTS = 10
MOST_BANDIT_INPUTS = 4


def defaults(game: Game) -> dict[str, Learner]:
    """By name. The kernel learners use landmarks, since an exact sum takes ten times as long."""
    found: list[Learner] = [opgd.DFO(), opgd.DerivativeFree(), opgd.SGM(), opgd.RSGM()]
    if game.transition is None:
        landmarks = opgd.Nystrom(64)
        kernel = opgd.KernelOPGD(features=landmarks)
        has_intercept = any(game.mean(i, np.zeros(game.size)).any() for i in range(game.agents))
        found = [
            *[opgd.LinearOPGD()] * (not has_intercept),
            opgd.AffineOPGD(),
            *[kernel] * (game.size <= MOST_KERNEL_INPUTS),
            *[opgd.BanditOPGD(first_order=kernel, loss_features=landmarks)]
            * (game.size + game.data_size <= MOST_BANDIT_INPUTS),
            *(opgd.AGM(), opgd.PerfGD(), opgd.TwoStage(), *found, opgd.RRM()),
        ]
    return {type(learner).__name__: learner for learner in found}


def tuned(game: Game, samples: int, papers_kernel: Learner | None) -> dict[str, Series]:
    """Those that seek the stable point are not tuned towards the Nash equilibrium."""
    least, greatest = _curvature(game)
    width = float(action_ranges(game).min())

    def steps(scales: tuple[float, ...], offsets: tuple[float, ...]) -> list[PowerLaw]:
        """Each starts below the largest stable step."""
        return [
            PowerLaw(_short(scale / least), _short(offset + scale * greatest / least))
            for scale in scales
            for offset in offsets
        ]

    # Far from the equilibrium a game may be much flatter, which long or self-scaling steps suit.
    far = [*steps((30, 300), (10,)), None]
    plain, few = steps((0.7, 1.5, 3), (10, 100, 1000)) + far, steps((1, 3), (100,)) + far
    radii = [_short(share * width) for share in (0.05, 0.15, 0.45)]
    blind = {"step_size": [*steps((0.1, 1), (100, 10_000)), None], "radius": radii}
    grids: dict[str, Any] = {
        **{name: {"step_size": plain} for name in ("LinearOPGD", "AffineOPGD", "SGM")},
        "DFO": blind,
        "DerivativeFree": blind,
        "KernelOPGD": {"step_size": few},
        "BanditOPGD": {"first_order.step_size": few},
        "AGM": {
            "step_size": few,
            "perturbation": [_short(s * width) for s in (0.02, 0.05, 0.15, 0.4)],
        },
        "PerfGD": {
            "step_size": [*steps((1, 3), (1,)), _short(0.1 / greatest), None],
            "batch": [5, 30, 200, 1000],
        },
        "TwoStage": {"base_share": [0.1, 0.25, 0.5, 0.75]},
    }
    learners = defaults(game)
    if "TwoStage" in learners:
        learners["TwoStage"] = replace(learners["TwoStage"], batch=samples)  # type: ignore[call-arg]
    learners |= {} if papers_kernel is None else {"KernelOPGD": papers_kernel}
    return {name: Series(each, grids[name]) for name, each in learners.items() if name in grids}


def _short(value: float) -> float:
    return float(f"{value:.2g}")


def _curvature(game: Game) -> tuple[float, float]:
    """The least and the greatest rate at which the gradient grows around the equilibrium."""
    with modelled(game, 2048) as model:
        slopes = model.rough.around(x := np.asarray(game.equilibrium)).jacobian(x)
    rates = np.linalg.eigvalsh(slopes + slopes.T) / 2
    return float(max(rates[0], rates[-1] / 1000)), float(rates[-1])
