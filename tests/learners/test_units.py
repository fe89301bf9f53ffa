"""A default run is the same in any units."""

import numpy as np
import pytest
from market import LEVEL, SLOPES

import opgd
from opgd import Ball, Box, Simplex
from opgd.fields import views
from opgd.game.convention import stencil
from opgd.run.engine import Engine
from opgd.run.state import new_memory

NINE = [
    "AffineOPGD",
    "AGM",
    "BanditOPGD",
    "DerivativeFree",
    "DFO",
    "KernelOPGD",
    "LinearOPGD",
    "RSGM",
    "SGM",
]


def response(i, x, p):
    first = second = 0.0
    for k in range(3):
        first += SLOPES[i, 0, k] * (x[k] - p.origin[k]) / p.unit[k]
        second += SLOPES[i, 1, k] * (x[k] - p.origin[k]) / p.unit[k]
    return p.data[0] * first, p.data[1] * second


def loss(i, x, z, p):
    cost = -0.5 * z[0] / p.data[0]
    for k in range(i, 2 * i + 1):
        own = (x[k] - p.origin[k]) / p.unit[k]
        cost += (own - LEVEL) ** 2 - 0.25 * own * z[1] / p.data[1]
    return p.money[i] * cost


def run(learner, sets, unit=(1, 1, 1), origin=(0, 0, 0), data=(1, 1), money=(1, 1), start=None):
    """The actions of a short run, converted back."""
    given = {"unit": unit, "origin": origin, "data": data, "money": money}
    parameters = {name: np.array(value, float) for name, value in given.items()}
    game = opgd.Game(
        sets,
        response=response,
        noise=[0.1 * parameters["data"]] * 2,
        loss=loss,
        parameters=parameters,
        start=start,
    )
    return (in_python(game, learner, 40) - origin) / unit


def in_python(game, learner, steps):
    """The action after each step. Not even the learner compiles, as each set would cost that."""
    engine, rng = Engine(game, learner), np.random.default_rng(0)
    states, actions = [views(engine.first_state)], np.empty((steps, game.size))
    states[0].x[:] = game.first_action(rng)
    advance = engine.loop(engine.begin(engine.draw), engine.differentiate, engine.update)
    memory = new_memory(engine.method, steps)
    advance((states, memory, rng, game.extra, 0, np.arange(steps) + 1, actions, None))
    return actions


@pytest.mark.parametrize("name", NINE)
def test_no_default_depends_on_units(name):
    learner, unit = getattr(opgd, name)(), np.array([1e4, 1e-3, 7])
    origin = np.array([-3e4, 5e-3, 70]) * (name != "LinearOPGD")
    low, high = origin, origin + unit
    boxes = [Box(low[0], high[0]), Box(low[1:], high[1:])]
    changed = run(learner, boxes, unit, origin, data=(1e-7, 1e6), money=(1e9, 1e-6))
    plain = run(learner, [Box(0, 1), Box(0, 1, size=2)])
    assert np.ptp(plain, axis=0).min() > 1e-3
    np.testing.assert_allclose(changed, plain, atol=1e-5)


@pytest.mark.parametrize("name", ["AGM", "DFO", "SGM"])
@pytest.mark.parametrize(
    "second",
    [
        lambda size: Ball([0, 0], size),
        lambda size: Simplex(2, size),
        lambda size: Box(-np.inf, np.inf, size=2),
    ],
    ids=["ball", "simplex", "unbounded"],
)
def test_nor_in_other_sets(name, second):
    plain, changed = (
        run(
            getattr(opgd, name)(),
            [Box(0, np.inf), second(size)],
            unit=[size] * 3,
            start=size * np.array([0.9, 0.8, 0.2]),
        )
        for size in (1, 300)
    )
    np.testing.assert_allclose(changed, plain, atol=1e-5)


def test_an_unbounded_action_travels_far_beyond_its_start():
    game = opgd.Game(
        [Box(-np.inf, np.inf)],
        response=lambda i, x: 1e4,
        noise=1,
        loss=lambda i, x, z: (x[0] - z) ** 2,
        start=[0],
    )
    assert in_python(game, opgd.RSGM(), 2000)[-1, 0] == pytest.approx(1e4, rel=1e-3)


@pytest.mark.parametrize(
    ("value", "low", "high", "unit"),
    [(1e6 + 0.5, 1e6, 1e6 + 1, 1), (0, -1e12, 1e12, 1e12), (3e-9, -np.inf, np.inf, 1e-9)],
)
def test_a_difference_quotient_suits_the_unit(value, low, high, unit):
    left, right = stencil(value, low, high, 6e-6)
    assert 1e-11 < (right - left) / unit < 0.1
