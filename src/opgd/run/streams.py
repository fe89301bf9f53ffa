"""The random numbers of each seed."""

import numpy as np
from numpy.random import Generator


def generator(seed: int, name: str = "", index: int = 0) -> Generator:
    """The stream of one seed, which depends on nothing but these three values."""
    sequence = np.random.SeedSequence(seed, spawn_key=(index, *name.encode()))
    return Generator(np.random.SFC64(sequence))
