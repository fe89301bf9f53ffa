import pytest

import opgd
from opgd import PowerLaw
from opgd.replication.settings.building import build, call_checked


def test_a_learner_from_plain_data():
    spec = {"learner": "KernelOPGD", "kernel": {"kind": "Matern"}, "ridge": {"scale": 2}}
    assert build(spec) == opgd.KernelOPGD(kernel=opgd.Matern(), ridge=PowerLaw(2))
    with pytest.raises(opgd.InputError, match="did you mean 'ridge'"):
        build({"learner": "KernelOPGD", "rigde": {"scale": 2}})


def test_a_function_that_takes_any_keyword():
    assert call_checked(lambda first, **rest: (first, rest), {"first": 1, "b": 2}) == (1, {"b": 2})
