"""Ctrl-C stops whatever is running."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest


def assert_ctrl_c_stops(script, *arguments):
    """Once it has written a dot, and has gone on for another second."""
    command = [sys.executable, "-c", script, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1] / "support", **pipes) as process:
        try:
            assert process.stdout.read(1) == b"."
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
            # The pipes close only when every worker process has ended too.
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


ENDLESS = """
import os, signal, sys
import opgd
from market import market

def announce(state):
    if state.x.any():
        os.write(1, b".")
    return 0

signal.signal(signal.SIGINT, signal.default_int_handler)
options = {"workers": int(sys.argv[1]), "compile": sys.argv[2] == "compiled"}
opgd.simulate(market(), opgd.RSGM(), 10**12, 2, record=[1000], measure=announce, **options)
"""


@pytest.mark.parametrize("arguments", ["1 compiled", "2 compiled", "2 python"])
def test_ctrl_c_stops_a_run_of_hours(arguments):
    assert_ctrl_c_stops(ENDLESS, *arguments.split())


ENDLESS_GAME = """
import os, signal, sys
import opgd

def forever(i, x):
    while x[0] < 1e-3:
        pass
    return 0.0

def for_years(i, x):
    total = 0.0
    if x[0] < 1e-3:
        for _ in range(1_000_000_000_000_000):
            total = total / 2 + x[0] - total * total
    return total

response = globals()[sys.argv[3]]
signal.signal(signal.SIGINT, signal.default_int_handler)
game = opgd.Game([opgd.Box(0, 1)], response=response, loss=lambda i, x, z: x[0], start=[1])
options = {"workers": int(sys.argv[1]), "compile": sys.argv[2] == "compiled"}
assert opgd.simulate(game, opgd.RSGM(), 1, **options).path == sys.argv[2]
os.write(1, b".")
opgd.simulate(game, opgd.RSGM(), 1000, 2, **options)
"""


@pytest.mark.parametrize(
    "arguments",
    ["1 compiled forever", "2 compiled forever", "2 python forever", "1 compiled for_years"],
)
def test_ctrl_c_stops_a_game_that_loops_forever(arguments):
    assert_ctrl_c_stops(ENDLESS_GAME, *arguments.split())


ENDLESS_LOSS = """
import os, signal
import numpy as np, opgd
from opgd.equilibrium import batched, model

def loss(i, x, z):
    while z > 100:
        pass
    return z * x[0]

signal.signal(signal.SIGINT, signal.default_int_handler)
batched.WORTH_COMPILING = 0
with model.modelled(opgd.Game([opgd.Box(0, 1)], response=lambda i, x: 0.0, loss=loss), 2) as solver:
    solver.batched.losses(0, np.ones(1), np.zeros((9, 1)))
    assert all(solver.batched._compiled.values())
    os.write(1, b".")
    solver.batched.losses(0, np.ones(1), np.full((9, 1), 999.0))
"""


def test_ctrl_c_stops_a_solver_in_compiled_code():
    assert_ctrl_c_stops(ENDLESS_LOSS)
