"""Compile each function to LLVM's bitcode, and only a whole program to machine code.

Left alone, Numba optimises every function together with all that it calls, and turns each into
machine code that nothing runs. A part is left as bitcode, with its callees as open symbols. So it
can be kept on disk, and serves again when a callee has changed but returns the same type.

This uses Numba's private classes, so its version is pinned.
"""

import re
import uuid
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import llvmlite.binding as llvm
from numba import _dynfunc, types
from numba.core import compiler, funcdesc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.core.typing import signature as signature_of

from opgd.compiler import cache

#: Numba's runtime, whose calls it prunes by name.
RUNTIME = ("NRT_", "nrt_")
#: Code that prints, for one, reads Python objects that only its own process has.
READS_OBJECTS = re.compile(r"load .*@\"?_ZN08NumbaEnv")


class Part(JITCodeLibrary):  # type: ignore[misc]
    """One function for one signature. `callees` are the parts whose symbols it leaves open."""

    owner: Any = None  #: its dispatcher, if that is the copy of a frozen function
    signature: Any

    @property
    def is_vectorised(self) -> bool:
        return self.owner is not None and "vectorised" in vars(self.owner.py_func)

    def __init__(self, context: Any) -> None:
        self.symbol = f"opgd_{uuid.uuid4().hex}"  # the linker takes equal names for equal code
        self.callees: list[Part] = []
        super().__init__(context.codegen(), self.symbol)

    def seal(self, name: str) -> None:
        """Take in Numba's own helpers as private copies, and call the function `self.symbol`."""
        module = self._final_module
        for library in dict.fromkeys(self._linking_libraries):
            if getattr(library, "owner", None) is not None:
                self.callees.append(library)
            else:
                module.link_in(library._get_module_for_linking(), preserve=True)
        for each in (*module.functions, *module.global_variables):
            is_private = each.linkage.name != "common" and not each.name.startswith(RUNTIME)
            if is_private and not each.is_declaration and each.name != name:
                each.linkage = "internal"
        module.get_function(name).name = self.symbol

    def finalize(self) -> None:
        """Only the program that links it is finalised."""

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        return self._with_callees

    @cached_property
    def _with_callees(self) -> Any:
        module = self._final_module.clone()
        for callee in self.callees:
            module.link_in(callee._with_callees, preserve=True)
        if self.is_vectorised:  # before a caller reveals its loops' lengths, and they are unrolled
            passes, builder = self.codegen._module_pass_manager()
            passes.run(module, builder)
        module.get_function(self.symbol).linkage = "linkonce_odr"
        return module

    def handle(self, context: Any, description: Any) -> Any:
        """What stands for it in a dispatcher, which expects a function of Python's."""
        description.mangled_name = self.symbol
        handle = _dynfunc.make_function(llvm, self.symbol, "", 0, _dynfunc.Environment({}), (self,))
        context.insert_user_function(handle, description, [self])
        return handle


@register_pass(mutates_CFG=True, analysis_only=False)
class PartLowering(NativeLowering):  # type: ignore[misc]
    _name = "opgd_lowering"

    def run_pass(self, state: Any) -> bool:
        part = state.library = Part(state.targetctx)
        state.flags.no_compile = True
        super().run_pass(state)
        part.seal(state.cr.fndesc.mangled_name)
        state.cr = state.cr._replace(cfunc=part.handle(state.targetctx, state.cr.fndesc))
        return True


class QuickFlags(compiler.Flags):  # type: ignore[misc]
    """Numba looks up every operator by its flags, whose own hash is slow and always the same."""

    @cached_property
    def _text(self) -> str:
        return repr(self.values())

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuickFlags) and self._text == other._text


class PartPipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's own pipeline, which ends in a `Part`."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [
            (PartLowering if kind is NativeLowering else kind, text) for kind, text in passes.passes
        ]
        self.extend(passes)
        passes.finalize()
        return [passes]

    def extend(self, passes: Any) -> None:
        """Add passes."""

    def compile_extra(self, function: Any) -> Any:
        self.state.flags = QuickFlags(self.state.flags)
        return super().compile_extra(function)


#: Numba's options for a function that only compiled code calls.
INLINE = {
    "pipeline_class": PartPipeline,
    "forceinline": True,
    "error_model": "numpy",
    "boundscheck": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


class PartCache:
    """Takes the place of its dispatcher's cache.

    Args:
        fingerprint: Of the function and its constants, but not of the functions that it calls.
        callees: The dispatchers of those.
    """

    cache_path = None

    def __init__(self, dispatcher: Any, fingerprint: str, callees: Sequence[Any]) -> None:
        self.dispatcher, self.fingerprint, self.callees = dispatcher, fingerprint, list(callees)
        self._compile = dispatcher.compile
        dispatcher._cache, dispatcher.compile = self, self.compile

    def compile(self, arguments: Any) -> Any:
        if arguments in self.dispatcher.overloads:
            return self._compile(arguments)
        with cache.part_alone(self._key(arguments)):
            return self._compile(arguments)

    def save_overload(self, arguments: Any, result: Any) -> None:
        part = result.library
        part.owner, part.signature = self.dispatcher, result.signature
        if any(callee.owner not in self.callees for callee in part.callees):
            return
        if any(map(_holds_a_callee, set(part._linking_libraries) - set(part.callees))):
            return
        text, own = str(part._final_module), _types_of(result.signature)
        calls = [
            (self.callees.index(callee.owner), callee.symbol, _types_of(callee.signature))
            for callee in part.callees
        ]
        is_portable = "numba.dynamic.globals" not in text and not READS_OBJECTS.search(text)
        if is_portable and all(map(_is_plain, _flat((own, *(call[2] for call in calls))))):
            bitcode = part._final_module.as_bitcode()
            cache.save_part(self._key(arguments), (bitcode, part.symbol, own, calls))

    def load_overload(self, arguments: Any, context: Any) -> Any:
        if (found := cache.load_part(self._key(arguments))) is None:
            return None
        bitcode, symbol, (returned, *taken), calls = found
        part = Part(context)
        part._final_module = module = llvm.parse_bitcode(bitcode)
        module.get_function(symbol).name = part.symbol
        for position, symbol, (expected, *given) in calls:
            callee = self.callees[position]
            try:
                callee.compile(tuple(given))
            except Exception:  # compiling the caller raises it again, with its context
                return None
            if (result := callee.overloads[tuple(given)]).signature.return_type != expected:
                return None
            part.callees.append(result.library)
            for declared in module.functions:  # an unreachable call may be gone
                if declared.name == symbol:
                    declared.name = result.library.symbol
        part.owner, part.signature = self.dispatcher, signature_of(returned, *taken)
        description = funcdesc.ExternalFunctionDescriptor(part.symbol, returned, tuple(taken))
        return compiler.compile_result(
            entry_point=part.handle(context, description),
            signature=part.signature,
            fndesc=description,
            library=part,
            objectmode=False,
        )

    def _key(self, arguments: Any) -> str:
        return f"{self.fingerprint} {arguments}"


def _holds_a_callee(library: Any) -> bool:
    """Whether a frozen function is linked into it, as into a function within a function."""
    is_frozen = getattr(library, "owner", None) is not None
    return is_frozen or any(map(_holds_a_callee, library._linking_libraries))


def _types_of(signature: Any) -> tuple[Any, ...]:
    return signature.return_type, *signature.args


def _flat(kinds: Any) -> Iterator[Any]:
    for kind in kinds:
        yield from _flat(kind) if isinstance(kind, tuple | types.BaseAnonymousTuple) else [kind]


def _is_plain(kind: Any) -> bool:
    """Whether its name says all about a type, so that it means the same in another process."""
    if isinstance(kind, types.Omitted):
        return isinstance(kind.value, int | float | None)
    if isinstance(kind, types.List):
        return _is_plain(kind.dtype)
    simple = types.Number, types.Boolean, types.NoneType, types.NumPyRandomGeneratorType
    return isinstance(kind, (*simple, types.Array, types.Record))
