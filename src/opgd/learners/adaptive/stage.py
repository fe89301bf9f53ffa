"""The samples of one stage, kept as sums at its points, so that memory does not grow with them."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import DivergenceError
from opgd.game.view import GameView

OVERHANG = 1.3  # the multiple of the latest window within which earlier points are used
#: Both are plain namespaces, which a live learner can save.
Stage = SimpleNamespace
Anchor = SimpleNamespace


def new_stage(game: GameView, middle: Array, half: Array, points: Array, samples: int) -> Stage:
    """Its window is `middle` ± `half`. `left` counts the samples that are still to be asked for.

    `is_affine` says that its points were chosen for an affine fit.
    """
    stage = Stage(middle=middle, half=half, points=points, left=samples, is_affine=False)
    clear(game, stage)
    return stage


def clear(game: GameView, stage: Stage) -> None:
    shape = len(stage.points), columns(game, game.agents - 1).excess.stop
    stage.counts, stage.sums, stage.squares = np.zeros(shape[0]), np.zeros(shape), np.zeros(shape)
    stage.offset = None  # the sums are taken around it, which keeps their digits
    stage.anchors = [None] * game.agents


def columns(game: GameView, i: int) -> SimpleNamespace:
    """Where agent i's outputs stand: its `data`, its observed `loss`, and the `excess`, which is
    its loss and own gradient at its anchor.
    """
    loss = game.agents * game.data_size + i
    first = game.agents * (game.data_size + 1) + i + game.slices[i].start
    return SimpleNamespace(
        data=slice(i * game.data_size, (i + 1) * game.data_size),
        loss=slice(loss, loss + 1),
        excess=slice(first, first + 1 + game.actions[i].size),
    )


def loss_and_gradient(game: GameView, i: int, at: Anchor, data: Array, shifts: Any = None) -> Array:
    """By row of `data`: the loss at `at.x`, then its own gradient with the data's slopes."""
    by_action, by_data = game.gradients(i, at.x, data, shifts)
    return np.column_stack([game.loss(i, at.x, data, shifts), by_action + by_data @ at.slopes.T])


def add(game: GameView, stage: Stage, places: Any, data: Array) -> None:
    """`places` are the indexes of the points at which the rows of `data` were observed."""
    outputs, actions = np.zeros((len(data), stage.sums.shape[1])), stage.points[places]
    outputs[:, : data[0].size] = data.reshape(len(data), -1)
    for i, at in enumerate(stage.anchors):
        own = columns(game, i)
        outputs[:, own.loss.start] = game.loss(i, actions, data[:, i])
        if at is not None:
            # The sample as it would have been at the anchor, less what the mean accounts for.
            shifted = data[:, i] + at.shifts[places]
            outputs[:, own.excess] = loss_and_gradient(game, i, at, shifted)
            outputs[:, own.excess] -= (shifted - at.mean) @ at.pull
    if not np.isfinite(outputs).all():
        x = actions[np.isfinite(outputs).all(axis=1).argmin()]
        raise DivergenceError(f"a loss or its gradient is not finite on the data from x = {x}")
    if stage.offset is None:
        stage.offset = outputs.mean(axis=0)
    outputs -= stage.offset
    cells = (places[:, None] * outputs.shape[1] + np.arange(outputs.shape[1])).ravel()
    for total, values in ((stage.sums, outputs), (stage.squares, np.square(outputs))):
        total += np.bincount(cells, values.ravel(), total.size).reshape(total.shape)
    stage.counts += np.bincount(places, minlength=len(stage.counts))


def usable(stage: Stage, latest: Stage) -> Any:
    """Which of a stage's points have data, and lie near enough to the latest window."""
    if stage is latest:
        return stage.counts > 0
    is_near = abs(stage.points - latest.middle) <= OVERHANG * latest.half
    return (stage.counts > 0) & is_near.all(axis=1)
