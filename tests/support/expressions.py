"""Random game code, from the corners in which Python, NumPy and machine code part ways."""

import math

import numpy as np

SCOPE = {
    "math": math,
    "np": np,
    "TABLE": np.array([0.5, -1.5, 2.0, 0.0]),
    "COUNTS": np.array([3, 0, -2, 40]),
    "SMALL": np.array([100, 0, -100], np.int8),
    "LIST": [1.5, 0, 2],
    "PAIR": (2, -3),
}
#: By type, the forms of an expression. A capital letter in braces is a part of that type: Integer,
#: Float, Boolean, Number (any of those) or Array. The first line has no parts.
FORMS = {
    "I": """i | 0 | 1 | 2 | 3 | -1 | 7 | 40 | len(x)
        ({I} + {I}) | ({I} - {I}) | ({I} * {I}) | ({I} // {I}) | ({I} % {I}) | ({I} ** {I}) | (-{I})
        ({I} << {I}) | ({I} >> {I}) | ({I} & {I}) | (~{I}) | abs({I}) | min({I}, {I}) | int({N})
        round({F}) | math.floor({F}) | math.ceil({F}) | COUNTS[{I}] | SMALL[{I}] | PAIR[{I}]
        ({B} + {I}) | ({B} + {B}) | ({B} * {B}) | ({B} - {B}) | ({I} if {B} else {I})
        np.argmax({A}) | rng.poisson({F}) | rng.binomial({I}, {F}) | rng.integers({I})
        rng.integers({I}, {I}) | rng.geometric({F}) | rng.negative_binomial({I}, {F})
        np.sum({A} > {F}) | ({I} * 10**15)""",
    "F": """x[0] | x[1] | x[i] | x[2] | 0.0 | 0.5 | 1.0 | -1.5 | 2.675 | 800.0 | rng.random()
        ({F} + {N}) | ({N} - {F}) | ({F} * {N}) | ({N} / {N}) | ({F} // {N}) | ({N} % {F}) | (-{F})
        ({F} ** {N}) | ({N} ** {F}) | abs({F}) | min({F}, {N}) | max({N}, {F}) | float({N})
        round({F}, 2) | ({N} if {B} else {F}) | ({B} and {F}) | ({F} or {F}) | x[{I}] | TABLE[{I}]
        LIST[{I}] | {A}[{I}] | {A}.sum() | {A}.mean() | {A}.max() | sum({A}) | max({A})
        ({A} @ {A}) | math.sqrt({N}) | math.log({N}) | math.exp({N}) | math.pow({N}, {N})
        math.acos({F}) | math.gamma({F}) | math.log1p({F}) | math.tanh({F})
        math.atan2({F}, {F}) | np.log({N})
        np.sqrt({F}) | np.exp({N}) | np.maximum({F}, {N}) | np.clip({F}, {F}, {F}) | np.sign({F})
        np.power({N}, {N}) | np.linalg.norm({A}) | np.interp({F}, TABLE[1:3], TABLE[:2])
        rng.normal({F}, {N}) | rng.uniform({F}, {F}) | rng.exponential({F}) | rng.gamma({F}, {F})
        rng.beta({F}, {F}) | rng.lognormal({F}, sigma={F}) | rng.standard_t({F}) | rng.pareto({F})
        rng.laplace({F}, {F}) | rng.logistic({F}, {F}) | rng.weibull({F}) | rng.wald({F}, {F})
        rng.triangular({F}, {F}, {F}) | rng.chisquare({F}) | rng.rayleigh({F}) | rng.power({F})""",
    "B": """True | (x[0] > 0) | (x[1] <= 1) | (i == 0)
        ({N} < {N}) | ({N} == {N}) | (not {N}) | ({B} and {B}) | ({B} or {B}) | ({B} & {B}) | (~{B})
        ({B} ^ {B}) | ({F} < {F} < {F}) | math.isnan({F}) | bool({N}) | ({A} > {F}).any()""",
    "A": """x | TABLE | COUNTS | x[:2] | LIST
        {A}[{I}:{I}] | ({A} * {N}) | ({A} + {A}) | ({N} / {A}) | ({A} ** {I}) | ({A} // {I})
        {A}[{A} > {F}] | {A}[COUNTS[:2]] | np.where({A} > {F}, {F}, {F}) | np.exp({A})
        np.sort({A}) | np.array([{F}, {N}]) | np.array([{F} for k in range({I} % 5)])
        np.cumsum({A}) | (({A} > 0) + ({A} > 1)) | rng.normal({A}, {F}) | rng.permutation({A})""",
}
BODIES = [
    "return {N}",
    "return {F} + {I}",
    "if {B}:\n        y = {F}\n    elif {B}:\n        y = {N}\n    return y",
    "y = {N}\n    for k in range({I} % 4):\n        y += {N} * k\n    return y",
    "y = np.zeros(3)\n    y[{I}] = {N}\n    y[1:] += y[:2]\n    return y[2]",
    "y = COUNTS.copy()\n    y[{I}] = {N}\n    return y.sum()",
]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 2.5, 1e-9, 1e9, 1e300]


class _Parts(dict):
    def __init__(self, rng, depth):
        self.rng, self.depth = rng, depth

    def __missing__(self, kind):
        kind = self.rng.choice(list("IIFFFB")) if kind == "N" else kind
        plain, *others = FORMS[kind].splitlines()
        is_leaf = self.depth == 0 or self.rng.random() < 0.25
        forms = (plain if is_leaf else " | ".join(others)).split(" | ")
        return self.rng.choice(forms).strip().format_map(_Parts(self.rng, self.depth - 1))


def source(number):
    rng = np.random.default_rng(number)
    return "def f(i, x, rng):\n    " + rng.choice(BODIES).format_map(_Parts(rng, 2))


def inputs(count=40):
    rng = np.random.default_rng(0)
    for _ in range(count):
        x = np.where(rng.random(3) < 0.3, rng.choice(SPECIAL, 3), rng.uniform(-1, 3, 3))
        yield int(rng.integers(3)), x
