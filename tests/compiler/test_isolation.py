"""How code compiles depends neither on where it lives nor on what opgd has compiled before."""

import numba
import numpy as np
import pytest

from opgd.compiler.load import compiled


@pytest.mark.parametrize("module", ["mine", "opgd.learners.mine", "opgd.estimators.mine"])
def test_a_function_may_allocate_and_is_checked_in_any_module(module):
    scope = {"__name__": module, "np": np}
    exec("def entry(arguments): return (np.arange(3.0) + 1)[arguments[0]]", scope)
    entry = compiled(scope["entry"], (0,))
    assert entry((2,)) == 3
    with pytest.raises(IndexError):
        entry((3,))


@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.ones(2, np.int64) @ a[0],
        lambda a: np.dot(np.ones(2, np.int64), a[0]),
        lambda a: np.array(a[0]).sum(),
    ],
)
def test_a_users_own_numba_is_as_it_was(function):
    arguments = (np.array([1.0, 2]),)
    assert compiled(function, arguments)(arguments) == 3
    with pytest.raises(numba.TypingError):
        numba.njit(function)(arguments)
