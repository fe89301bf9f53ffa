"""The random numbers of each seed."""

import gc
import pickle
import random

import numpy as np
from numpy.random import Generator


def generator(seed: int, name: str = "", index: int = 0) -> Generator:
    """The stream of one seed, which depends on nothing but these three values."""
    sequence = np.random.SeedSequence(seed, spawn_key=(index, *name.encode()))
    return Generator(np.random.SFC64(sequence))


def learners_generator(seed: int, name: str = "", index: int = 0) -> Generator:
    """The stream of a learner in plain Python, which is apart from the game's."""
    return generator(seed, f"{name}/learner", index)


class OtherGenerators:
    """Every generator that this process holds now, to tell later whether any was used."""

    def __init__(self) -> None:
        kinds = (np.random.BitGenerator, np.random.RandomState, random.Random)
        is_kind = {kind: issubclass(kind, kinds) for kind in set(map(type, gc.get_objects()))}
        self.found = [each for each in gc.get_objects() if is_kind.get(type(each))]
        self.before = self._states()

    def _states(self) -> list[bytes]:
        # Pickling is the one way to read all their states. Nothing is ever unpickled.
        return [pickle.dumps(each) for each in self.found if type(each) is not random.SystemRandom]

    def have_drawn(self) -> bool:
        return self._states() != self.before
