import runpy
from pathlib import Path

import numpy as np
import pytest

import opgd

pytestmark = pytest.mark.filterwarnings("error::opgd.ConvergenceWarning")


def run(name):
    return runpy.run_path(Path(__file__).parents[1] / "examples" / name, run_name="__main__")


def test_cournot():
    names = run("cournot.py")
    assert names["result"].path == "compiled"
    np.testing.assert_allclose(names["learnt"], opgd.nash(names["game"]), atol=0.02)


def test_admissions(capsys):
    run("admissions.py")
    kernel, repeated = (
        float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[1:]
    )
    assert kernel < repeated / 10


def test_black_box():
    np.testing.assert_allclose(run("black_box.py")["online"].action, 4, atol=0.2)
