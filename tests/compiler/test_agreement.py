"""What a game does only where a run ends, which no trial point reaches, is still Python's."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

import opgd
from opgd.compiler import load

FEES, LIST = np.arange(4.0).reshape(2, 2), [1.0, 2.0]


def run(at_the_end, **options):
    """The action falls to 0, and only there does the data come from `at_the_end`."""
    game = opgd.Game(
        [opgd.Box(0, 1)],
        sample=lambda i, x, rng: at_the_end(i, x, rng) if x[0] < 1e-6 else 0.0,
        loss=lambda i, x, z: x[0],
        loss_gradient=lambda i, x, z: (1.0, 0.0),
    )
    return opgd.simulate(game, opgd.RSGM(), 50, 2, measure=lambda state: state.data, **options)


def grown(i, x, rng):
    total = np.zeros(3)
    total += FEES[0]
    return total[0]


def caught(i, x, rng):
    try:
        return math.sqrt(x[0] - 1)
    except ValueError:
        return 7.0


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda i, x, rng: rng.poisson(x[0] - 1), ValueError),
        (grown, ValueError),
        (lambda i, x, rng: np.add(FEES[0], FEES[1], np.zeros(3))[0], ValueError),
        (lambda i, x, rng: rng.normal(0, x[0] - 1), ValueError),
        (lambda i, x, rng: math.log(x[0]), ValueError),
        (lambda i, x, rng: 1 // i, ZeroDivisionError),
        (lambda i, x, rng: FEES.flat[i + 10**9], IndexError),
        (lambda i, x, rng: FEES[0, i + 2], IndexError),
    ],
)
def test_pythons_error_is_raised(function, error):
    with pytest.raises(error):
        run(function)


@pytest.mark.parametrize(
    ("function", "value", "reason"),
    [
        (lambda i, x, rng: 2 ** -(i + 1), 0.5, "at step"),
        (lambda i, x, rng: (i + 10) ** 30 / 1e30, 1, "at step"),
        (lambda i, x, rng: 1.0 * ((x[0] < 1) + (x[0] < 2)), 1, "truth values"),
        (lambda i, x, rng: len(LIST * 2), 4, "an operator on a list"),
        (caught, 7, "`try`"),
    ],
)
def test_pythons_value_is_used(function, value, reason):
    result = run(function)
    assert result.measures[:, -1] == pytest.approx(value)
    assert reason in result.why_python


def test_a_difference_that_no_guard_knows_is_found_along_the_run(monkeypatch, tmp_path):
    monkeypatch.setenv("OPGD_CACHE", str(tmp_path))
    monkeypatch.setattr("opgd.compiler.vetting.Vetting._on_integers", lambda *arguments: [])
    result = run(lambda i, x, rng: 3 ** -(i + 1))
    assert result.measures[:, -1] == pytest.approx(1 / 3)
    assert "other values of data than Python at x = [0.]" in result.why_python


@pytest.mark.parametrize("own", [np.random.default_rng(1), np.random])
def test_seeds_do_not_share_a_generator_that_is_seldom_used(own):
    def seldom(i, x, rng):
        return own.normal() if rng.random() < 0.02 else 0.0

    game = opgd.Game([opgd.Box(0, 1)], sample=seldom, loss=lambda i, x, z: z)
    options = {"record": range(300), "measure": lambda state: state.data, "workers": 2}
    data = opgd.simulate(game, opgd.RSGM(), 300, 4, **options).measures
    assert len(np.unique(data[data != 0])) == np.count_nonzero(data) > 10


def test_numbas_settings_are_in_the_cache_key(monkeypatch):
    usual = load._toolchain.__wrapped__()
    monkeypatch.setattr("numba.config.BOUNDSCHECK", 0)
    assert load._toolchain.__wrapped__() != usual


def test_without_the_compiler_everything_runs_in_python():
    code = (
        "import opgd\n"
        "for learner in (opgd.DFO(), opgd.KernelOPGD()):\n"
        "    result = opgd.simulate(opgd.games.linear(), learner, 20)\n"
        "    print(result.path, *result.final[0])"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    lines = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    for line, learner in zip(lines.splitlines(), (opgd.DFO(), opgd.KernelOPGD()), strict=True):
        path, *final = line.split()
        expected = opgd.simulate(opgd.games.linear(), learner, 20).final[0]
        assert path == "python" and list(map(float, final)) == pytest.approx(expected)


def test_a_seed_on_the_python_path_does_not_depend_on_those_before_it():
    class Simulator:
        def draw(self, i, x, rng):
            return x[0] + rng.normal()

    weights = np.array([0.3, 0.7, 0.11])
    game = opgd.Game(
        [opgd.Box(-1, 1, size=3)],
        sample=Simulator().draw,
        loss=lambda i, x, z: np.exp(weights @ x - z / 9) + x @ x,
    )
    both, alone = (opgd.simulate(game, opgd.RSGM(), 600, seeds, workers=1) for seeds in (2, [1]))
    assert both.final[1].tobytes() == alone.final[0].tobytes()


def test_a_loss_may_refer_to_a_variable_that_was_never_set():
    def taxed(tax):
        if tax:
            rate = tax / 100
        return lambda i, x, z: (x[0] - z) ** 2 + (rate * x[0] if tax else 0)

    game = opgd.Game([opgd.Box(0, 5)], response=lambda i, x: 2.0, loss=taxed(0))
    result = opgd.simulate(game, opgd.RSGM(step_size=0.5), 600)
    assert result.final.item() == pytest.approx(2) and "unset variable" in result.why_python
