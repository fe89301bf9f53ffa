import numpy as np

from opgd.compiler.load import compiled
from opgd.compiler.primitives import borrow
from opgd.run.streams import generator


def draws(arguments):
    rng, out = borrow(arguments[0]), arguments[1]
    for k in range(len(out) - 12):
        out[k] = rng.standard_normal()
    out[-12], out[-11] = rng.normal(), rng.normal(1, scale=2.0)
    out[-10:-6] = rng.standard_normal((2, 2)).ravel()
    out[-6:-4], out[-4:-2] = rng.normal(0, 3, 2), rng.normal(np.arange(2.0), 3)
    out[-2], out[-1] = rng.random(), rng.standard_exponential()


def test_compiled_draws_are_numpys_bit_for_bit():
    ours, numpys = np.zeros((2, 500_000))
    compiled(draws, (generator(0), ours))((generator(0), ours))
    draws((generator(0), numpys))
    assert (np.abs(ours) > 3.7).sum() > 50  # so the tail's own branch ran
    assert np.array_equal(ours, numpys)
