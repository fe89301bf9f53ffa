"""A speed-up means something only if the baseline solves the same problem."""

import numpy as np
import pytest
from with_jax import apart, ends_over_seeds

from benchmarks import numpy_loops as loops

LINEAR, COSINE = np.array([0.5, 1]), np.array([0.5, 0.5])


@pytest.mark.parametrize(
    ("loop", "game", "target"),
    [
        (loops.linear_opgd, loops.LinearGame, LINEAR),
        (loops.agm, loops.LinearGame, LINEAR),
        (loops.bandit_opgd, loops.LinearGame, LINEAR),
        (loops.gradient_play, loops.LinearGame, np.zeros(2)),
        (loops.spline_opgd, loops.CosineGame, COSINE),
    ],
)
def test_a_loop_nears_its_point(loop, game, target):
    rng = np.random.default_rng(0)
    assert np.mean([np.sum((loop(game, 2000, rng) - target) ** 2) for _ in range(4)]) < 0.1


@pytest.mark.parametrize("bandwidth", [None, 0.7])
def test_the_market_loop_solves_its_first_order_conditions(bandwidth):
    base, matrix = np.array([[1.0], [2.0]]), -np.array([[[0.5, 0.2]], [[0.1, 1.0]]])
    x = loops.market_opgd(base, matrix, 2000, np.random.default_rng(0), bandwidth)
    assert x == pytest.approx(np.linalg.solve([[3, 0.2], [0.1, 4]], [1, 2]), abs=0.03)


def test_the_versions_over_seeds_converge():
    for x, target in zip(apart(ends_over_seeds), (LINEAR, LINEAR, COSINE, COSINE), strict=True):
        assert np.square(x - target).sum(axis=1).mean() < 0.08
