"""What opgd adds to Numba's compiler for a user's functions.

Everything happens in pipelines of our own. Teaching Numba itself would also change the user's own
Numba code.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import analysis, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineInlinables

from opgd.compiler.everyday import FUNCTIONS, METHODS
from opgd.compiler.guards import require
from opgd.compiler.interrupt import may_continue
from opgd.compiler.parts import PartPipeline
from opgd.compiler.vetting import Vetting

BRIEF_ROUNDS = 10**6


def _as_pass(change: Callable[[Any], None]) -> Any:
    """A Numba pass that calls `change(state)`."""

    @register_pass(mutates_CFG=False, analysis_only=False)
    class Pass(FunctionPass):
        _name = f"opgd{change.__name__}"

        def __init__(self) -> None:
            FunctionPass.__init__(self)

        def run_pass(self, state: Any) -> bool:
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            change(state)
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            return True

    return Pass


def _assigned(block: Any, value: Any) -> Any:
    """The statement that puts a value into a new variable."""
    return ir.Assign(value, block.scope.redefine("$opgd", value.loc), value.loc)


def _calling(block: Any, place: Any, function: Any, *arguments: Any) -> list[Any]:
    """The statements that call a function on variables and constants; the last holds the result."""
    statements = [_assigned(block, ir.Global("guard", function, place))]
    callee, variables = statements[0].target, []
    for argument in arguments:
        if not isinstance(argument, ir.Var):
            statements.append(_assigned(block, ir.Const(argument, place, use_literal_type=False)))
        variables.append(argument if isinstance(argument, ir.Var) else statements[-1].target)
    return [*statements, _assigned(block, ir.Expr.call(callee, variables, (), place))]


@_as_pass
def _substitute(state: Any) -> None:
    """Swap operations for those in `everyday`."""
    for block in state.func_ir.blocks.values():
        block.body = [new for old in block.body for new in _substituted(state.func_ir, block, old)]


def _substituted(code: Any, block: Any, statement: Any) -> list[Any]:
    value = getattr(statement, "value", None)
    if not isinstance(value, ir.Expr):
        return [statement]
    substitute, arguments, keywords = None, [], ()
    if value.op == "binop":
        substitute, arguments = FUNCTIONS.get(value.fn), [value.lhs, value.rhs]
    elif value.op == "call" and value.vararg is None:
        arguments, keywords = value.args, value.kws
        callee = ir_utils.guard(ir_utils.get_definition, code, value.func)
        if (known := _constant(code, value.func)) is not None:
            substitute = FUNCTIONS.get(known)
        elif isinstance(callee, ir.Expr) and callee.op == "getattr":
            substitute, arguments = METHODS.get(callee.attr), [callee.value, *arguments]
    if substitute is None:
        return [statement]
    loading = _assigned(block, ir.Global("substitute", substitute, value.loc))
    statement.value = ir.Expr.call(loading.target, arguments, keywords, value.loc)
    return [loading, statement]


def _constant(code: Any, variable: Any) -> Any:
    """What a global, a closure's variable or an attribute of either holds; else None."""
    origin = ir_utils.guard(ir_utils.get_definition, code, variable)
    if isinstance(origin, ir.Global | ir.FreeVar):
        return origin.value
    if isinstance(origin, ir.Expr) and origin.op == "getattr":
        return getattr(_constant(code, origin.value), origin.attr, None)
    return None


@_as_pass
def _guard_unset_variables(state: Any) -> None:
    """Where Python raises UnboundLocalError, Numba reads whatever is in memory."""
    blocks = state.func_ir.blocks
    entry = blocks[min(blocks)]
    flags = {name: entry.scope.redefine("is_set", entry.loc) for name in _maybe_unset(blocks)}

    def setting(flag: Any, value: bool) -> Any:
        return ir.Assign(ir.Const(value, entry.loc, use_literal_type=False), flag, entry.loc)

    for block in blocks.values():
        body = [setting(flag, False) for flag in flags.values() if block is entry]
        for statement in block.body:
            read, written = statement.list_vars(), None
            if isinstance(statement, ir.Assign):
                value, written = statement.value, statement.target
                read = [value] if isinstance(value, ir.Var) else getattr(value, "list_vars", list)()
            for name in sorted({variable.name for variable in read} & flags.keys()):
                body += _calling(block, statement.loc, require, flags[name])
            body.append(statement)
            if written is not None and written.name in flags:
                body.append(setting(flags[written.name], True))
        block.body = body


def _maybe_unset(blocks: Any) -> list[str]:
    """The variables that some path from the start reads before it assigns them."""
    use = analysis.compute_use_defs(blocks)
    needed, is_growing = {label: set(use.usemap[label]) for label in blocks}, True
    while is_growing:
        before = sum(map(len, needed.values()))
        for label, block in reversed(blocks.items()):
            for target in block.terminator.get_targets():
                needed[label] |= needed[target] - use.defmap[label]
        is_growing = sum(map(len, needed.values())) > before
    return sorted(name for name in needed[min(blocks)] if not name.startswith("$"))


@_as_pass
def _vet(state: Any) -> None:
    """Refuse or guard each statement, and let each loop be interrupted."""
    blocks, vetting = state.func_ir.blocks, Vetting(state.func_ir, state.typemap, state.return_type)
    graph = analysis.compute_cfg_from_blocks(blocks)
    long_loops = [label for label in graph.loops() if not _is_brief(state, graph.loops(), label)]
    for label in graph.topo_order():
        block, body = blocks[label], []
        for statement in block.body:
            calls: dict[bool, list[Any]] = {True: [], False: []}
            for check in vetting.checks(statement):
                calls[check.after] += _calling(block, statement.loc, check.guard, *check.arguments)
            body += [*calls[False], statement, *calls[True]]
        if label in long_loops:
            asking = _calling(block, block.loc, may_continue)
            body[-1:-1] = [*asking, *_calling(block, block.loc, require, asking[-1].target)]
        block.body = body


def _is_brief(state: Any, loops: Any, header: int) -> bool:
    """Whether a loop ends at once. Asking for an interrupt in it would prevent its unrolling."""
    code, body = state.func_ir, loops[header].body

    def origin(variable: Any) -> Any:
        return ir_utils.guard(ir_utils.get_definition, code, variable)

    def arguments(variable: Any, function: Any) -> list[Any]:
        call = origin(variable)
        is_call = getattr(call, "op", "") == "call" and _constant(code, call.func) is function
        return call.args if is_call else []

    def is_array(variable: Any) -> bool:
        return isinstance(state.typemap[variable.name], types.Array | types.BaseTuple)

    def is_small(bound: Any) -> bool:
        value = getattr(state.typemap[bound.name], "literal_value", BRIEF_ROUNDS)
        return abs(value) < BRIEF_ROUNDS or any(map(is_array, arguments(bound, len)))

    callees = [call.func for label in body for call in code.blocks[label].find_exprs("call")]
    if len(body & loops.keys()) > 1 or any(
        isinstance(state.typemap[callee.name], types.Dispatcher) for callee in callees
    ):
        return False
    for advance in code.blocks[header].find_exprs("iternext"):
        if getattr(iterator := origin(advance.value), "op", "") == "getiter":
            bounds = arguments(iterator.value, range)
            return is_array(iterator.value) or (bool(bounds) and all(map(is_small, bounds)))
    return False


class UsersPipeline(PartPipeline):
    """For a user's learner: with the everyday NumPy that Numba lacks."""

    def extend(self, passes: Any) -> None:
        passes.add_pass_after(_substitute, InlineInlinables)


class GamePipeline(UsersPipeline):
    """For a game, which must also mean what its Python means."""

    def extend(self, passes: Any) -> None:
        super().extend(passes)
        passes.add_pass_after(_guard_unset_variables, _substitute)
        passes.add_pass_after(_vet, NopythonTypeInference)
        passes.add_pass_after(NopythonTypeInference, _vet)  # again, for the guards
