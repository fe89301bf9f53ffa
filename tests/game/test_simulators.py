"""Games whose data come from one call for all agents, or for a whole batch of joint actions."""

import sys
import types

import numpy as np
import pytest

import opgd
from opgd import Box
from opgd.replication.provenance.user_game import UserGame


class Tensor:
    """What opgd uses of a PyTorch tensor that needs gradients."""

    def __init__(self, values, requires_grad=True):
        self.values, self.requires_grad = values, requires_grad

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad")
        return self.values

    def detach(self):
        return Tensor(self.values, requires_grad=False)

    def cpu(self):
        return self

    double = cpu


def market(x, rng):
    """The firms' prices share a shock."""
    price = 6 - x[0] - x[1] + rng.normal()
    return price, price + 1


def markets(actions, rng):
    prices = 6 - actions[:, 0] - actions[:, 1] + rng.normal(size=len(actions))
    return Tensor(np.stack([prices, prices + 1], axis=1))


def game(simulator=market, **parts):
    sound = {"response": lambda i, x: 6 + i - x[0] - x[1], "loss": lambda i, x, z: -z * x[i]}
    return opgd.Game([Box(0, 5)] * 2, simulator=simulator, **sound | parts)


def logged(calls):
    def simulator(actions, rng):
        calls.append(len(actions))
        return markets(actions, rng)

    return simulator


def draw_all(of, x):
    out = np.zeros((of.agents, of.data_size))
    of.calls.sample_all(np.array(x, float), out, of.noise, np.random.default_rng(1), of.extra)
    return out


def test_an_ordinary_game_draws_for_all_agents_in_turn():
    linear, rng = opgd.games.linear(), np.random.default_rng(1)
    expected = [linear.draw(i, np.array([0.2, 0.7]), rng) for i in range(2)]
    assert np.array_equal(draw_all(linear, [0.2, 0.7]), expected)
    assert linear.draw_batch is None


def test_all_three_ways_to_call_a_simulator_give_one_run():
    def run(of, **options):
        shared = lambda state: state.data[0, 1, 0] - state.data[0, 0, 0]  # noqa: E731
        return opgd.simulate(of, opgd.AffineOPGD(), steps=300, seeds=2, measure=shared, **options)

    batched = game(markets, batched=True)
    compiled, forked = run(game()), run(batched, workers=2)
    assert (compiled.path, forked.path) == ("compiled", "python")
    assert "batched" in forked.why_python
    for other in (forked, run(game(), compile=False, workers=1)):
        assert other.actions == pytest.approx(compiled.actions, abs=1e-6)
    assert compiled.measures[:, 1:] == pytest.approx(1)  # the common shock cancels
    assert forked.equilibria[0] == pytest.approx([5 / 3, 8 / 3])
    assert np.array_equal(draw_all(batched, [1, 2]), draw_all(game(), [1, 2]))


def test_a_simulator_of_mixed_types_and_lengths_compiles():
    def simulator(x, rng, p):
        return rng.poisson(p.rate + x[0]), (x[1], rng.random())

    mixed = game(simulator, response=None, loss=lambda i, x, z, p: x[i], parameters={"rate": 2})
    assert mixed.data_sizes.tolist() == [1, 2]
    result = opgd.simulate(mixed, opgd.RSGM(), steps=5)
    assert result.path == "compiled", result.why_python


def test_a_step_is_one_call_of_a_batched_simulator():
    calls = []
    batched = game(logged(calls), batched=True)
    calls.clear()
    opgd.simulate(batched, opgd.AffineOPGD(), steps=25)
    assert [rows for rows in calls if rows > 1] == [3] * 25  # single rows probe for hidden state


def test_the_solvers_draw_in_one_call():
    calls = []
    squared = game(logged(calls), batched=True, loss=lambda i, x, z: z**2)
    assert opgd.expected_loss(squared, [1, 2], draws=5000) == pytest.approx([10, 17], abs=0.1)
    assert 5000 in calls
    assert len(calls) < 1000


def test_a_simulator_is_not_fit_to_fork_once_jax_is_loaded(monkeypatch):
    for name in ("jax", "torch"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    assert game().survives_fork
    monkeypatch.setitem(sys.modules, "jax", types.ModuleType("jax"))
    assert not game().survives_fork
    assert opgd.games.linear().survives_fork


def test_a_batch_may_hold_matrices():
    def simulator(actions, rng):
        return actions[:, :, None, None] * np.arange(6).reshape(2, 3)

    matrices = game(simulator, batched=True, response=None, loss=lambda i, x, z: z[1, 0])
    data = matrices.draw_batch(np.array([[1.0, 2]]), None)
    assert data.tolist() == [[[0, 1, 2, 3, 4, 5], [0, 2, 4, 6, 8, 10]]]
    assert matrices.loss_at(1, np.ones(2), draw_all(matrices, [1, 2])[1]) == 6


@pytest.mark.parametrize("batched", [False, True])
def test_a_snapshot_keeps_what_the_simulator_saw(batched):
    level = np.array([1.0])
    original = game(lambda x, rng: level * x, batched=batched, response=None)
    draw_all(original, [1, 2])
    twin = original.as_it_is_now()
    level[0] = 5
    assert (draw_all(twin, [1, 2]).sum(), draw_all(original, [1, 2]).sum()) == (3, 15)


@pytest.mark.parametrize("batched", [False, True])
def test_the_workflow_sees_a_change_behind_a_simulator(batched, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "import os, opgd\n"
        "game = opgd.Game([opgd.Box(0, 1)] * 2, loss=lambda i, x, z: x[i],\n"
        f"    batched={batched}, simulator=lambda x, rng: x * float(os.environ['LEVEL']))\n"
    )

    def identity(level):
        monkeypatch.setenv("LEVEL", level)
        return UserGame({"file": "mine.py"}).identity

    first, changed = identity("1"), identity("2")
    assert identity("1") == first
    assert changed["parts"]["simulator"] != first["parts"]["simulator"]
    assert changed["answers"] != first["answers"]


@pytest.mark.parametrize(
    ("simulator", "batched", "message"),
    [
        (None, True, "needs simulator="),
        (lambda x, rng: x[0], False, "an entry for each of 2 agents"),
        (lambda x, rng: x[2], False, r"simulator\(x, rng\) failed at .* IndexError"),
        (lambda x, rng: (1, np.nan), False, r"simulator\(x, rng\) returns .* must be finite"),
        (lambda x, rng: [Tensor(x[0])] * 2, False, "detach it"),
        (lambda x, rng: x + rng.random(), False, "simulator and response contradict"),
        (lambda x, rng: x + rng.random(x.shape), True, "simulator and response contradict"),
        (lambda x, rng: x.T, True, r"must return the shape \(3, 2\) .* not \(2, 3\)"),
        (lambda x, rng: x.squeeze(), True, r"must return the shape \(1, 2\) .* not \(2,\)"),
        (lambda x, rng: [[1, [2, 3]]] * len(x), True, "as many values for each agent"),
        (lambda x, rng: x * [1, np.inf], True, r"gave agent 1 \[inf\] in row 0"),
    ],
)
def test_a_wrong_simulator_is_refused(simulator, batched, message):
    with pytest.raises(opgd.InputError, match=message):
        game(simulator, batched=batched)


def test_a_batch_that_fails_during_a_run_names_the_action():
    failing = game(
        lambda x, rng: np.where(x == 0, np.nan, x), batched=True, response=None, start=[1, 0]
    )
    with pytest.raises(opgd.InputError, match=r"in row 2, at the joint action x = \[1. 0.\]"):
        opgd.simulate(failing, opgd.AffineOPGD(), steps=3)
