"""Grids of settings, such as `{"step_size.scale": [1, 2, 4]}`, and the points in them."""

import dataclasses
import itertools
import math
import typing
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgd.errors import InputError
from opgd.learners.contract import DEFAULT_STEP
from opgd.schedules import PowerLaw

MOST_POINTS = 1000
GAME = "game."  # starts the name of a setting of the game
Grid = Mapping[str, Sequence[Any]]
Point = dict[str, Any]


def points(grid: Grid | None) -> list[Point]:
    """Every combination, the last setting varying fastest.

    >>> points({"batch": [1, 10], "step_size.scale": [2]})
    [{'batch': 1, 'step_size.scale': 2}, {'batch': 10, 'step_size.scale': 2}]
    """
    grid = {} if grid is None else grid
    if not isinstance(grid, Mapping):
        raise InputError(f"a grid maps each setting's name to a list of values, not {grid!r}")
    for name, values in grid.items():
        if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
            raise InputError(f"the grid's {name} needs a list of values, not {values!r}")
    require_size(math.prod(map(len, grid.values())), "the grid")
    lists = [
        values.tolist() if isinstance(values, np.ndarray) else values for values in grid.values()
    ]
    for name, values in zip(grid, lists, strict=True):
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"the grid's {name} has a value twice: {values!r}")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*lists)]


def require_size(count: int, what: str) -> None:
    if count > MOST_POINTS:
        raise InputError(f"{what} has {count:,} settings, over the limit of {MOST_POINTS:,}")


def split(point: Mapping[str, Any]) -> tuple[Point, Point]:
    """The learner's settings, and the game's without their prefix."""
    of_game = {name.removeprefix(GAME): v for name, v in point.items() if name.startswith(GAME)}
    return {name: v for name, v in point.items() if not name.startswith(GAME)}, of_game


def label(point: Mapping[str, Any]) -> str:
    """
    >>> label({"step_size.scale": 0.5, "batch": 10})
    'step_size.scale=0.5, batch=10'
    """
    return ", ".join(
        f"{name}={v:g}" if isinstance(v, float) and float(f"{v:g}") == v else f"{name}={v}"
        for name, v in point.items()
    )


def has_setting(learner: Any, name: str) -> bool:
    """Whether the first part of the dotted name is one of the learner's settings."""
    return name.partition(".")[0] in {field.name for field in dataclasses.fields(learner)}


def with_settings(part: Any, point: Mapping[str, Any]) -> Any:
    """A copy of a learner, or of a part of one, with those settings.

    A schedule that was left to its default becomes 4 / (t + 20) before a part of it is set.

    >>> from opgd import RSGM
    >>> with_settings(RSGM(), {"step_size.scale": 2}).step_size
    PowerLaw(scale=2, offset=20, power=1.0)
    """
    kind, changes, inner = type(part).__name__, {}, {}  # type: ignore[var-annotated]
    for name, value in point.items():
        first, _, rest = name.partition(".")
        if not (dataclasses.is_dataclass(part) and has_setting(part, first)):
            known = (
                [field.name for field in dataclasses.fields(part)]
                if dataclasses.is_dataclass(part)
                else []
            )
            raise InputError(
                f"{kind} has no setting {first!r}; there are {', '.join(known) or 'none'}"
            )
        if rest:
            inner.setdefault(first, {})[rest] = value
        else:
            changes[first] = value
    for name, settings in inner.items():
        current = changes.get(name, getattr(part, name))
        if current is None and PowerLaw not in typing.get_args(
            typing.get_type_hints(type(part))[name]
        ):
            raise InputError(f"give {kind} a {name} before varying a part of it")
        changes[name] = with_settings(DEFAULT_STEP if current is None else current, settings)
    return dataclasses.replace(part, **changes) if changes else part
