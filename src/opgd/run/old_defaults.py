"""The defaults of the release that wrote format 1, on which its files resume."""

from dataclasses import replace
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.estimators.kernels import Gaussian
from opgd.estimators.linear import stable_step
from opgd.game import Game
from opgd.learners.affine_opgd import AffineOPGD
from opgd.learners.agm import AGM
from opgd.learners.bandit_opgd import BanditOPGD
from opgd.learners.contract import exploration_sample
from opgd.learners.derivative_free import DerivativeFree
from opgd.learners.dfo import DFO
from opgd.learners.kernel_opgd import KernelOPGD
from opgd.learners.linear_opgd import LinearOPGD
from opgd.learners.rsgm import RSGM
from opgd.learners.sgm import SGM
from opgd.schedules import PowerLaw


def as_described(learner: Any) -> Any:
    """With the defaults that were constants, and so stand in a file's description of it."""
    if isinstance(learner, BanditOPGD):
        return replace(learner, first_order=as_described(learner.first_order))
    if isinstance(learner, DerivativeFree):
        return _filled(learner, step_size=PowerLaw(1, 20))
    if isinstance(learner, AGM):
        learner = _filled(learner, perturbation=0.3)
    if isinstance(learner, AffineOPGD | AGM | KernelOPGD | LinearOPGD | RSGM | SGM):
        return _filled(learner, step_size=PowerLaw(4, 20))
    return learner


def as_run(learner: Any, game: Game) -> Any:
    """With those too that were fitted to the game, where today's are fitted otherwise."""
    learner, room = as_described(learner), min(each.inradius for each in game.actions)
    if isinstance(learner, BanditOPGD):
        learner = replace(learner, first_order=as_run(learner.first_order, game))
        return _with_kernel(
            learner, learner.typical_points(game), "loss_kernel loss_step loss_ridge"
        )
    if isinstance(learner, KernelOPGD):
        return _with_kernel(learner, exploration_sample(game), "kernel model_step ridge")
    if isinstance(learner, LinearOPGD) and learner.model_step is None:
        return replace(learner, model_step=stable_step(exploration_sample(game)))
    if isinstance(learner, DerivativeFree):
        return _filled(learner, radius=PowerLaw(room if game.bounded else min(room, 1), 1, 1 / 4))
    if isinstance(learner, DFO):
        d = max(each.freedom for each in game.actions)
        reach, power = (d ** (1 / 3), 2 / 3) if learner.smooth else (d, 3 / 4)
        shrink = 1 if learner.radius else min(1, room / (2 * reach)) ** 2
        step_size = PowerLaw(shrink * d ** (-2 / 3), 1, power)
        return _filled(learner, step_size=step_size, radius=PowerLaw(min(reach, room), 1, 1 / 6))
    return learner


def _with_kernel(learner: Any, points: Array, settings: str) -> Any:
    """`settings` names the kernel, the step and the ridge."""
    names, spread = settings.split(), points.std(axis=0)
    widths = 1.5 * np.sqrt(points.shape[1]) * np.where(spread == 0, 1, spread)
    kernel = getattr(learner, names[0]) or Gaussian([float(f"{width:.2g}") for width in widths])
    a = 100 / (float(f"{kernel.pairs(points, points).max():.3g}") or 1)
    values = kernel, PowerLaw(a, 500, 3 / 4), PowerLaw(1 / a, 500, 1 / 4)
    return _filled(learner, **dict(zip(names, values, strict=True)))


def _filled(learner: Any, **defaults: Any) -> Any:
    unset = {name: value for name, value in defaults.items() if getattr(learner, name) is None}
    return replace(learner, **unset)
