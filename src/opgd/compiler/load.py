"""Compile a function with all that it calls, or load it from the cache."""

import contextlib
import ctypes
import functools
import gc
import re
import sys
import threading
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import errors
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from opgd.arrays import Function
from opgd.compiler import cache, overloads  # noqa: F401 (importing registers the overloads)
from opgd.compiler.freeze import Freezer, NotCompilableError, Own
from opgd.compiler.parts import PartCache, PartPipeline
from opgd.compiler.passes import GamePipeline, UsersPipeline
from opgd.files import sha256

_loaded: dict[str, Function] = {}
_refused: dict[str, str] = {}
_owners: list[Any] = []  # machine code is freed with its dispatcher
_lock = threading.Lock()


def compiled(function: Function, example: tuple[Any, ...]) -> Function:
    """Machine code for `function`, which takes one tuple, as it is defined right now.

    The result checks no types: call it only with tuples of the same types as `example`.
    """
    if numba.config.DISABLE_JIT:
        raise NotCompilableError("NUMBA_DISABLE_JIT is set")
    signature = (numba.typeof(example),)
    dry_run = Freezer(lambda copy, own: copy)
    dry_run.freeze(function, function.__name__)
    dry_run.note(_toolchain(), str(signature))
    key = dry_run.digest.hexdigest()[:32]
    with _lock:
        if key in _refused:
            raise NotCompilableError(_refused[key])
        if key not in _loaded:
            frozen = Freezer(functools.partial(_jit, key)).freeze(function, function.__name__)
            _loaded[key] = _load(frozen, signature, key)
        return _loaded[key]


def _named(function: Function, key: str) -> Function:
    """To load cached code, Numba imports each function's module, which a script or notebook does
    not allow. And it links by name, so code from other processes must not share one.
    """
    function.__module__, function.__qualname__ = __name__, f"{function.__name__}_{key}"
    return function


def _jit(key: str, function: Function, own: Own) -> Function:
    marks = vars(function)  # from the decorators in `primitives`
    is_checked = "unchecked" not in marks
    dispatcher = numba.njit(
        _named(function, key),
        pipeline_class=(GamePipeline if "game" in marks else UsersPipeline)
        if is_checked
        else PartPipeline,
        boundscheck=is_checked,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz"} if "vectorised" in marks else False,
        forceinline="vectorised" not in marks,  # those loops are long, so a call costs little
        _nrt="lean" not in marks,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    PartCache(dispatcher, f"{own.digest.hexdigest()} {_toolchain()}", own.callees)
    return dispatcher


def _load(frozen: Any, signature: tuple[Any, ...], key: str) -> Function:
    with cache.entry(key) as folder, warnings.catch_warnings(), _without_collection():
        # Numba's index keys on a pickle of the closure, which differs in every process, and on the
        # source's path. A forwarding function without a closure, at home in the cache, always hits.
        code = _forward.__code__.replace(co_filename=str(folder / cache.ANCHOR))
        entry = _named(types.FunctionType(code, {"__name__": __name__, "_body": frozen}), key)
        warnings.simplefilter("ignore", errors.NumbaWarning)
        try:
            dispatcher = numba.njit(entry, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
            # On a full disk only the saving fails.
            with _cached_in(folder), contextlib.suppress(OSError, RuntimeError):
                dispatcher.enable_caching()
                if _has_symbols(folder, dispatcher.targetctx):
                    # Numba would first import all that it can compile, which takes the longest.
                    dispatcher._cache.load_overload = dispatcher._cache._load_overload
                dispatcher.compile(signature)
            entry_point = dispatcher.compile(signature)
        except Exception as error:  # unsupported code also trips Numba's own assertions
            _refused[key] = _first_cause(error)
            raise NotCompilableError(_refused[key]) from error
        result = dispatcher.overloads[signature]
        if not dispatcher.stats.cache_hits:
            _note_symbols(folder, result.library._final_module)
    for objects in result._find_referenced_environments():  # such as a text to print
        result.codegen.set_env(objects.env_name, objects)
    _owners.append(dispatcher)
    return entry_point


def _note_symbols(folder: Path, module: Any) -> None:
    """The names that the machine code expects its process to define."""
    declared = (*module.functions, *module.global_variables)
    names = [each.name for each in declared if each.is_declaration and each.name[:5] != "llvm."]
    with contextlib.suppress(OSError):
        (folder / "symbols").write_text("\n".join(names))


def _has_symbols(folder: Path, context: Any) -> bool:
    if not (folder / "symbols").exists():
        return False
    rtsys.initialize(context)
    names = (folder / "symbols").read_text().split()
    return all(llvmlite.binding.address_of_symbol(n) or hasattr(ctypes.pythonapi, n) for n in names)


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """Looking for garbage among Numba's many objects would take a tenth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _cached_in(folder: Path) -> Iterator[None]:
    with global_compiler_lock:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            yield
        finally:
            numba.config.CACHE_DIR = previous


def _body(arguments: Any) -> Any:
    """Replaced by the function to compile."""


def _forward(arguments: Any) -> Any:
    return _body(arguments)


def _first_cause(error: Exception) -> str:
    """The first line of the user's that Numba blames, and the gist of its complaint."""
    if refusal := re.search(r"line \d+ of .* may treat differently", str(error)):
        return refusal[0]  # from `vetting`, however deeply Numba has wrapped it
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    lines = (line.strip() for line in text.splitlines())
    preamble = ("Failed in nopython", "- Resolution failure")
    gist = next((line for line in lines if line and not line.startswith(preamble)), repr(error))
    gist = gist.removesuffix(" found for signature:").removesuffix(":")
    places = re.findall(r'File "(.+)", line (\d+)|at (\S+) \((\d+)\)', text)
    for file, line in (filter(None, place) for place in places):
        if not {"numba", "opgd"} & {part.name for part in Path(file).parents[:3]}:
            return f"Numba cannot compile line {line} of {Path(file).name} ({gist})"
    return f"Numba cannot compile it ({gist})"


@functools.cache
def _toolchain() -> tuple[Any, ...]:
    """All else that machine code depends on. With the processor in it, nodes can share a cache."""
    processor = (
        numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        numba.config.CPU_FEATURES,
        llvmlite.binding.get_host_cpu_features().flatten(),
    )
    compiler = [sha256(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    # Those of Numba's settings that may change the code, such as NUMBA_BOUNDSCHECK.
    names = "BOUNDSCHECK OPT LOOP_VECTORIZE SLP_VECTORIZE ENABLE_AVX DISABLE_INTEL_SVML"
    settings = [repr(getattr(numba.config, name)) for name in names.split()]
    return settings, sys.version, numba.__version__, np.__version__, processor, compiler
