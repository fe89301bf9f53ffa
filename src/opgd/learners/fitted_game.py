"""What the learners that solve a fitted game share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from opgd.arrays import Array
from opgd.errors import DivergenceError, InputError
from opgd.game.view import GameView

ITERATIONS = 12
PAIRS = 48  # of observations, between which a loss's shape is tested
#: For joint actions in rows, every agent's gradient in its own action.
Field = Callable[[Array], Array]


def require_independent(game: GameView) -> None:
    if game.is_chain:
        raise InputError("it needs independent samples. On a Markov chain use DFO")


def is_affine(game: GameView, i: int, actions: Array, data: Array) -> bool:
    """Whether agent i's loss is affine in its data, so that their mean stands for them all.

    It is tried halfway between observations, of which the extreme ones are among the first.
    """
    rows = np.linspace(0, len(data) - 1, min(PAIRS, len(data))).astype(int)
    columns = data.T.copy()  # NumPy is slow along the first axis of a narrow table
    first = data[np.concatenate([columns.argmin(axis=1), columns.argmax(axis=1), rows])]
    second, x = first[::-1], actions[np.resize(rows, len(first))]
    try:
        values = game.loss(i, np.tile(x, (3, 1)), np.vstack([first, second, (first + second) / 2]))
    except (ArithmeticError, ValueError, LookupError):  # it is defined only on real observations
        return False
    ends, others, middles = values.reshape(3, -1)
    return bool(
        (
            abs(ends + others - 2 * middles)
            <= game.rounding * (abs(ends) + abs(others) + abs(values).mean())
        ).all()
    )


class Solution(NamedTuple):
    """`slopes` is the field's Jacobian at about x. `response` is how x moves with the field."""

    x: Array
    field: Array
    slopes: Array
    response: Array


def solve(
    game: GameView,
    field: Field,
    x: Array,
    low: Array,
    high: Array,
    unit: Array,
    nudge: Array | float = 0.0,
    precision: float = 1e-7,
) -> Solution:
    """An equilibrium of the field between `low` and `high`, by Newton's method from x.

    Each agent's steps are damped until they lead downhill, so none ends on a peak of its own loss.

    Args:
        unit: The coordinates' scales.
        nudge: The least steps of the differences that give the Jacobian.
        precision: It ends after a step of this many units.
    """
    nudge, identity = np.clip(nudge, 1e-4 * unit, unit / 4), np.eye(game.size)
    longest, before = 1.0, np.zeros(game.size)
    walls = np.array([low, high])
    limits = np.where([low > game.low, high < game.high], walls, [[-np.inf], [np.inf]])
    for _, part in game.curved:
        walls[:, part] = [[-np.inf], [np.inf]]  # its set's own projection is the only exact one

    def project(steps: Array) -> Array:
        return (game.project(np.clip(x + steps * unit, walls[0], walls[1])) - x) / unit

    for _ in range(2 * ITERATIONS):
        nudges = np.where(x + nudge <= game.high, nudge, -nudge) * (game.high > game.low)
        values = field(x + np.vstack([0 * x, np.diag(nudges)]))
        if not np.isfinite(values).all():
            raise DivergenceError(f"the fitted game's gradient is not finite near x = {x}")
        slopes = (values[1:] - values[0]).T / np.where(nudges, nudges, 1.0)
        matrix, push, weights = slopes * np.outer(unit, unit), values[0] * unit, unit.copy()
        damping = np.full(game.size, 1e-9)
        for own in game.slices:
            scale = max(np.abs(matrix[own]).max(), 1e-3 * np.abs(push[own]).max()) or 1.0
            matrix[own], push[own], weights[own] = (
                matrix[own] / scale,
                push[own] / scale,
                unit[own] / scale,
            )
            block = matrix[own, own]
            least = block[0, 0] if len(block) == 1 else np.linalg.eigvalsh(block + block.T)[0] / 2
            damping[own] += 2 * max(-least, 0)
        damping += 0.1 * np.abs(project(-push)).max() ** 2
        step, response = _affine_step(matrix + identity * damping, push, project)
        step /= max(np.abs(step).max() / longest, 1)
        for _, part in game.curved:
            room = np.maximum(
                np.where(step > 0, limits[1] - x, x - limits[0])[part] / unit[part], 0
            )
            step[part] *= min((room / np.maximum(abs(step[part]), 1e-12)).min(), 1)
        x = game.project(np.clip(x + step * unit, walls[0], walls[1]))
        # A step that turns back has passed the equilibrium, so the next is shorter.
        has_turned, before = step @ before < -0.5 * before @ before, step
        longest = np.abs(step).max() / 2 if has_turned else 1.2 * longest
        if np.abs(step).max() < precision:
            break
    return Solution(
        x, values[0] + slopes @ (step * unit), slopes, unit[:, None] * response * weights
    )


def _affine_step(matrix: Array, push: Array, project: Field) -> tuple[Array, Array]:
    """The s at which the sets hold back the field `matrix` s + `push`, and ds/d`push`.

    Newton's method finds it once it knows which bounds hold. Where it does not improve, some
    extragradient steps do.
    """
    size, rate = (
        len(push),
        0.7 / max(np.abs(matrix).sum(axis=0).max(), np.abs(matrix).sum(axis=1).max(), 1),
    )
    identity, step = np.eye(size), np.zeros(size)
    probes = 1e-7 * np.vstack([step, identity, -identity])

    def ahead(start: Array, at: Array) -> Array:
        return start - rate * (matrix @ at + push)

    for _ in range(4 * ITERATIONS):
        projected = project(ahead(step, step) + probes)
        kept, miss = (projected[1 : size + 1] - projected[size + 1 :]).T / 2e-7, step - projected[0]
        system = identity - kept + rate * kept @ matrix + 1e-13 * identity
        response: Any = -np.linalg.solve(system, np.column_stack([miss, rate * kept]))
        trial = step + response[:, 0]
        left = np.linalg.norm(trial - project(ahead(trial, trial)))
        if left < 1e-8:
            return project(trial), response[:, 1:]
        if left < np.linalg.norm(miss):
            step = trial
            continue
        for _ in range(ITERATIONS):
            step = project(ahead(step, project(ahead(step, step))))
    return project(step), response[:, 1:]
