"""Tell, within a microsecond, whether functions still see the values that were compiled in."""

import types
from collections.abc import Iterable
from typing import Any

import numpy as np

from opgd.compiler.freeze import LIBRARIES, NotCompilableError, enclosed_values, nested_code

MOST_BYTES = 4096  # of an array, which is compared whole


class Watch:
    """Raises `NotCompilableError` if a function refers to a value that could change unseen."""

    def __init__(self, functions: Iterable[Any]) -> None:
        self._globals: list[tuple[dict[str, Any], str, Any]] = []
        self._attributes: list[tuple[Any, str, Any]] = []
        self._arrays: list[tuple[Any, bytes]] = []
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._seen: set[int] = set()
        self._add(tuple(functions))

    def is_unchanged(self) -> bool:
        # Plain loops, since a generator takes longer to start than they take to end.
        for scope, name, value in self._globals:
            if scope.get(name) is not value:
                return False
        for owner, name, value in self._attributes:
            if getattr(owner, name) is not value:
                return False
        for array, content in self._arrays:
            if array.tobytes() != content:
                return False
        for items, before in self._lists:  # noqa: SIM110
            if items != before:
                return False
        return True

    def _add(self, value: Any) -> None:
        if id(value) in self._seen or _is_fixed(value):
            return
        self._seen.add(id(value))
        if type(value) is np.ndarray and value.nbytes <= MOST_BYTES:
            self._arrays.append((value, value.tobytes()))
        elif type(value) is list and all(map(_is_fixed, value)):
            self._lists.append((value, value.copy()))
        elif isinstance(value, tuple):
            for item in value:
                self._add(item)
        elif isinstance(value, types.FunctionType):
            self._add_function(value)
        else:
            raise NotCompilableError(f"it refers to a {type(value).__name__}, which may change")

    def _add_function(self, function: types.FunctionType) -> None:
        scope = function.__globals__
        names = {name for part in nested_code(function.__code__) for name in part.co_names}
        for name in names & scope.keys():
            self._globals.append((scope, name, scope[name]))
            self._add(scope[name])
        enclosed_values(function)  # refuses an unset one
        cells = [(cell, "cell_contents") for cell in function.__closure__ or ()]
        for owner, name in (*cells, (function, "__defaults__"), (function, "__code__")):
            self._attributes.append((owner, name, getattr(owner, name)))
            self._add(getattr(owner, name))


def _is_fixed(value: Any) -> bool:
    if isinstance(value, int | float | str | np.number | np.ufunc | types.CodeType | None):
        return True
    if isinstance(value, types.ModuleType):
        return value.__name__.split(".")[0] in LIBRARIES
    home = str(getattr(value, "__module__", "")).split(".")[0]
    return home in LIBRARIES - {"numba"} and callable(value)
