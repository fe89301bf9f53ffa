"""The functions and attributes that a compiled game may use: those that Numba has alike."""

import builtins
import math

import numpy as np
from numba.core import inline_closurecall
from numba.cpython import rangeobj
from numba.np.unsafe import ndarray as unsafe


def _named(module: object, names: str) -> set[object]:
    return {getattr(module, name) for name in names.split()}


#: Python raises exactly where these give NaN or infinity.
MATH_TO_FLOAT = _named(
    math,
    "exp expm1 log log1p log2 log10 sqrt pow sin cos tan asin acos atan atan2 sinh cosh tanh "
    "asinh acosh atanh erf erfc gamma lgamma fabs hypot radians degrees",
)
TO_INTEGER = {int, round, np.int64} | _named(math, "floor ceil trunc")
#: NumPy has rules of its own for these on integers.
NUMPY_ON_FLOATS = _named(np, "power floor_divide remainder fmod reciprocal")
#: Only these may be given truth values, which NumPy and Python compute with differently.
ON_TRUTHS = {int, float, bool, len, sum, any, all, np.float64, np.int64} | _named(
    np, "where sum mean any all count_nonzero cumsum logical_and logical_or logical_not logical_xor"
)
FUNCTIONS = {
    *MATH_TO_FLOAT,
    *TO_INTEGER,
    *NUMPY_ON_FLOATS,
    *ON_TRUTHS,
    *_named(math, "isnan isinf isfinite"),
    *_named(builtins, "abs min max range enumerate zip slice list"),
    *_named(
        np,
        "float32 exp expm1 exp2 log log1p log2 log10 logaddexp sqrt cbrt square sin cos tan arcsin "
        "arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh hypot abs fabs sign floor "
        "ceil trunc rint round maximum minimum add subtract multiply divide negative isnan isinf "
        "isfinite prod min max amin amax argmin argmax std var median cumprod diff sort interp "
        "searchsorted outer trace diag eye identity asarray zeros ones empty full zeros_like "
        "ones_like empty_like full_like arange linspace copy concatenate append hstack vstack "
        "stack column_stack roll repeat reshape ravel transpose delete",
    ),
    *_named(np.linalg, "norm solve inv det cholesky"),
    # Numba's own, from turning a comprehension into a loop.
    unsafe.empty_inferred,
    getattr(rangeobj, "length_of_iterator", None),
    getattr(inline_closurecall, "length_of_iterator", None),
} - {None}
ARRAY_ATTRIBUTES = {
    *("shape", "size", "ndim", "dtype", "T", "sum", "mean", "prod", "min", "max", "argmin"),
    *("argmax", "std", "var", "any", "all", "cumsum", "dot", "clip", "copy", "reshape", "ravel"),
    *("flatten", "item", "fill", "astype"),
}
LIST_ATTRIBUTES = {"append"}
