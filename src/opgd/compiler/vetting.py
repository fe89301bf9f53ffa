"""Go through a game's typed code: refuse what is not known to mean the same as in Python, and
name the guards for what means the same only on some values.
"""

import inspect
import operator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numba import types
from numba.core import ir, ir_utils

from opgd.compiler import guards, known
from opgd.compiler.everyday import FUNCTIONS, METHODS
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.guards import LARGEST_INTEGER
from opgd.compiler.overloads import FrozenListType

SUMS = {operator.add, operator.sub, operator.neg, operator.pos}
DIVISIONS = {operator.truediv, operator.floordiv, operator.mod}
COMPARISONS = {operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne}
LOGIC = {operator.and_, operator.or_, operator.xor}
SUBSTITUTES = {*FUNCTIONS.values(), *METHODS.values()}
UNKNOWN_TYPES = (types.Complex, types.Set, types.DictType, types.NPDatetime, types.Generator)


class Check(NamedTuple):
    """A guard to call, on variables and constants, before or after a statement."""

    guard: Any
    arguments: tuple[Any, ...]
    after: bool = False


def _element(kind: Any) -> Any:
    """The type of a number, or of those in an array or list."""
    kind = kind.type if isinstance(kind, types.Optional) else kind
    return types.unliteral(kind.dtype if isinstance(kind, types.Array | types.List) else kind)


class Vetting:
    """One function's statements, whose types are in `typemap`, and the type that it returns."""

    def __init__(self, code: Any, typemap: Any, returned: Any) -> None:
        self.code, self.typemap, self.place = code, typemap, code.loc
        self.returned = returned
        # A product of truth values is a truth value in NumPy, and an integer here.
        self.products: set[str] = set()

    def refuse(self, what: str) -> NoReturn:
        where = f"line {self.place.line} of {Path(self.place.filename).name}"
        raise NotCompilableError(f"{where} has {what}, which compiled code may treat differently")

    def kind(self, variable: Any) -> Any:
        return self.typemap[variable.name]

    def is_truth(self, variable: Any) -> bool:
        is_boolean = isinstance(_element(self.kind(variable)), types.Boolean)
        return is_boolean or variable.name in self.products

    def checks(self, statement: Any) -> list[Check]:
        self.place = statement.loc
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            return self._store(statement.target, statement.value) + self._index(
                statement.target, index
            )
        if isinstance(statement, ir.SetAttr | ir.Print | ir.DelItem):
            self.refuse("a side effect")
        if isinstance(statement, ir.Return):
            self._flow([statement.value], self.returned)
        if not isinstance(statement, ir.Assign):
            return []
        target, value = statement.target, statement.value
        if isinstance(_element(self.kind(target)), UNKNOWN_TYPES):
            self.refuse(f"a value of the type {self.kind(target)}")
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            if type(value.value) is int and abs(value.value) >= LARGEST_INTEGER:
                self.refuse("an integer beyond 2⁵³")
        elif isinstance(value, ir.Var):
            self._flow([value], self.kind(target))
        elif isinstance(value, ir.Expr):
            return self._expression(target, value)
        return []

    def _expression(self, target: Any, value: Any) -> list[Check]:
        if value.op in ("binop", "inplace_binop"):
            operation = value.fn if value.op == "binop" else value.immutable_fn
            checks = self._operation(operation, [value.lhs, value.rhs], target)
            return checks + (self._in_place(value) if value.op == "inplace_binop" else [])
        if value.op == "unary":
            return self._operation(value.fn, [value.value], target)
        if value.op == "call":
            return self._call(value, target)
        if value.op in ("getitem", "static_getitem"):
            return self._index(
                value.value, value.index if value.op == "getitem" else value.index_var
            )
        if value.op == "getattr":
            self._attribute(self.kind(value.value), value.attr)
        elif value.op in ("phi", "cast", "build_list"):
            self._flow(value.list_vars(), self.kind(target))
        elif value.op == "build_tuple" and self.products & {item.name for item in value.items}:
            self.refuse("a product of truth values")
        return []

    def _flow(self, sources: list[Any], into: Any) -> None:
        if any(map(self.is_truth, sources)) and not isinstance(_element(into), types.Boolean):
            self.refuse("a value that is a truth value in one case and a number in another")

    def _operation(self, operation: Any, operands: list[Any], result: Any) -> list[Check]:
        kinds = [self.kind(operand) for operand in operands]
        if operation in (operator.is_, operator.is_not):
            if not any(isinstance(kind, types.NoneType | types.Omitted) for kind in kinds):
                self.refuse("`is`")
            return []
        has_array = any(type(k) in (types.Array, types.NestedArray) for k in kinds)
        if operation is operator.contains:
            return []
        if not has_array and any(isinstance(k, FrozenListType | types.List) for k in kinds):
            self.refuse("an operator on a list")
        if operation is operator.not_ or operation in COMPARISONS:
            return []
        if all(map(self.is_truth, operands)):
            if operation is operator.mul and not has_array:
                self.products.add(result.name)
            elif operation not in LOGIC | {operator.mul} and not (
                operation is operator.invert and has_array
            ):
                self.refuse("arithmetic on truth values alone")
            return []
        elements = list(map(_element, kinds))
        if not all(isinstance(each, types.Number | types.Boolean) for each in elements):
            if operation is not operator.add:  # which joins tuples
                self.refuse("an operator on other than numbers")
            return []
        if any(isinstance(each, types.Float) for each in elements):
            if has_array:
                return []
            if operation is operator.pow:
                return [Check(guards.finite, (result,), after=True)]
            return [Check(guards.nonzero, (operands[-1],))] * (operation in DIVISIONS)
        return self._on_integers(operation, operands, result, has_array)

    def _on_integers(
        self, operation: Any, operands: list[Any], result: Any, has_array: bool
    ) -> list[Check]:
        sizes = [_element(self.kind(each)) for each in operands if not self.is_truth(each)]
        narrowest = min(size.bitwidth for size in sizes)
        if not all(size.signed for size in sizes) or (has_array and narrowest < 64):
            self.refuse("arithmetic on short or unsigned integers")
        if has_array:  # both wrap around at 64 bits
            if operation not in {*SUMS, *LOGIC, operator.mul, operator.truediv}:
                exponent = getattr(self.kind(operands[-1]), "literal_value", -1)
                if operation not in (operator.pow, *DIVISIONS) or exponent <= 0:
                    self.refuse("that operator on an array of integers")
            return []
        limit = min(LARGEST_INTEGER, 2 ** (narrowest - 1))
        # NumPy wraps a short integer around, and refuses a Python integer too large for it.
        fits = [Check(guards.within, (each, limit)) for each in operands if narrowest < 64]
        if operation in DIVISIONS:
            return [*fits, Check(guards.nonzero, (operands[1],))]
        before = {
            operator.mul: guards.product_within,
            operator.pow: guards.power_within,
            operator.lshift: guards.shift_within,
            operator.rshift: guards.shift_within,
        }
        if operation in before:
            return [*fits, Check(before[operation], (*operands, limit))]
        return [*fits, Check(guards.within, (result, limit), after=True)]

    def _in_place(self, value: Any) -> list[Check]:
        target, source = self.kind(value.lhs), self.kind(value.rhs)
        if not isinstance(target, types.Array):
            return []
        if not isinstance(target.dtype, types.Float):
            self.refuse("an update in place of an array that does not hold floats")
        if not isinstance(source, types.Array):
            return []
        return [Check(guard, (value.lhs, value.rhs)) for guard in (guards.fits, guards.apart)]

    def _store(self, container: Any, value: Any) -> list[Check]:
        into, kind = self.kind(container), self.kind(value)
        if isinstance(into, types.List):
            if isinstance(_element(kind), types.Float) > isinstance(into.dtype, types.Float):
                self.refuse("a float put into a list of integers")
            self._flow([value], into)
        elif isinstance(_element(into), types.Integer):
            if _element(into) != types.int64 or not isinstance(kind, types.Number | types.Boolean):
                self.refuse("that assignment to an array of integers")
            return [Check(guards.within, (value, LARGEST_INTEGER))]
        return []

    def _index(self, container: Any, index: Any) -> list[Check]:
        if not isinstance(index, ir.Var):
            return []
        kind, owner = self.kind(index), self.kind(container)
        parts = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
        is_fancy = any(
            isinstance(part, types.Array | types.List | types.BaseTuple) for part in parts
        )
        if index.name in self.products or any(isinstance(part, types.Boolean) for part in parts):
            self.refuse("a truth value as an index")
        if isinstance(owner, FrozenListType) and (is_fancy or isinstance(kind, types.BaseTuple)):
            self.refuse("a list indexed like an array")
        if not is_fancy:
            return []
        if not isinstance(kind, types.Array):
            self.refuse("several indexes of which one is a sequence")
        return [
            Check(
                guards.same_shape if self.is_truth(index) else guards.in_bounds, (container, index)
            )
        ]

    def _attribute(self, owner: Any, name: str) -> None:
        if isinstance(owner, types.Module | types.Record | types.BaseNamedTuple):
            return
        allowed: Any = ()
        if isinstance(owner, types.NumPyRandomGeneratorType):
            allowed = {*guards.DRAWS, *METHODS}
        elif isinstance(owner, types.Array) and not isinstance(owner, FrozenListType):
            allowed = known.ARRAY_ATTRIBUTES
        elif isinstance(owner, types.List):
            allowed = known.LIST_ATTRIBUTES
        if name not in allowed:
            self.refuse(f"`.{name}`")

    def _call(self, call: Any, result: Any) -> list[Check]:
        callee, arguments = self.kind(call.func), [*call.args, *(value for _, value in call.kws)]
        if self.products & {argument.name for argument in arguments}:
            self.refuse("a product of truth values")
        if isinstance(callee, types.Dispatcher):
            is_guard, marks = callee.dispatcher is guards.require, vars(callee.dispatcher.py_func)
            if not (is_guard or marks.keys() & {"game", "unchecked"}):
                self.refuse("a function that is defined inside it and passed on")
            return []
        if isinstance(callee, types.ExceptionClass | types.NamedTupleClass):
            return []
        if call.vararg is not None:
            self.refuse("`*` in a call of a library's function")
        if isinstance(callee, types.BoundFunction):
            return self._method(call, callee.this, result)
        if isinstance(callee, types.NumberClass):
            function = getattr(np, str(callee.instance_type), None)
        else:
            function = getattr(callee, "typing_key", None)
        return self._function(function, arguments, result)

    def _function(self, function: Any, arguments: list[Any], result: Any) -> list[Check]:
        name = f"`{getattr(function, '__name__', function)}`"
        if function in SUBSTITUTES:
            return []
        if function not in known.FUNCTIONS:
            self.refuse(name)
        if any(map(self.is_truth, arguments)) and function not in known.ON_TRUTHS:
            self.refuse(f"{name} of a truth value")
        if isinstance(function, np.ufunc) and len(arguments) > function.nin:
            self.refuse(f"{name} with an output array")
        kinds = [self.kind(argument) for argument in arguments]
        elements = [_element(kind) for kind in kinds]
        has_float = any(isinstance(each, types.Float) for each in elements)
        is_short = any(isinstance(each, types.Integer) and each != types.int64 for each in elements)
        if (
            isinstance(function, np.ufunc)
            and not has_float
            and (is_short or function in known.NUMPY_ON_FLOATS)
        ):
            self.refuse(f"{name} of integers")
        if function in known.MATH_TO_FLOAT:
            return [Check(guards.finite, (result,), after=True)]
        if function in (round, np.round) and len(arguments) == 2:
            if not has_float:
                self.refuse(f"{name} of an integer to some digits")
            return [Check(guards.no_tie, tuple(arguments))] * (function is round)
        if function in known.TO_INTEGER:
            return [Check(guards.within, (arguments[0], LARGEST_INTEGER))]
        if function in (min, max):
            if any(isinstance(kind, types.Tuple) for kind in kinds):
                self.refuse(f"{name} of a tuple of mixed types")
            if len(arguments) == 1:
                return [Check(guards.all_ordered, (arguments[0],))]
            floats = zip(arguments, elements, strict=True)
            return [
                Check(guards.ordered, (each,))
                for each, kind in floats
                if isinstance(kind, types.Float)
            ]
        if function is np.linalg.norm:  # NumPy's overflows sooner
            return [Check(guards.within, (result, 1e150), after=True)]
        if function is sum and isinstance(self.kind(result), types.Integer):
            return [Check(guards.within, (result, LARGEST_INTEGER), after=True)]
        return []

    def _method(self, call: Any, owner: Any, result: Any) -> list[Check]:
        method = ir_utils.guard(ir_utils.get_definition, self.code, call.func)
        if not isinstance(method, ir.Expr) or method.op != "getattr":
            self.refuse("a method that is called through a variable")
        if method.attr in ("append", "fill"):
            return self._store(method.value, call.args[0])
        if method.attr == "astype" and not isinstance(_element(self.kind(result)), types.Float):
            self.refuse("`.astype` to other than floats")
        if not isinstance(owner, types.NumPyRandomGeneratorType):
            return []
        if method.attr not in guards.DRAWS:
            self.refuse(f"`.{method.attr}` called through a variable")
        if (check := guards.DRAWS[method.attr]) is None:
            return []
        parameters = inspect.signature(check.py_func).parameters
        given = dict(zip(parameters, call.args, strict=False)) | dict(call.kws)
        if method.attr == "binomial" and not isinstance(self.kind(given["n"]), types.Integer):
            self.refuse("a binomial draw whose n is not an integer")
        return [
            Check(check, tuple(given.get(name, each.default) for name, each in parameters.items()))
        ]
