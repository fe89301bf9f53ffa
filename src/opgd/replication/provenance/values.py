"""Hash a Python value together with all that it refers to, alike on every machine.

The compiler's fingerprint refuses whatever it cannot turn into machine code. This one takes any
value: it reads an object as pickling would, without writing a pickle, and passes over what stays
opaque.
"""

import contextlib
import functools
import gc
import hashlib
import os
import random
import sqlite3
import sys
import types
import warnings
from collections.abc import Callable, Collection, Iterator
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from opgd.compiler.freeze import nested_code
from opgd.files import sha256
from opgd.replication.locations import is_installed
from opgd.replication.provenance.job import PACKAGES

GENERATORS = (np.random.Generator, np.random.BitGenerator, np.random.RandomState, random.Random)
#: Their versions are in every record, and make nothing stale.
COMMON = {"opgd", *PACKAGES, *sys.stdlib_module_names}
ROUNDED_BITS = 12  # the last bits of a computed number depend on the processor
_distributions = functools.cache(metadata.packages_distributions)


class Hasher:
    """`rename` gives the form of a text that does not depend on where the files lie.

    The numbers and texts at the places in `skipped` are left out, as a time of loading must be.

    Attributes:
        leaves: Each number and text met on the way, by its place.
        packages: The version of each installed package met on the way.
        generators: The random generators met on the way. Their states are not hashed.
    """

    def __init__(self, rename: Callable[[str], str], skipped: Collection[str] = ()) -> None:
        self.rename, self.skipped = rename, skipped
        self.leaves: dict[str, str] = {}
        self._name, self._place = "", list[int]()
        self.packages: dict[str, str] = {}
        self.generators: list[Any] = []
        self._seen: dict[int, tuple[Any, str]] = {}  # holding a value keeps its id unique

    def digest(self, value: Any, name: str = "") -> str:
        """`name` starts the places of the value's leaves."""
        self._name = name or self._name
        if value is None or isinstance(value, str | PurePath | bytes | float | int | complex):
            return self._leaf(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            total = hashlib.sha256(type(value).__name__.encode())
            # A value that cannot be read is opaque, and the game's answers stand in for it.
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                for position, part in enumerate(self._parts(value)):
                    self._place.append(position)
                    try:
                        total.update(f"{self.digest(part)},".encode())
                    finally:
                        self._place.pop()
            self._seen[id(value)] = value, total.hexdigest()
        return self._seen[id(value)][1]

    def _leaf(self, value: Any) -> str:
        if (place := f"{self._name}{self._place}") in self.skipped:
            return "skipped"
        if isinstance(value, bytes):
            text = hashlib.sha256(value).hexdigest()
        elif isinstance(value, float):
            text = f"{value:.12e}"
        else:
            text = repr(self.rename(str(value)) if isinstance(value, str | PurePath) else value)
        self.leaves[place] = text
        return text

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, GENERATORS):
            self.generators.append(value)
        elif isinstance(value, bytearray | memoryview):
            yield bytes(value)
        elif type(value) in (np.ndarray, np.memmap) or isinstance(value, np.generic):
            yield from _array_parts(np.asarray(value))
        elif type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, types.MappingProxyType):
            yield from value.items()
        elif isinstance(value, set | frozenset):
            yield from sorted(Hasher(self.rename).digest(each) for each in value)
        elif isinstance(value, types.FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, types.ModuleType):
            yield value.__name__, self._is_users(value.__name__)
        elif isinstance(value, type):
            yield value.__qualname__
            if self._is_users(value.__module__):
                yield value.__bases__
                yield from (item for item in vars(value).items() if item[0] not in _BOOKKEEPING)
        elif isinstance(value, types.MethodType):
            yield value.__func__, value.__self__
        elif isinstance(value, types.GeneratorType):
            yield value.__qualname__, dict(value.gi_frame.f_locals)  # type: ignore[union-attr]
            yield [each for each in gc.get_referents(value) if isinstance(each, Iterator)]
            yield [value.gi_frame.f_globals.get(name) for name in value.gi_code.co_names]  # type: ignore[union-attr]
        elif isinstance(value, property):
            yield value.fget
        elif isinstance(value, sqlite3.Connection):
            yield from value.iterdump()
        elif hasattr(value, "__wrapped__"):  # by Numba, JAX, functools or staticmethod
            yield value.__wrapped__
            if hasattr(value, "cache_info"):  # it may hold a table that was loaded on first use
                yield [each for each in gc.get_referents(value) if type(each) is not object]
        else:
            yield from self._object_parts(value)

    def _object_parts(self, value: Any) -> Iterator[Any]:
        yield type(value)
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:  # it cannot be pickled
            yield vars(value)
        else:
            yield from (list(each) if isinstance(each, Iterator) else each for each in recipe)

    def _function_parts(self, function: types.FunctionType) -> Iterator[Any]:
        code, is_users = function.__code__, self._is_users(function.__globals__.get("__name__"))
        enclosed = []
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not assigned yet
                enclosed.append(cell.cell_contents)
        yield function.__qualname__
        parts = list(nested_code(code))
        if is_users:
            constants = [c for part in parts for c in part.co_consts if not hasattr(c, "co_code")]
            # Bytecode changes with Python's version, so the source stands for it if there is one.
            if os.path.isfile(code.co_filename):
                yield sha256(code.co_filename), code.co_firstlineno
            else:
                yield [part.co_code for part in parts], constants
            names = sorted({name for part in parts for name in part.co_names})
            if {"environ", "getenv"} & set(names):
                yield {c: os.environ[c] for c in constants if type(c) is str and c in os.environ}
            scope = function.__globals__
            enclosed += [scope[name] for name in names if name in scope]
            # A function may import a module of its own.
            enclosed += [
                sys.modules[name]
                for name in names
                if name in sys.modules and name not in scope and self._is_users(name)
            ]
            yield vars(function), function.__defaults__, function.__kwdefaults__
            for each in enclosed:
                yield from _attributes(each, names, set())
        yield from enclosed

    def _is_users(self, module: str | None) -> bool:
        """Whether to look into its code. A released package is known by its version instead."""
        package = (module or "").partition(".")[0]
        if package in COMMON:
            return False
        file = getattr(sys.modules.get(module or ""), "__file__", None) or ""
        found = _distributions().get(package, ()) if is_installed(Path(file)) else ()
        distributions = [metadata.distribution(name) for name in found]
        self.packages |= {each.name: each.version for each in distributions}
        # One that was installed from a folder or from git can change under the same version.
        return all(each.read_text("direct_url.json") for each in distributions)


_BOOKKEEPING = ("__dict__", "__weakref__", "__firstlineno__", "__static_attributes__", "__doc__")


def _attributes(value: Any, names: list[str], seen: set[str]) -> Iterator[Any]:
    """If it is a module, those of its attributes that a function with these names may read."""
    if isinstance(value, types.ModuleType) and value.__name__ not in seen:
        seen.add(value.__name__)
        if value.__name__.partition(".")[0] not in COMMON:
            for name in names:
                if name in vars(value):
                    yield name, vars(value)[name]
                    yield from _attributes(vars(value)[name], names, seen)


def _array_parts(array: Any) -> Iterator[Any]:
    yield array.dtype.str, array.shape
    if array.dtype.names:
        yield from (array[name] for name in array.dtype.names)
    elif array.dtype.hasobject:
        yield array.tolist()
    else:
        for start in range(0, array.size, 2**20):  # a memory map may be larger than memory
            piece = array.flat[start : start + 2**20]
            if piece.dtype == np.float64:
                piece = (piece.view(np.uint64) + (1 << ROUNDED_BITS - 1)) >> ROUNDED_BITS
            yield piece.tobytes()
