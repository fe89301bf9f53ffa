"""Learners in plain Python: the contract, ask and tell, and errors that name the learner."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from market import drive, market, observe, saved_bytes

import opgd
from opgd.learners import all_learners


@dataclass(frozen=True, kw_only=True)
class Mine(opgd.BatchLearner):
    """RSGM on batches. `asks` and `moves` let a test break it."""

    batch: int = 10
    asks: Any = None
    moves: Any = None

    def start(self, run):
        run.history = {"means": [], "pair": (1, np.float64(2))}

    def ask(self, run):
        return self.asks(run) if self.asks else np.tile(run.x, (self.batch, 1))

    def tell(self, run, actions, data):
        run.history["means"].append(data.mean())
        own = [run.game.gradients(i, actions, data[:, i])[0] for i in range(run.game.agents)]
        x = run.game.project(run.x - 3 / (run.t + 10) * np.hstack(own).mean(axis=0))
        run.x = self.moves(x) if self.moves else x


BUNDLED = [cls() for cls in all_learners().values() if issubclass(cls, opgd.BatchLearner)]
every_learner = pytest.mark.parametrize(
    "learner", [Mine(), *BUNDLED], ids=lambda each: type(each).__name__
)


def test_it_takes_the_steps_of_its_compiled_twin():
    twin = opgd.RSGM(step_size=opgd.PowerLaw(3, 10), batch=10)
    ours, theirs = (opgd.simulate(market(), each, samples=505, seeds=2) for each in (Mine(), twin))
    assert ours.path == "compiled"
    assert ours.actions == pytest.approx(theirs.actions, abs=1e-9)
    assert ours.iterations.tolist() == theirs.iterations.tolist() == (ours.samples // 10).tolist()
    assert opgd.simulate(market(), Mine(), steps=7).samples[-1] == 70


@every_learner
def test_a_seed_is_the_same_on_either_path_and_any_workers(learner):
    together = opgd.simulate(market(), learner, 3, 3, workers=1).actions
    apart = opgd.simulate(market(), learner, 3, [2, 1], workers=2, compile=False).actions
    assert apart == pytest.approx(together[[2, 1]], abs=1e-6)
    assert not np.array_equal(together[0], together[1])


@every_learner
@pytest.mark.parametrize("asked", [False, True])
def test_it_runs_live_and_resumes_bit_for_bit(learner, asked, tmp_path):
    game = market(noise=0)
    online = drive(opgd.Online(game, learner, seed=4), game, 2)
    assert online.action == pytest.approx(
        opgd.simulate(game, learner, 2, seed=4).final[0], abs=1e-6
    )
    if asked:
        online.ask()
    online.save(tmp_path / "paused")
    resumed, twin = opgd.Online.load(tmp_path / "paused", game, learner), copy.deepcopy(online)
    states = [saved_bytes(drive(each, game, 2), tmp_path) for each in (online, resumed, twin)]
    assert states[0] == states[1] == states[2]


def test_a_bad_batch_changes_nothing_and_gaps_are_left_out(tmp_path):
    game = market(noise=0)
    online = opgd.Online(game)
    data, before = np.array(observe(game, online.ask())), saved_bytes(online, tmp_path)
    wild = data.copy()
    wild[3, 1, 0] = 999_999
    for bad, message in ((data[1:], "shape"), (data * np.nan, "finite"), (wild, r"data\[3\]\[1\]")):
        with pytest.raises(opgd.InputError, match=message):
            online.tell(bad)
    assert saved_bytes(online, tmp_path) == before
    online.tell(
        [None if q % 5 == 0 else [None, z[1]] if q % 7 == 0 else z for q, z in enumerate(data)]
    )
    assert online.action == pytest.approx(opgd.nash(game), abs=1e-4)


@pytest.mark.parametrize(
    ("broken", "error", "message"),
    [
        ({"asks": lambda run: 1 / 0}, opgd.LearnerError, "Mine.ask failed in round 1: ZeroDiv"),
        ({"asks": lambda run: run.x}, opgd.LearnerError, r"Mine.ask must .* shape \(3,\)"),
        ({"asks": lambda run: None}, opgd.LearnerError, "Mine.ask must .* returned None"),
        ({"asks": lambda run: [[0, 0, 0], [1]]}, opgd.LearnerError, "Mine.ask"),
        ({"asks": lambda run: run.x[None] + 2}, opgd.LearnerError, "Mine.ask .* outside"),
        ({"moves": lambda x: x[:2]}, opgd.LearnerError, "Mine must keep in run.x"),
        ({"moves": lambda x: x - 2}, opgd.LearnerError, "Mine set run.x to .* outside"),
        ({"moves": lambda x: x * np.nan}, opgd.DivergenceError, "Mine set run.x .* not finite"),
        ({"batch": 101}, opgd.InputError, "first batch of Mine takes more samples"),
    ],
)
def test_a_mistake_names_the_learner(broken, error, message):
    with pytest.raises(error, match=message):
        opgd.simulate(market(), Mine(**broken), samples=100, seeds=2)


def test_what_cannot_be_saved_is_named(tmp_path):
    online = opgd.Online(market(), Mine())
    online._live.run.model = object()
    with pytest.raises(opgd.InputError, match=r"Mine's run.model holds .* object"):
        online.save(tmp_path / "paused")


def test_a_chain_goes_on_from_batch_to_batch():
    counter = opgd.Game(
        [opgd.Box(0, 1)],
        transition=lambda i, x, z, rng: z + 1,
        initial_data=0,
        loss=lambda i, x, z: x[0],
    )
    last = lambda run: run.history["means"][-1:] or [0]  # noqa: E731
    result = opgd.simulate(counter, Mine(), 3, measure=last, compile=False)
    assert result.measures.ravel().tolist() == [5.5, 15.5, 25.5]
