"""Say what is wrong with a run, in terms of the setting to change."""

import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Record
from opgd.errors import ConvergenceWarning, DivergenceError
from opgd.learners.self_scaling import blocks
from opgd.run.engine import Engine
from opgd.run.state import Trouble
from opgd.tally import lasting, late

WARM_UP = 300  # steps in which large moves are normal
WORST_MISFIT = 10  # times the error of predicting zero
WIDEST_MOVE = 0.15  # of a coordinate's range, on average between the engine's recent looks
LEAST_EVIDENCE = 2000  # steps, which give some eighty late looks
LEAST_UPDATES = 100  # before which a sound run may still be on its way
STANDARD_ERRORS = 5  # wide, since a live run is judged again and again
KEPT_SHARE = 0.8  # of a mean, from one window to the next, if it hardly falls
LEAST_GRADIENT = 0.06  # of the first ones, below which a run has come far enough
WAVERING = 1.4  # times the noise's deviation, over the fourth root of the number of looks
WORST_MISS = 0.1  # of the response's spread over the explored points


def divergence(engine: Engine, states: Any, t: int, run: str) -> DivergenceError:
    """The error for a state whose `diverged` is set, naming the first thing that broke."""
    state = copy.deepcopy(fields.views(states))
    suspects = {
        "the game's data is not finite": (state.explored, state.explored_data, state.data),
        "the loss is not finite": (state.explored_losses, state.losses),
    }
    if engine.method.feedback != "losses":
        with np.errstate(all="ignore"):
            engine.differentiate(state, engine.game.extra)
        suspects["the loss's gradient is not finite"] = (state.gradient, state.data_gradient)
        suspects["the response's derivative is not finite"] = (state.jacobian,)
    causes = [
        f"{message} near x = {state.played[0]}"
        + f" or the explored {state.explored.tolist()}" * engine.method.explores
        for message, arrays in suspects.items()
        if not all(np.isfinite(array).all() for array in arrays)
    ]
    causes += _explosions(engine, state)
    if np.abs(state.played).max() > 1e30:
        causes.insert(0, "the actions grew without bound: lower step_size, or raise its offset")
    causes.append("a step overflowed: lower step_size, or rescale the loss")
    return DivergenceError(f"{engine.name} diverged to NaN at step {t:,} of {run}: {causes[0]}")


def doubt(engine: Engine, state: Record, t: int, run: str) -> ConvergenceWarning | None:
    """A warning if the run is finite but useless at step t."""
    for trouble, cause in _troubles(engine, state, t):
        return _warning(engine, trouble, cause, t, run)
    return None


def fresh_doubt(engine: Engine, state: Record, t: int, run: str) -> ConvergenceWarning | None:
    """`doubt` for a run that goes on: it repeats itself only when the run is twice as long."""
    for trouble, cause in _troubles(engine, state, t):
        if t >= 2 * state.engine.warned_at[trouble]:
            state.engine.warned_at[trouble] = t
            return _warning(engine, trouble, cause, t, run)
    return None


def _warning(engine: Engine, trouble: Trouble, cause: str, t: int, run: str) -> ConvergenceWarning:
    where = f"at step {t // engine.method.batch:,} of {run}"
    return ConvergenceWarning(f"{engine.name} is {trouble.name.lower()} {where}: {cause}")


def _troubles(engine: Engine, state: Record, t: int) -> Iterator[tuple[Trouble, str]]:
    """The gravest first. These run after every seed, and lists are faster than small arrays."""
    causes, updates = _explosions(engine, state), t // engine.method.batch
    if updates >= WARM_UP and (state.engine.motion > WIDEST_MOVE * engine.ranges).any():
        causes.append("the actions still jump about: lower step_size, or run for longer")
    if causes:
        yield Trouble.UNSTABLE, causes[0]
    elif t >= LEAST_EVIDENCE:
        yield from _misses(engine, state)
        if updates >= LEAST_UPDATES:
            yield from _standstills(engine, state)


def _misses(engine: Engine, state: Record) -> Iterator[tuple[Trouble, str]]:
    """A model that keeps missing the data where the agents play, by enough to matter."""
    for field, estimated, _ in engine.method.models:
        model = getattr(state, field)
        # Steps that fall more slowly than 1/t, as a kernel's do, leave larger passing errors.
        allowance = 2 if model.step[2] < 1 else 1
        for i, columns in enumerate(model.miss_tally.tolist()):
            for r, column in enumerate(columns):
                if not (miss := lasting(column, STANDARD_ERRORS, KEPT_SHARE)):
                    continue
                _, level, variance = late(model.target_tally[i, r].tolist())
                count, _, noise = late(column)
                spread = math.sqrt(max(variance - noise, (level / 100) ** 2))  # even if it is flat
                wavering = WAVERING * math.sqrt(noise) / count**0.25  # of a sound model
                if abs(miss) > allowance * max(WORST_MISS * spread, wavering):
                    yield (
                        Trouble.MISLED,
                        f"the data reject its model of the {estimated}, which misses what agent "
                        f"{i} observes near the action by {_rough(abs(miss))}: use a richer model, "
                        "or explore closer to the action",
                    )


def _standstills(engine: Engine, state: Record) -> Iterator[tuple[Trouble, str]]:
    """A gradient that does not fall although the action is free to follow it, or none at all."""
    progress, game = state.progress, engine.game
    columns = progress.gradient_tally.tolist()
    for k, column in enumerate(columns):
        slope = lasting(column, STANDARD_ERRORS - 1, KEPT_SHARE)
        if slope and 0 < LEAST_GRADIENT * progress.first_gradient[k] < abs(slope):
            # The looks can miss a rare large gradient, but the moves between them cannot.
            count, move, variance = late(progress.move_tally[k].tolist())
            follows = -move * math.copysign(1, slope) >= 3 * math.sqrt(variance / count)
            if follows and _is_free(engine, state, k):
                yield (
                    Trouble.CREEPING if move else Trouble.STALLED,
                    f"the gradient in coordinate {k} is still {_rough(slope)} and hardly falls: "
                    "raise step_size, leave it at its default, or run for longer",
                )
    if engine.learner.goal != "nash":  # every point of a flat region is stable
        return
    for i, own in enumerate(game.slices):
        if late(columns[own.start])[1] or any(any(late(each)[1:]) for each in columns[own]):
            continue
        # A noise-free run can end on a zero gradient too, but it does not start on one.
        is_blind = not progress.first_gradient[own].any() or not state.data[0, i].any()
        if is_blind and (game.low[own] < game.high[own]).any():
            yield Trouble.STALLED, f"agent {i}'s loss is flat around its action: start elsewhere"


def _is_free(engine: Engine, state: Record, k: int) -> bool:
    """Whether the action set lets much of a short step down the late gradient through."""
    game, x = engine.game, state.x.copy()
    first, end, has_fixed_sum = next(block for block in blocks(game) if k < block[1])
    step = np.array([-late(each)[1] for each in state.progress.gradient_tally[first:end].tolist()])
    step -= step.mean() if has_fixed_sum else 0
    reach = 0.1 * engine.lengths[k]
    if not reach or not step.any():
        return False
    x[first:end] += reach * step / np.linalg.norm(step)
    game.pull_in(x, state.progress.margin)
    return float((x - state.x)[first:end] @ step) > 0.3 * reach * float(np.linalg.norm(step))


def _explosions(engine: Engine, state: Record) -> list[str]:
    causes = []
    for field, estimated, setting in engine.method.models:
        misfit, size = getattr(state, field).fit
        if not misfit <= WORST_MISFIT * size:
            causes.append(
                f"the estimate of the {estimated} exploded: lower {setting}, or raise its offset"
            )
    return causes


def _rough(value: float) -> str:
    """To two digits, but as 150 and not as 1.5e+02."""
    return f"{float(f'{value:.2g}'):,g}"
