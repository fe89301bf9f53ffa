"""Games written as researchers write them give the same answers on both paths."""

import functools
import itertools
import math
import types
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import opgd

LIST, NESTED, MIXED = [1, 0.5], [[1, 0], [0.5, 0.5]], (1, 0.5)
TABLE = {"gain": 2, "shift": np.array([0.5, 1]), "inner": {"costs": [1, 2]}}
WHOLE = np.array([[1, 2], [0, 1]])


@dataclass(frozen=True, slots=True)
class Settings:
    gain: float = 1
    shift: tuple = (1, 2)

    @property
    def double(self):
        return 2 * self.gain


SETTINGS, SPACE = Settings(), types.SimpleNamespace(weights=np.ones(2))


def blend(x, first=1, second=2.0):
    return first * x[0] + second * x[1]


def scaled(offset, i, x, factor):
    return offset + factor * x[i]


PARTIAL = functools.partial(scaled, 1, factor=1.5)
NOTEBOOK = {}
exec("import math\nRATE = 2\ndef wave(i, x): return RATE * math.sin(x[i])", NOTEBOOK)
wave = NOTEBOOK["wave"]


def containers(i, x, defaults=LIST):
    """One value for each style, so that they all share one compilation."""
    return (
        LIST[i] * x[i] + NESTED[i][0] + MIXED[i] + defaults[i],
        np.sum(x - LIST) + np.array(NESTED)[i, 0] + max(LIST),
        TABLE["gain"] * x[i] + TABLE["shift"][i] + TABLE["inner"]["costs"][i],
        SETTINGS.gain * x[i] + SETTINGS.shift[i] + SPACE.weights[i],
        blend(x, second=3) + blend(x),
        PARTIAL(i, x),
        wave(i, x),
        np.dot(LIST, x) + (WHOLE @ x)[i],
        np.clip(x[i], 0.2, 0.4),
        1,
    )


def loss(i, x, z):
    return (x[i] - 0.5) ** 2 - 0.1 * np.sum(z)


def run(steps=20, seeds=2, *, options=None, **functions):
    game = opgd.Game([opgd.Box(0, 1)] * 2, **{"loss": loss, **functions})
    return opgd.simulate(
        game, opgd.RSGM(), steps, seeds, measure=lambda state: state.data, **options or {}
    )


@pytest.mark.parametrize(
    "functions",
    [
        {"response": containers, "noise": 1},
        {
            "response": lambda i, x: x[: i + 1],
            "noise": [0.1, [0.2, 0]],
            "loss": lambda i, x, z: np.where(z[i] > 0.5, z[i], 0.0) + x[i] ** 2,
        },
        {
            "sample": lambda i, x, rng, p: [p.table[i] @ x + rng.normal(), rng.poisson(p.rate)],
            "loss": lambda i, x, z, p: 0 if x[i] < 0.1 else x[i] * z[0],
            "parameters": {"table": NESTED, "rate": 3},
        },
    ],
    ids=["containers", "data sizes", "parameters"],
)
def test_ordinary_styles_compile(functions):
    compiled, python = run(**functions), run(**functions, options={"compile": False})
    assert compiled.why_python is None
    np.testing.assert_allclose(compiled.measures, python.measures, atol=1e-8)
    np.testing.assert_allclose(compiled.actions, python.actions, atol=1e-8)


def counting():
    calls = 0

    def sample(i, x, rng):
        nonlocal calls
        calls += 1
        return float(calls)

    return sample


@pytest.mark.parametrize(
    ("functions", "reason"),
    [
        ({"response": lambda i, x: 2**-i * x[i]}, "leaves to Python"),
        ({"response": lambda i, x: SETTINGS.double}, "`SETTINGS` is a Settings"),
        ({"response": lambda i, x: math.fsum(x)}, "of test_styles.py"),
        ({"sample": lambda i, x, rng: np.random.normal()}, "global random"),  # noqa: NPY002
        ({"sample": counting()}, "nonlocal"),
    ],
)
def test_the_rest_runs_in_python_and_says_why(functions, reason):
    result = run(**functions)
    assert result.path == "python"
    assert reason in result.why_python


def test_a_scipy_model_gives_the_same_bits_in_processes():
    def sample(i, x, rng):
        return stats.norm.rvs(x[i], 0.1, random_state=rng)

    alone, shared = (run(seeds=3, sample=sample, options={"workers": n}) for n in (1, 2))
    assert shared.path == "python"
    assert np.array_equal(alone.measures, shared.measures)
    twin = run(seeds=3, response=lambda i, x: x[i], noise=0.1, options={"compile": False})
    np.testing.assert_allclose(shared.measures, twin.measures)


def test_a_stateful_simulator_is_not_copied_into_processes():
    class Simulator:
        def __init__(self):
            self.clock = itertools.count()

        def sample(self, i, x, rng):
            return float(next(self.clock))

    alone, asked = (run(seeds=3, sample=Simulator().sample, options={"workers": n}) for n in (1, 2))
    assert np.array_equal(alone.measures, asked.measures)
    assert len(np.unique(asked.measures)) == asked.measures.size


def test_an_error_in_a_worker_process_reaches_the_caller():
    def response(i, x):
        if abs(x[0] - 0.5) < 1e-3:
            raise LookupError("no demand there")
        return 0.0

    with pytest.raises(LookupError, match="no demand there"):
        run(500, response=response, options={"compile": False, "workers": 2})
