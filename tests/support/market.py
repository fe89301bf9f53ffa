"""The game that most library tests share, so that each learner compiles for it only once."""

import numpy as np

import opgd
from opgd.learners import all_learners

#: By agent, data value and coordinate.
SLOPES = np.array([[[0.8, 0.2, -0.1], [0.4, 0.0, 0.1]], [[0.1, 0.6, 0.1], [-0.2, 0.1, 0.7]]])
OWN = [slice(0, 1), slice(1, 3)]
LEVEL = 0.3


def response(i, x, p):
    a = p.slopes[i]
    return (
        p.intercept + a[0, 0] * x[0] + a[0, 1] * x[1] + a[0, 2] * x[2],
        p.intercept + a[1, 0] * x[0] + a[1, 1] * x[1] + a[1, 2] * x[2],
    )


def sample(i, x, rng, p):
    first, second = response(i, x, p)
    if p.noise == 0:  # leaves the stream alone, as a live system does
        return first, second
    return first + p.noise * rng.standard_normal(), second + p.noise * rng.standard_normal()


def loss(i, x, z, p):
    cost = (x[0] - LEVEL) ** 2 if i == 0 else (x[1] - LEVEL) ** 2 + (x[2] - LEVEL) ** 2
    return p.scale * (cost - 0.5 * z[0] - 0.25 * z[1] * x[2 * i])


def market(noise=0.1, intercept=0.0, scale=1.0):
    """Agents with one and two coordinates, each of whom sees two data values."""
    values = {"noise": noise, "intercept": intercept, "scale": scale}
    return opgd.Game(
        [opgd.Box(0, 1), opgd.Box(0, 1, size=2)],
        response=response,
        sample=sample,
        loss=loss,
        parameters={"slopes": SLOPES, **{name: float(value) for name, value in values.items()}},
    )


def observe(game, actions):
    """Noise-free data for each row of `actions`."""
    return [[game.mean(i, x) for i in range(game.agents)] for x in actions]


def drive(online, game, steps):
    for _ in range(steps):
        online.tell(observe(game, online.ask()))
    return online


def saved_bytes(online, folder):
    """All of a learner's state."""
    online.save(folder / "state.npz")
    with np.load(folder / "state.npz") as archive:
        return {name: archive[name].tobytes() for name in archive}


#: The learners whose steps are compiled. The others work on batches, in plain Python.
STEPWISE = {
    name: cls for name, cls in all_learners().items() if not issubclass(cls, opgd.BatchLearner)
}
