"""What needs JAX runs in a process of its own, since the other tests fork, and JAX then hangs."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def quartic_cost(i, x):
    own = x[:2] if i == 0 else x[2:]
    return (own**4).sum() / 4 + (own**2).sum() + (1 - 2 * i) * x[0] * x[2] - 4 * x[1] - x[2]


def nashopts_equilibrium():
    from nashopt import GNEP

    losses = [lambda x, i=i: quartic_cost(i, x) for i in range(2)]
    game = GNEP([2, 1], losses, lb=-np.ones(3), ub=np.ones(3))
    return np.asarray(game.solve(np.zeros(3), verbose=0).x)


def ends_over_seeds():
    """Of linear OPGD in NumPy and in JAX, and then of kernel OPGD."""
    from benchmarks import over_seeds

    rng, steps, seeds = np.random.default_rng(0), 1000, 30
    ends = [
        over_seeds.numpy_linear(steps, seeds, rng).T,
        over_seeds.jax_linear(steps, seeds)(),
        over_seeds.numpy_kernel(steps, seeds, rng, range(steps))().T,
        over_seeds.jax_kernel(steps, seeds, rng, range(steps))(),
    ]
    return [np.asarray(x) for x in ends]
