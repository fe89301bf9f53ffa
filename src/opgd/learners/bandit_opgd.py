"""OPGD that sees only data and loss values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.estimators.kernel_regression import Features, kernel_regression
from opgd.estimators.kernels import Kernel
from opgd.estimators.regression import Shape
from opgd.fields import Scratch
from opgd.game import Game
from opgd.learners.contract import Learner, Method, Model, exploration_sample
from opgd.learners.kernel_opgd import KernelOPGD
from opgd.schedules import Schedule
from opgd.tally import LOOK_EVERY


@dataclass(frozen=True, kw_only=True)
class BanditOPGD(Learner):
    """Section 3.3 of Zhu, Fang and Yang: the loss is learnt too, by the update (3.7).

    The gradient of the learnt loss stands in for ∇ℓ in any OPGD learner, as in (3.8).

    Args:
        first_order: The learner that receives those gradients; it sets η and the response model.
        loss_kernel: The loss's kernel R, on the points (x, z). By default as `KernelOPGD`'s, scaled
            to a sample of the game, which a live system cannot provide.
        loss_features: As `KernelOPGD`'s `features`.
        loss_step: The loss model's step s. By default it is scaled to the kernel's size.
        loss_ridge: The loss model's shrinkage ι. By default there is none.
        batch: If above 1, it replaces the batch of `first_order`.

    >>> import opgd
    >>> learner = opgd.BanditOPGD(first_order=opgd.LinearOPGD(), loss_features=opgd.Nystrom(64))
    >>> opgd.simulate(opgd.games.linear(), learner, steps=5000, seeds=8).final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    first_order: Learner = KernelOPGD()  # noqa: RUF009 (it is frozen)
    loss_kernel: Kernel | None = None
    loss_features: Features = None
    loss_step: Schedule | None = None
    loss_ridge: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        batched: dict[str, Any] = {"batch": self.batch} if self.batch > 1 else {}
        inner = replace(self.first_order, **batched).build(game)
        if not inner.explores or inner.feedback != "gradients":
            raise InputError("first_order must be LinearOPGD, AffineOPGD or KernelOPGD")
        agents, size, data_size, edges = game.agents, game.size, game.data_size, game.edges
        shape = Shape(agents, size + data_size, 1)
        settings = self.loss_kernel, self.loss_features, self.loss_step, self.loss_ridge
        # All the data count as one coordinate, or long data would drown the actions.
        shares = np.repeat([1, 1 / data_size], [size, data_size])
        estimator = kernel_regression(
            shape, self.typical_points(game), *settings, inner.memory_rows, shares
        )
        learn, pull_back, test = estimator.learn, estimator.pull_back, estimator.test
        first_order_update = inner.update
        one = np.ones(1)

        @lean
        def join(point: Array, x: Array, z: Array) -> None:
            for k in range(size + data_size):
                point[k] = x[k] if k < size else z[k - size]

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            points, slopes = state.points, state.slopes
            for i in range(agents):
                join(points[i], state.explored[i], state.explored_data[i])
                state.loss_targets[i, 0] = state.explored_losses[i]
            learn(state.loss_model, memory, points, state.loss_targets, t)
            for i in range(agents):
                point, model = points[i], state.loss_model
                join(point, state.played[0], state.data[0, i])
                slopes[:] = 0.0
                if not state.engine.resting[i]:
                    pull_back(model, memory, i, point, one, edges[i], slopes[edges[i] :])
                    if t % LOOK_EVERY == 0:
                        test(model, memory, i, point, state.losses[0, i:], state.loss_targets[i], t)
                for k in range(edges[i], edges[i + 1]):
                    state.gradient[k] = slopes[k]
                for r in range(data_size):
                    state.data_gradient[i, r] = slopes[size + r]
            first_order_update(state, memory, t)

        fields = inner.fields | {
            "loss_model": estimator.fields,
            "points": Scratch(np.zeros((agents, shape.inputs))),
            "loss_targets": Scratch(np.zeros((agents, 1))),
            "slopes": Scratch(np.zeros(shape.inputs)),
        }
        rows = inner.memory_rows + estimator.memory_rows
        models = (*inner.models, Model("loss_model", "loss", "loss_step"))
        return replace(
            inner, fields=fields, update=update, feedback="losses", memory_rows=rows, models=models
        )

    def typical_points(self, game: Game) -> Array:
        """Typical points (x, z). A live system has no data yet."""
        actions = exploration_sample(game)
        data = np.zeros((len(actions), game.data_size))
        if game.simulated:
            rng = np.random.default_rng(0)
            for row, x in enumerate(actions):
                z = game.draw(row % game.agents, x, rng)
                data[row, : len(z)] = z
        elif self.loss_kernel is None:
            raise InputError(
                "the size of a live system's data is unknown, so BanditOPGD needs a loss_kernel, "
                "such as a Gaussian with a bandwidth for each coordinate of (x, z)"
            )
        return np.hstack([actions, data])
