"""The file that holds a live learner, and the upgrades that open files of earlier formats."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run import archives, old_defaults
from opgd.run.archives import Saved
from opgd.run.engine import Engine

FORMAT = 2


def _from_format_1(saved: Saved) -> Saved:
    """Its fields stood among the other entries, and those named "scratch" were left out.

    It had no batches and kept nothing for a diagnosis.
    """
    arrays = {f"state.{name}": array for name, array in saved.arrays.items()}
    unsaved = ["scratch", "state.batch", "state.baseline", "state.progress.", "_tally"]
    header = saved.header | {"unsaved": unsaved, "seen": {}}
    return Saved(header, arrays | {"memory": saved.arrays.get("memory")})


#: Each turns a file of its format into one of the next.
UPGRADES: dict[int, Callable[[Saved], Saved]] = {1: _from_format_1}


def identity(game: Game, learner: Learner) -> dict[str, Any]:
    """The start of a header."""
    return {"format": FORMAT, "learner": describe(learner), **_sizes(game)}


def write(
    path: Path | str, engine: Engine, states: fields.Packed, memory: Array, progress: dict[str, Any]
) -> None:
    header = identity(engine.game, engine.learner) | progress
    arrays: dict[str, Any] = dict(fields.saved(engine.fields, states, "state."))
    archives.write(path, header, arrays | {"memory": memory})


def read(path: Path | str, game: Game, learner: Learner) -> tuple[Saved, Learner]:
    """A file of any format so far, in today's, and the learner that continues it.

    That is `learner`, unless the run began in format 1. Then the defaults of that time are spelt
    out, as they are in every file that the run writes from then on.
    """
    saved = archives.read(path, "learner", "generator", FORMAT)
    for version in range(saved.header["format"], FORMAT):
        saved = UPGRADES[version](saved)
    then, is_old = saved.header.get("learner"), saved.header["format"] == 1
    if is_old and _matches(old_defaults.as_described(learner), then):
        learner = old_defaults.as_run(learner, game)
        saved.header["learner"] = describe(learner, known=then)
    elif not is_old and not _matches(learner, then):
        with contextlib.suppress(InputError):  # another kind of learner may not suit the game
            if _matches(earlier := old_defaults.as_run(learner, game), then):
                learner = earlier
    return saved, learner


def _matches(learner: Learner, description: Any) -> bool:
    return describe(learner, known=description) == description


@contextlib.contextmanager
def restoring(
    path: Path | str, saved: Saved, engine: Engine, states: fields.Packed
) -> Iterator[None]:
    """Fill `states`, and blame the file if that or the block fails.

    A learner may have gained settings since the file was written. Those must be at their
    defaults, and the fields that came with them start from their first values.
    """
    unsaved = saved.header.get("unsaved", [])
    # A batch of 1 brings no field that a file could lack.
    then, now = saved.header.get("learner"), describe(engine.learner)
    has_gained = _settings(now) - _settings(then) - {"batch"}
    with same_learner(path, saved, engine.game, engine.learner):
        for name, view in fields.saved(engine.fields, states, "state."):
            if name in saved.arrays or not (has_gained or any(part in name for part in unsaved)):
                view[...] = saved.arrays[name].reshape(view.shape)
        yield


@contextlib.contextmanager
def same_learner(path: Path | str, saved: Saved, game: Game, learner: Learner) -> Iterator[None]:
    """Refuse another learner's file, and blame the file if the block fails."""
    then = saved.header.get("learner")
    if not _matches(learner, then):
        raise InputError(f"{path} was saved with the learner {then}, not {describe(learner)}")
    for what, current in _sizes(game).items():
        if (stored := saved.header.get(what)) != current:
            raise InputError(f"{path} was saved with the {what} {stored}, not {current}")
    try:
        yield
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} does not hold this learner's state: {error!r}") from error


def describe(part: Any, known: Any = None) -> Any:
    """The settings of a learner or of one of its parts, as JSON can hold them.

    Given an earlier description as `known`, it omits the defaults that this does not mention.
    """
    if not dataclasses.is_dataclass(part):
        return np.asarray(part).tolist()
    earlier = known if isinstance(known, dict) else {}
    settings = {"kind": type(part).__name__}
    for field in dataclasses.fields(part):
        value = describe(getattr(part, field.name), earlier.get(field.name))
        factory = field.default_factory
        default = field.default if factory is dataclasses.MISSING else factory()
        if not earlier or field.name in earlier or value != describe(default):
            settings[field.name] = value
    return settings


def _settings(description: Any) -> set[str]:
    """The names in a description, at any depth."""
    if not isinstance(description, dict):
        return set()
    return set(description).union(*map(_settings, description.values()))


def _sizes(game: Game) -> dict[str, Any]:
    sets = [[type(each).__name__, each.geometry.tolist()] for each in game.actions]
    return {"action sets": sets, "data sizes": game.data_sizes.tolist()}
