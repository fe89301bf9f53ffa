"""Compiled versions of the primitives. They apply only to opgd's own functions and types."""

import math
import operator
from typing import Any

import numpy as np
from numba import from_dtype, literal_unroll, typeof, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model, typeof_impl
from numba.np.random.generator_core import _bit_gen_type

from opgd.compiler.freeze import Constants, FrozenList
from opgd.compiler.normals import draw_normal
from opgd.compiler.parts import INLINE
from opgd.compiler.primitives import WRONG_SIZE, borrow, decay, standard_normal, store, store_entry
from opgd.errors import InputError

#: The first members of NumPy's `bitgen_t`, by the names that Numba has for them.
BITGEN_T = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"
EXP_SERIES = tuple(1 / math.factorial(k) for k in range(13))
LOG2_HIGH, LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10


@overload(store, jit_options=INLINE, strict=False)
def _store(out: Any, value: Any) -> Any:
    def number(out: Any, value: Any) -> None:
        if len(out) != 1:
            raise InputError(WRONG_SIZE)
        out[0] = value

    def sequence(out: Any, value: Any) -> None:
        if len(out) != len(value):
            raise InputError(WRONG_SIZE)
        for k in range(len(out)):
            out[k] = value[k]

    def mixed_tuple(out: Any, value: Any) -> None:
        if len(out) != len(value):
            raise InputError(WRONG_SIZE)
        k = 0
        for item in literal_unroll(value):
            out[k] = item
            k += 1  # noqa: SIM113 (literal_unroll cannot be enumerated)

    def matrix(out: Any, value: Any) -> None:
        if len(out) != len(value):
            raise InputError(WRONG_SIZE)
        for k in range(len(out)):
            store_entry(out[k], value, k)

    if out.ndim == 2:
        return matrix
    if isinstance(value, types.Number | types.Boolean):
        return number
    if isinstance(value, types.Array) and value.ndim == 0:
        return lambda out, value: store(out, value.item())
    return mixed_tuple if isinstance(value, types.Tuple) else sequence


@overload(store_entry, jit_options=INLINE, strict=False)
def _store_entry(out: Any, values: Any, k: Any) -> Any:
    def mixed_tuple(out: Any, values: Any, k: Any) -> None:
        for item in literal_unroll(values):
            if k == 0:
                store(out, item)
            k -= 1

    if isinstance(values, types.Tuple):
        return mixed_tuple
    return lambda out, values, k: store(out, values[k])


@overload(decay, jit_options={**INLINE, "fastmath": {"contract"}}, strict=False)
def _decay(distance: Any) -> Any:
    # A call to libm's exp would keep the loop around it from being vectorised.
    def by_series(distance: Any) -> Any:
        exponent = -(700.0 if distance > 700.0 else distance)
        twos = np.rint(exponent * (1 / math.log(2)))
        rest = exponent - twos * LOG2_HIGH - twos * LOG2_LOW
        c, square = EXP_SERIES, rest * rest
        series = c[12]
        for k in (8, 4, 0):  # four terms at a time, as one long chain would stall the processor
            low, high = c[k] + c[k + 1] * rest, c[k + 2] + c[k + 3] * rest
            series = series * (square * square) + (low + high * square)
        biased = np.float64(twos + (2.0**52 + 1023)).view(np.int64)
        return series * np.int64(biased << 52).view(np.float64)

    return by_series


@overload(standard_normal, jit_options=INLINE, strict=False)
def _standard_normal(rng: Any) -> Any:
    return lambda rng: draw_normal(rng.bit_generator)


@intrinsic
def _without_owner(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = cgutils.create_struct_proxy(value)(context, builder, value=arguments[0])
        fields.meminfo = cgutils.get_null_value(fields.meminfo.type)
        return fields._getvalue()

    return value(value), generate


@intrinsic
def _generator_at(typing_context: Any, address: Any) -> Any:
    kind = typeof(np.random.default_rng(0))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rng = cgutils.create_struct_proxy(kind)(context, builder)
        bits = cgutils.create_struct_proxy(_bit_gen_type)(context, builder)
        members = builder.inttoptr(arguments[0], cgutils.intp_t.as_pointer())
        for k, name in enumerate(BITGEN_T):
            setattr(bits, name, builder.load(cgutils.gep(builder, members, k)))
        rng.bit_generator = bits._getvalue()
        return rng._getvalue()

    return kind(address), generate


@overload(borrow, jit_options={**INLINE, "_nrt": True}, strict=False)
def _borrow(value: Any) -> Any:
    if isinstance(value, types.Integer):
        return lambda value: _generator_at(value)
    return lambda value: _without_owner(value)


@overload(operator.getitem, jit_options=INLINE, strict=False, prefer_literal=True)
def _look_up(constants: Any, key: Any) -> Any:
    frozen = getattr(constants, "pymod", None)
    if isinstance(frozen, Constants) and getattr(key, "literal_value", None) in vars(frozen):
        value = vars(frozen)[key.literal_value]
        return lambda constants, key: value


class FrozenListType(types.Array):
    """Its own type, so that `vetting` can refuse what a list and an array do differently."""

    def __init__(self, dtype: Any, ndim: int, layout: str) -> None:
        super().__init__(dtype, ndim, layout, True, f"list({dtype}, {ndim}d, {layout})")

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        array = super().copy(*arguments, **changes)
        return array if array.mutable else FrozenListType(array.dtype, array.ndim, array.layout)


register_model(FrozenListType)(models.ArrayModel)


@typeof_impl.register(FrozenList)
def _type_of_list(value: Any, context: Any) -> Any:
    return FrozenListType(from_dtype(value.dtype), value.ndim, "C")
