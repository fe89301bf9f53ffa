"""A result is a value: it belongs to the game as it was, and outlives it."""

import pickle
import types
from pathlib import Path

import numpy as np
import pytest

import opgd
from opgd import Box, Game


def cournot(**changes):
    parts = {"response": lambda i, x: 6 - x[0] - x[1], "loss": lambda i, x, z: -z * x[i]}
    return Game([Box(0, 5)] * 2, **parts | changes)


def brief(game, seeds=1):
    return opgd.simulate(game, opgd.RSGM(), 1, seeds, compile=False, workers=1)


CHANGES = {
    "global": ("a = 6\ndef f(i, x): return a - x.sum()", "a = 9"),
    "array": ("a = np.array([6.0])\ndef f(i, x): return a[0] - x.sum()", "a[0] = 9"),
    "helper": ("g = lambda: 6\ndef f(i, x): return g() - x.sum()", "g = lambda: 9"),
    "module": ("m.a = 6\ndef f(i, x): return m.a - x.sum()", "m.a = 9"),
    "object": (
        "class M:\n  def f(s, i, x): return s.a - x.sum()\no = M(); o.a = 6; f = o.f",
        "o.a = 9",
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_later_change_does_not_reach_it(name):
    scope = {"np": np, "m": types.ModuleType("mine")}
    exec(CHANGES[name][0], scope)
    result = brief(cournot(response=scope["f"]))
    exec(CHANGES[name][1], scope)
    assert result.equilibria == pytest.approx(np.array([[2, 2]]))


def test_a_change_that_no_copy_can_hold_off_is_refused(tmp_path):
    (tmp_path / "level").write_text("6")
    result = brief(cournot(response=lambda i, x: float((tmp_path / "level").read_text()) - x.sum()))
    (tmp_path / "level").write_text("9")
    with pytest.raises(opgd.InputError, match="changed since this run"):
        result.errors()
    assert result.errors([2, 2]).shape == (1, 1)


def test_each_seed_is_measured_from_its_nearest_equilibrium():
    game = Game([Box(-1, 1)] * 2, response=lambda i, x: x[1 - i], loss=lambda i, x, z: -z * x[i])
    result = opgd.simulate(game, opgd.RSGM(), 1000, 20)
    assert result.errors()[:, -1].max() < 1e-12
    assert sorted(result.equilibria.tolist()) == [[-1, -1], [1, 1]]
    assert "the nearest of" in result.reference and result.reference in repr(result)


def test_it_is_stored_and_pickled_without_its_game(tmp_path):
    result = opgd.simulate(cournot(noise=1), opgd.RSGM(), 100, 3, measure=lambda state: state.data)
    result.save(tmp_path / "result.npz")
    for copy in (opgd.load(tmp_path / "result.npz"), pickle.loads(pickle.dumps(result))):
        assert repr(copy) == repr(result) and copy.to_frame().equals(result.to_frame())
        assert np.array_equal(copy.errors(), result.errors())
        assert np.array_equal(copy.measures, result.measures)
    with pytest.raises(opgd.InputError, match="not a saved result"):
        opgd.load(Path(__file__).with_name("saved") / "affine.npz")


def test_a_result_of_format_1_opens():
    result = opgd.load(Path(__file__).with_name("saved") / "result_1.npz")
    assert (result.name, result.seeds.tolist(), result.iterations[-1]) == ("RSGM", [0, 1, 2], 100)
    assert result.errors() == pytest.approx(np.square(result.actions - 2).sum(axis=2), rel=1e-5)
    assert result.measures.shape[:2] == result.actions.shape[:2]


def test_a_result_without_an_equilibrium_is_stored_with_the_reason(tmp_path):
    brief(cournot(response=None, sample=lambda i, x, rng: 1.0)).save(tmp_path / "result.npz")
    with pytest.raises(opgd.InputError, match="pass target="):
        opgd.load(tmp_path / "result.npz").errors()


@pytest.mark.parametrize(
    "sample",
    [
        lambda i, x, rng: rng.normal(6.5 - x.sum(), 1),
        lambda i, x, rng: max(0, rng.normal(6 - x.sum(), 3)),  # clipped, unlike its response
        lambda i, x, rng: rng.normal(6 - x.sum() + (abs(x[0] - 2) < 0.1), 1),  # only near (2, 2)
    ],
)
def test_a_sample_with_another_mean_is_refused(sample):
    with pytest.raises(opgd.InputError, match="sample and response contradict"):
        brief(cournot(sample=sample)).errors()


@pytest.mark.parametrize("seed", range(10))
def test_a_heavy_tail_is_no_contradiction(seed):
    spread = 1 + seed / 5

    def sample(i, x, rng):
        return (6 - x.sum()) * rng.lognormal(-(spread**2) / 2, spread)

    assert opgd.nash(cournot(sample=sample)) == pytest.approx([2, 2])


def test_a_stated_equilibrium_is_checked():
    assert brief(cournot(equilibrium=[2.003, 2])).equilibria.tolist() == [[2.003, 2]]
    with pytest.raises(opgd.InputError, match=r"equilibrium .* is none"):
        brief(cournot(equilibrium=[2.2, 2])).errors()


@pytest.mark.parametrize("name", ["linear", "cosine", "tilted", "sine", "pricing"])
def test_our_own_games_state_true_equilibria(name):
    game = getattr(opgd.games, name)()
    assert np.array_equal(brief(game).equilibria[0], game.equilibrium)


def test_a_loss_in_single_precision():
    def loss(i, x, z):
        return np.float32(100) - np.float32(z) * np.float32(x[i])

    cournot(loss=loss, loss_gradient=lambda i, x, z: (-np.float32(z), -np.float32(x[i])))
    with pytest.raises(opgd.InputError, match="differences of the loss"):
        cournot(loss=loss, loss_gradient=lambda i, x, z: (-1.1 * z, -x[i]))
    derived = cournot(loss=loss).gradients_at(0, np.array([1.3, 2]), np.array([2.7]))
    assert np.concatenate(derived) == pytest.approx([-2.7, -1.3], rel=2e-3)
    assert opgd.nash(cournot(loss=loss)) == pytest.approx([2, 2], abs=1e-2)


def test_they_print_what_a_user_wants_to_know():
    game = cournot(noise=1)
    assert repr(game) == "<Game on [Box(0, 5)] * 2, with data from a response with Gaussian noise>"
    online = opgd.Online(cournot(start=[1, 2]), opgd.RSGM())
    assert repr(online) == "<Online RSGM after 0 steps, at [1. 2.]>"
    assert "RSGM: 3 seeds of 1 steps" in repr(brief(game, 3))


def test_a_change_that_shows_only_where_the_run_ended_is_noticed():
    class Market:
        size = 6.0

    game = opgd.Game(
        [opgd.Box(0, 1000)] * 2,
        response=lambda i, x: max(0, Market.size - x[0] - x[1]),
        loss=lambda i, x, z: -z * x[i],
        start=[1, 1],
    )
    result = opgd.simulate(game, opgd.SGM(step_size=opgd.PowerLaw(1, 10)), 200, compile=False)
    Market.size = 9.0
    with pytest.raises(opgd.InputError, match="has changed since this run"):
        result.errors()


def test_changing_what_a_result_returns_leaves_it_alone():
    result = opgd.simulate(opgd.games.linear(), opgd.RSGM(), 20, compile=False)
    before = result.errors()
    result.equilibria[:], result.final[:] = 50, 50
    assert np.array_equal(result.errors(), before)
