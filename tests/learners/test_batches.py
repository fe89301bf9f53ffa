"""Batches, and numbers as schedules."""

import numpy as np
import pytest
from market import market

import opgd
from opgd import PowerLaw
from opgd.run.engine import Engine

ETA = PowerLaw(0.5, 3)


def path(game, learner, steps):
    """The action after each of the engine's steps, and the gradient that each observed."""
    online, actions, gradients = opgd.Online(game, learner), [], []
    rng = np.random.default_rng(0)
    for _ in range(steps):
        actions.append(online.action)
        (x,) = online.ask()
        data = [game.draw(i, x, rng) for i in range(2)]
        gradients.append(np.concatenate([game.gradients_at(i, x, data[i])[0] for i in range(2)]))
        online.tell([data])
    return np.array([*actions, online.action]), np.array(gradients)


def test_a_number_is_a_constant_schedule():
    assert opgd.RSGM(step_size=0.1) == opgd.RSGM(step_size=PowerLaw(0.1, power=0))
    assert opgd.KernelOPGD(ridge=0).ridge(7) == 0


@pytest.mark.parametrize("setting", [{"step_size": -1}, {"step_size": True}, {"batch": 0}])
def test_a_bad_number_is_refused(setting):
    with pytest.raises(opgd.InputError, match=f"RSGM's {next(iter(setting))}"):
        opgd.RSGM(**setting)


def test_an_update_takes_the_mean_gradient_with_its_own_step_size():
    game = market()
    actions, gradients = path(game, opgd.RSGM(step_size=ETA, batch=3), 6)
    for update in (1, 2):
        start, end = 3 * update - 3, 3 * update
        assert (actions[start:end] == actions[start]).all()
        moved = actions[start] - ETA(update) * gradients[start:end].mean(axis=0)
        np.testing.assert_allclose(actions[end], game.project(moved))


@pytest.mark.parametrize(
    "name", ["AffineOPGD", "AGM", "BanditOPGD", "KernelOPGD", "LinearOPGD", "SGM"]
)
def test_the_method_states_its_batch(name):
    assert Engine(market(), getattr(opgd, name)(batch=4)).method.batch == 4


def test_a_batch_of_directions_moves_once():
    learner = opgd.DerivativeFree(step_size=1e-3, radius=0.01, batch=3)
    actions = path(market(), learner, 9)[0]
    assert np.flatnonzero(np.diff(actions, axis=0).any(axis=1)).tolist() == [2, 5, 8]
