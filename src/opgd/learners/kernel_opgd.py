"""OPGD with a kernel model."""

from dataclasses import dataclass

from opgd.estimators.kernel_regression import Features, kernel_regression
from opgd.estimators.kernels import Kernel
from opgd.game import Game
from opgd.learners.contract import (
    Learner,
    Method,
    exploration_sample,
    opgd_method,
    response_shape,
)
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class KernelOPGD(Learner):
    """Algorithm 2 of Zhu, Fang and Yang, for a smooth response of unknown form.

    fᵢ ← fᵢ − ν ((fᵢ(u) − y) K(u, ·) + λfᵢ), then xᵢ ← P(xᵢ − η (∇ᵢℓᵢ + (∂ᵢfᵢ)ᵀ ∇_zℓᵢ)).

    Args:
        kernel: The response's kernel K. By default a constant plus Gaussians of three widths,
            scaled to each coordinate of the explored points.
        features: `Nystrom(...)` or `Fourier(...)` for a constant cost per step. By default the
            expansion is exact, and step t costs O(t).
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        model_step: The model's step ν. By default it is scaled to the kernel's size.
        ridge: The model's shrinkage λ. By default there is none, as the falling ν already smooths
            the estimate.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> learner = opgd.KernelOPGD(features=opgd.Nystrom(64))
    >>> opgd.simulate(opgd.games.sine(), learner, steps=5000, seeds=8).final.mean(axis=0).round(1)
    array([0.5, 0.5])
    """

    kernel: Kernel | None = None
    features: Features = None
    step_size: Schedule | None = None
    model_step: Schedule | None = None
    ridge: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        settings = self.kernel, self.features, self.model_step, self.ridge
        estimator = kernel_regression(response_shape(game), exploration_sample(game), *settings)
        return opgd_method(game, self.step_size, self.batch, estimator)
