"""Say what is wrong with a run, in terms of the setting to change."""

import copy
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Record
from opgd.errors import ConvergenceWarning, DivergenceError
from opgd.run.engine import Engine

WARM_UP = 300  # steps in which large moves are normal
WORST_MISFIT = 10  # times the error of predicting zero
WIDEST_MOVE = 0.15  # of a coordinate's range, on average between the engine's recent looks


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
    causes = _explosions(engine, state)
    if t >= WARM_UP and (state.engine.motion > WIDEST_MOVE * engine.ranges).any():
        causes.append("the actions still jump about: lower step_size, or run for longer")
    if not causes:
        return None
    return ConvergenceWarning(f"{engine.name} is unstable at step {t:,} of {run}: {causes[0]}")


def _explosions(engine: Engine, state: Record) -> list[str]:
    causes = []
    for field, estimated, setting in engine.method.models:
        misfit, size = getattr(state, field).fit
        if not misfit <= WORST_MISFIT * size:
            causes.append(
                f"the estimate of the {estimated} exploded: lower {setting}, or raise its offset"
            )
    return causes
