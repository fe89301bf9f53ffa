"""A compiler pass that swaps some operations in a user's function for those in `everyday`.

Teaching Numba these operations directly would also change the user's own Numba code.
"""

from typing import Any

from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineInlinables

from opgd.compiler.everyday import FUNCTIONS, METHODS


@register_pass(mutates_CFG=False, analysis_only=False)
class _Substitute(FunctionPass):
    _name = "opgd_substitute"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        code._definitions = ir_utils.build_definitions(code.blocks)
        for block in code.blocks.values():
            block.body = [new for old in block.body for new in _rewritten(code, block, old)]
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


def _rewritten(code: Any, block: Any, statement: Any) -> list[Any]:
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
    name = block.scope.redefine("$substitute", value.loc)
    statement.value = ir.Expr.call(name, arguments, keywords, value.loc)
    return [ir.Assign(ir.Global("substitute", substitute, value.loc), name, value.loc), statement]


def _constant(code: Any, variable: Any) -> Any:
    """What a global, a closure's variable or an attribute of either holds; else None."""
    origin = ir_utils.guard(ir_utils.get_definition, code, variable)
    if isinstance(origin, ir.Global | ir.FreeVar):
        return origin.value
    if isinstance(origin, ir.Expr) and origin.op == "getattr":
        return getattr(_constant(code, origin.value), origin.attr, None)
    return None


class Substituting(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Substitute, InlineInlinables)
        passes.finalize()
        return [passes]
