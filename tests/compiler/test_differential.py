"""Compiled game code gives Python's value, or stops and leaves the step to Python."""

import warnings
from collections import Counter

import expressions
import numpy as np
import pytest

from opgd.compiler import guards
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.load import compiled
from opgd.compiler.primitives import calls_game
from opgd.run.streams import generator


def as_game(source):
    scope = dict(expressions.SCOPE)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(source, scope)
    function = scope["f"]

    @calls_game
    def entry(arguments):
        return function(*arguments) * 1.0

    return function, compiled(entry, (0, np.zeros(3), generator(0)))


def outcomes(source):
    """How often compiled code agreed, stopped where Python fails, and stopped needlessly."""
    try:
        function, machine_code = as_game(source)
    except NotCompilableError:
        return Counter(refused=1)
    seen = Counter(compiled=1)
    for seed, (i, x) in enumerate(expressions.inputs()):
        ours, theirs = generator(seed), generator(seed)
        try:
            value = machine_code((i, x.copy(), ours))
        except Exception:
            value = None
        if value is None and ("**" in source or "<<" in source):
            continue  # Python may need hours for such an integer
        try:
            with warnings.catch_warnings(action="ignore"):
                python = float(function(i, x.copy(), theirs))
        except Exception as error:
            python = error
        if value is None:
            seen["stopped" if isinstance(python, Exception) else "needless"] += 1
            continue
        case = f"{source}\nat i = {i}, x = {x.tolist()}: {value} against {python!r}"
        assert not isinstance(python, Exception), case
        assert np.isclose(value, python, rtol=1e-9, atol=1e-12, equal_nan=True), case
        assert ours.random() == theirs.random(), case
        seen["agreed"] += 1
    return seen


@pytest.mark.parametrize("first", [0, 50, 100])
def test_generated_code(first):
    seen = sum((outcomes(expressions.source(k)) for k in range(first, first + 50)), Counter())
    assert seen["compiled"] > seen["refused"], seen
    assert seen["agreed"] > 3 * seen["needless"] and seen["stopped"] > 50, seen


def test_every_draw_that_compiles_is_numpys():
    arguments = {
        "binomial": "int(1 + 300 * x[0]), x[1]",
        "negative_binomial": "1 + 9 * x[0], x[1]",
        "poisson": "40 * x[0]",
        "geometric": "x[0]",
        "uniform": "x[0], 1 + x[1]",
        "triangular": "0.0, x[0], 1.0",
        "permutation": "x",
        "shuffle": "x",
    }
    calls = []
    for name, check in guards.DRAWS.items():
        count = check.py_func.__code__.co_argcount if check else 0
        call = f"rng.{name}({arguments.get(name, ', '.join(f'3 * x[{k}]' for k in range(count)))})"
        calls.append({"permutation": f"{call}[0]", "shuffle": f"0; {call}"}.get(name, call))
    body = "".join(f"\n    if i == {k}: y = {call}" for k, call in enumerate(calls))
    function, machine_code = as_game(f"def f(i, x, rng):\n    y = 0.0{body}\n    return y + x[0]")
    for k, call in enumerate(calls):
        ours, theirs = generator(k), generator(k)
        for x in np.random.default_rng(0).uniform(0.01, 1, (1000, 3)):
            value = machine_code((k, x.copy(), ours))
            assert value == pytest.approx(function(k, x.copy(), theirs), rel=1e-12), (call, x)
