"""Copy a function together with everything that it refers to, and fingerprint the copy.

Numba bakes globals and closure variables into machine code and never notices when they change.
The fingerprint covers all of them, so equal fingerprints mean equal code. A value of a kind not
listed here is refused rather than guessed at.
"""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import inspect
import sys
import types
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from opgd.arrays import Function
from opgd.compiler.primitives import PRIMITIVES

LIBRARIES = {"numpy", "math", "cmath", "operator", "_operator", "builtins", "numba"}
PROCESS = uuid.uuid4()
UNSEEDED = "it draws from a global random generator instead of `rng`"


class NotCompilableError(Exception):
    """The function needs the interpreter."""


class Constants(types.ModuleType):
    """Stands in for a module, a dict or a plain object. Numba reads it but cannot change it."""


class FrozenList(np.ndarray):
    """A list or tuple of numbers, as the array that compiled code can index."""


@dataclasses.dataclass
class Own:
    """What a function is, apart from the bodies of the functions that it calls."""

    digest: Any = dataclasses.field(default_factory=hashlib.sha256)
    callees: list[Any] = dataclasses.field(default_factory=list)  #: as `wrap` returned them


class Freezer:
    """Copies values; every function met on the way is passed through `wrap`."""

    def __init__(self, wrap: Callable[[Function, Own], Function]) -> None:
        self.wrap = wrap
        self.digest = hashlib.sha256()
        self.own = Own()  # of the function at hand
        self.in_game = False  # whether the value at hand belongs to a game
        self.copies: dict[tuple[Function, bool], tuple[int, Function | None]] = {}
        self.open_dicts: set[int] = set()

    def note(self, *facts: Any) -> None:
        self._add(repr(facts).encode())

    def _add(self, data: bytes) -> None:
        self.digest.update(data)
        self.own.digest.update(data)

    def freeze(self, value: Any, name: str, attributes: tuple[str, ...] = ()) -> Any:
        """`attributes` are the names that the calling code may look up on the value."""
        value = getattr(value, "py_func", value)  # a function that its author already compiled
        self.note(name, type(value).__name__)
        if value is None or isinstance(value, int | float | complex | str | np.number | np.bool_):
            self.note(value.tobytes() if isinstance(value, np.generic) else value)
            return value
        if isinstance(value, slice):
            self.note(value)
            return value
        if type(value) is np.ndarray and not value.dtype.hasobject:
            self.note(value.dtype.descr, value.shape)
            self._add(value.tobytes())
            return value.copy()
        if isinstance(value, tuple | list):
            return self._sequence(value, name)
        if isinstance(value, types.ModuleType):
            return self._module(value, attributes)
        if type(value) is dict and all(isinstance(key, str) for key in value):
            return self._constants(name, value, attributes)
        if _holds_only_data(value, attributes):
            read = {key: getattr(value, key) for key in attributes if hasattr(value, key)}
            return self._constants(name, read, attributes)
        if type(value) is functools.partial:
            return self._function(_spelt_out(value))
        if isinstance(value, type) and issubclass(value, Exception):
            self.note(value.__module__, value.__qualname__)
            # A cache would hold a copy of a script's class. A game's errors are raised by Python.
            if not self.in_game and (value.__module__ == "__main__" or "<" in value.__qualname__):
                self.note(PROCESS, id(value))
            return value
        module = getattr(value, "__module__", None) or ""
        if module.startswith("numpy.random") or module == "random":
            raise NotCompilableError(UNSEEDED)
        exported = getattr(sys.modules.get(module), getattr(value, "__name__", ""), None)
        in_library = module.split(".")[0] in LIBRARIES and exported is value
        if in_library or isinstance(value, np.ufunc) or any(value is p for p in PRIMITIVES):
            self.note(module, value.__name__)
            return value
        if isinstance(value, types.FunctionType):
            return self._function(value)
        raise NotCompilableError(f"`{name}` is a {type(value).__name__}")

    def _sequence(self, value: tuple[Any, ...] | list[Any], name: str) -> Any:
        self.note(len(value), getattr(value, "_fields", None))
        items = [self.freeze(item, name) for item in value]
        if hasattr(value, "_fields"):
            return type(value)(*items)  # type: ignore[return-value]
        # Only a tuple of one type can be indexed at run time, and none can be added to an array.
        if isinstance(value, list) or len(set(map(_kind, items))) > 1:
            with contextlib.suppress(ValueError):  # ragged
                if (array := np.array(items)).dtype.kind in "if":
                    return array.view(FrozenList)
        return tuple(items)

    def _module(self, module: types.ModuleType, attributes: tuple[str, ...]) -> types.ModuleType:
        self.note(module.__name__)
        if module.__name__ in ("random", "numpy.random"):
            raise NotCompilableError(UNSEEDED)
        if module.__name__.split(".")[0] in LIBRARIES:
            return module
        read = {name: vars(module)[name] for name in attributes if name in vars(module)}
        return self._constants(module.__name__, read, attributes)

    def _constants(self, name: str, items: dict[str, Any], attributes: tuple[str, ...]) -> Any:
        if id(items) in self.open_dicts:
            raise NotCompilableError(f"`{name}` contains itself")
        self.open_dicts.add(id(items))
        self.note(len(items))
        copy = Constants(name)
        for key, item in items.items():
            others = tuple(other for other in attributes if other != key)
            vars(copy)[key] = self.freeze(item, key, others)
        self.open_dicts.remove(id(items))
        return copy

    def _function(self, function: types.FunctionType) -> Function:
        caller, self.own = self.own, Own()
        wrapped = self._wrapped(function)
        self.own = caller
        if wrapped not in caller.callees:
            caller.callees.append(wrapped)
        # A caller's code matches its arguments to these names, and fills in the defaults.
        code, defaults = function.__code__, function.__defaults__ or ()
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        numbers = [item if isinstance(item, int | float | None) else "?" for item in defaults]
        self.note(caller.callees.index(wrapped), names, numbers, code.co_flags)
        return wrapped

    def _wrapped(self, function: types.FunctionType) -> Function:
        if (key := (function, self.in_game)) in self.copies:
            order, known = self.copies[key]
            if known is None:
                raise NotCompilableError(f"`{function.__name__}` calls itself")
            self.note(order)
            return known
        order = len(self.copies)
        self.copies[key] = (order, None)
        code = function.__code__
        text, global_names, attributes, random_owners = _read(code, code.co_filename)
        self.note(text, sorted(vars(function)), self.in_game)
        variables = {
            name: function.__globals__[name]
            for name in global_names
            if name in function.__globals__
        }
        enclosed = enclosed_values(function)
        if any((variables | enclosed).get(name) is np for name in random_owners):
            raise NotCompilableError(UNSEEDED)
        if function.__kwdefaults__:
            raise NotCompilableError(f"`{function.__name__}` has keyword-only defaults")
        if _assigns_outside(code):  # Numba would silently forget the value after each call
            raise NotCompilableError(f"`{function.__name__}` keeps state in a nonlocal variable")
        if self.in_game and _catches(code):
            raise NotCompilableError(f"`{function.__name__}` has `try` or `with`")
        outer, self.in_game = self.in_game, self.in_game or "calls_game" in vars(function)
        namespace = {name: self.freeze(item, name, attributes) for name, item in variables.items()}
        copy = types.FunctionType(
            code,
            {"__name__": function.__module__, "__builtins__": __builtins__, **namespace},
            argdefs=tuple(self.freeze(item, "a default") for item in function.__defaults__ or ()),
            closure=tuple(
                types.CellType(self.freeze(item, name, attributes))
                for name, item in enclosed.items()
            ),
        )
        self.in_game = outer
        vars(copy).update(vars(function) | ({"game": True} if outer else {}))
        wrapped = self.wrap(copy, self.own)
        self.copies[key] = (order, wrapped)
        return wrapped


def enclosed_values(function: types.FunctionType) -> dict[str, Any]:
    """The variables of its closure, by name."""
    try:
        values = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        raise NotCompilableError(f"`{function.__name__}` refers to an unset variable") from None
    return dict(zip(function.__code__.co_freevars, values, strict=True))


def _kind(item: Any) -> Any:
    return tuple(map(_kind, item)) if isinstance(item, tuple) else type(item)


def _holds_only_data(value: Any, attributes: tuple[str, ...]) -> bool:
    """Whether it is a dataclass or namespace of which no method or property is used."""
    if callable(value) or not (
        dataclasses.is_dataclass(value) or type(value) is types.SimpleNamespace
    ):
        return False
    members = (inspect.getattr_static(type(value), name, None) for name in attributes)
    return not any(hasattr(m, "__get__") and not inspect.ismemberdescriptor(m) for m in members)


def _spelt_out(partial: functools.partial[Any]) -> Any:
    """The same as a plain function, because Numba cannot pass on `*args` with keywords."""
    try:
        remaining = inspect.signature(partial).parameters.values()
    except ValueError:
        raise NotCompilableError(f"{partial} has no signature") from None
    free = [each for each in remaining if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in remaining):
        raise NotCompilableError(f"{partial} takes any number of arguments")
    leading = {f"_{k}": item for k, item in enumerate(partial.args)}
    keywords = {f"_{key}": item for key, item in partial.keywords.items()}
    names = [each.name for each in free]
    passed = [*leading, *names, *(f"{key[1:]}={key}" for key in keywords)]
    scope = {"__name__": "partial", "_": partial.func, **leading, **keywords}
    function = eval(f"lambda {', '.join(names)}: _({', '.join(passed)})", scope)
    function.__defaults__ = tuple(p.default for p in free if p.default is not p.empty) or None
    return function


@functools.lru_cache(maxsize=1024)
def _assigns_outside(code: types.CodeType) -> bool:
    return any(
        instruction.opname == "STORE_DEREF" and instruction.argval in code.co_freevars
        for part in nested_code(code)
        for instruction in dis.get_instructions(part)
    )


@functools.lru_cache(maxsize=1024)
def _catches(code: types.CodeType) -> bool:
    """Compiled code raises other errors than Python, and in fewer cases."""
    instructions = (each for part in nested_code(code) for each in dis.get_instructions(part))
    return any(instruction.opname == "PUSH_EXC_INFO" for instruction in instructions)


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    """A function's code, and that of the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


@functools.lru_cache(maxsize=1024)
def _read(code: types.CodeType, filename: str) -> tuple[str, list[str], tuple[str, ...], set[str]]:
    """A code object's text, global names, attribute names, and the names before `.random`."""
    text, global_names, attributes, random_owners = [], set(), set(), set()
    for part in nested_code(code):
        constants = [
            sorted(map(repr, c)) if isinstance(c, frozenset) else c
            for c in part.co_consts
            if not isinstance(c, types.CodeType)
        ]
        names = (part.co_names, part.co_varnames, part.co_freevars, part.co_argcount)
        text.append((part.co_code, part.co_exceptiontable, part.co_flags, constants, names))
        previous = None
        for instruction in dis.get_instructions(part):
            if instruction.opname == "LOAD_GLOBAL":
                global_names.add(instruction.argval)
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                attributes.add(instruction.argval)
                if instruction.argval == "random":
                    random_owners.add(str(previous))
            previous = instruction.argval
    return repr(text), sorted(global_names), tuple(sorted(attributes)), random_owners
