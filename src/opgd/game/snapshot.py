"""Copy a function with the values that it sees now, so that later changes do not reach it."""

import contextlib
import copy
import functools
import os
import sys
import types
from typing import Any

from opgd.compiler.freeze import nested_code


def snapshot(value: Any, copies: dict[int, Any], names: frozenset[str] = frozenset()) -> Any:
    """`copies` holds what is copied already, by id. Of a module, only the `names` are copied.

    Installed packages, and objects that cannot be copied, stay as they are.
    """
    if isinstance(value, types.ModuleType):
        if not _is_users(value):
            return value
        module = types.ModuleType(value.__name__)
        vars(module).update(vars(value))
        for name in names & vars(value).keys():
            setattr(module, name, snapshot(getattr(value, name), copies, names - {name}))
        return module
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, types.FunctionType):
        return _function(value, copies)
    if isinstance(value, types.MethodType):
        return types.MethodType(snapshot(value.__func__, copies), snapshot(value.__self__, copies))
    if isinstance(value, functools.partial):
        keywords = snapshot(dict(value.keywords), {})
        return functools.partial(*snapshot([value.func, *value.args], {}), **keywords)
    if type(value) in (list, tuple) and any(map(callable, value)):
        return type(value)(snapshot(item, copies) for item in value)
    if type(value) is dict and any(map(callable, value.values())):
        return {key: snapshot(item, copies) for key, item in value.items()}
    with contextlib.suppress(Exception):
        return copy.deepcopy(value, copies)
    return value


def _function(function: types.FunctionType, copies: dict[int, Any]) -> Any:
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    if module is not None and not _is_users(module) and not function.__closure__:
        return function
    names, scope = _names(function.__code__), dict(function.__globals__)
    cells = tuple(types.CellType() for _ in function.__closure__ or ())
    twin = copies[id(function)] = types.FunctionType(function.__code__, scope, closure=cells)
    if module is None or _is_users(module):
        scope.update({name: snapshot(scope[name], copies, names) for name in names & scope.keys()})
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            cell.cell_contents = snapshot(original.cell_contents, copies, names)
    twin.__defaults__ = snapshot(function.__defaults__, copies)
    twin.__kwdefaults__ = snapshot(function.__kwdefaults__, copies)
    vars(twin).update(vars(function))
    return twin


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> frozenset[str]:
    return frozenset(name for part in nested_code(code) for name in part.co_names)


def _is_users(module: types.ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    parts = str(vars(module).get("__file__")).split(os.sep)
    is_installed = package == "opgd" or "site-packages" in parts or "dist-packages" in parts
    return package == "__main__" or not (is_installed or package in sys.stdlib_module_names)
