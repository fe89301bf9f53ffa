"""Ask and tell, beyond the contract that every learner meets."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from market import drive, market, observe, saved_bytes
from momentum import Momentum

import opgd
from opgd import KernelOPGD, PeriodicSpline, PowerLaw
from opgd.run import old_defaults

SAVED = Path(__file__).with_name("saved")
SPLINE = PeriodicSpline(2, 30)
#: A file in `saved` holds `drive(Online(game, learner), game, 10)`. Never write one again: they
#: stand for the files that users hold.
FORMAT_1 = {
    "affine": (market, opgd.AffineOPGD()),
    "exact": (market, KernelOPGD()),
    "bandit": (market, opgd.BanditOPGD()),
    "dfo": (market, opgd.DFO()),
    "nystrom": (market, KernelOPGD(features=opgd.Nystrom(8))),
    "fourier": (market, KernelOPGD(kernel=SPLINE, features=opgd.Fourier(2))),
    "momentum": (market, Momentum()),
    "spline_grid": (opgd.games.linear, KernelOPGD(kernel=SPLINE)),
}


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_file_of_format_1_opens_and_resumes_on_the_old_defaults(name, tmp_path):
    build, learner = FORMAT_1[name]
    game = build(noise=0)
    drive(opgd.Online.load(SAVED / f"{name}.npz", game, learner), game, 5).save(tmp_path / "again")
    resumed = drive(opgd.Online.load(tmp_path / "again", game, learner), game, 5)
    assert resumed.steps == 20
    unbroken = drive(opgd.Online(game, old_defaults.as_run(learner, game)), game, 20)
    np.testing.assert_allclose(resumed.action, unbroken.action, atol=1e-7)


def rewritten(folder, header=None, without=None):
    with np.load(SAVED / "affine.npz") as archive:
        arrays = {name: archive[name] for name in archive if name != without}
    arrays["header"] = json.dumps(json.loads(arrays["header"].item()) | (header or {}))
    np.savez(folder / "edited.npz", **arrays)
    return folder / "edited.npz"


def test_files_that_do_not_fit_are_refused(tmp_path):
    def refused(path, message, learner=None):
        with pytest.raises(opgd.InputError, match=message):
            opgd.Online.load(path, market(), learner or opgd.AffineOPGD())

    refused(SAVED / "affine.npz", "saved with the learner", opgd.AffineOPGD(step_size=PowerLaw(1)))
    refused(rewritten(tmp_path, {"data sizes": [1, 1]}), "saved with the data sizes")
    refused(rewritten(tmp_path, {"format": 3}), "upgrade")
    refused(rewritten(tmp_path, without="model.weights"), "does not hold this learner's state")
    for content in (b"", b"text", (SAVED / "affine.npz").read_bytes()[:900]):
        (tmp_path / "broken").write_bytes(content)
        refused(tmp_path / "broken", "damaged")


def test_actions_stand_until_they_are_answered():
    game = market()
    online = opgd.Online(game, opgd.AffineOPGD())
    with pytest.raises(opgd.InputError, match="call ask first"):
        online.tell(np.zeros((3, 2, 2)))
    first = online.ask()
    assert np.array_equal(first, online.ask())
    assert np.array_equal(first[-1], online.action)
    online.tell(observe(game, first))
    assert not np.array_equal(first, online.ask())


def test_an_observation_that_overflows_is_undone_even_while_rescaling(tmp_path):
    game = market()
    learner = KernelOPGD(model_step=PowerLaw(1, power=0), ridge=PowerLaw(1 - 1e-9, power=0))
    online = opgd.Online(game, learner)
    for _ in range(8):  # the scale falls by 10⁻⁹ a step, and is folded in at the sixth
        actions = online.ask()
        before = saved_bytes(online, tmp_path)
        with pytest.raises(opgd.DivergenceError):
            online.tell(np.full((3, 2, 2), 1.7e308), checked=True)
        assert saved_bytes(online, tmp_path) == before
        online.tell(observe(game, actions))


def test_a_system_that_reports_only_losses():
    game = market(noise=0)
    blind, seeing = opgd.Online(opgd.Game(game.actions), opgd.DFO()), opgd.Online(game, opgd.DFO())
    for _ in range(30):
        (x,) = blind.ask()
        blind.tell(losses=[[game.loss_at(i, x, game.mean(i, x)) for i in range(2)]])
    assert np.array_equal(blind.action, drive(seeing, game, 30).action)


def test_agents_whose_data_differ_in_length():
    game = opgd.Game(
        market().actions,
        loss=lambda i, x, z: (x[i] - z[-1]) ** 2,
        data_size=[1, 2],
        start=[0.5] * 3,
    )
    online = opgd.Online(game, opgd.RSGM(step_size=PowerLaw(0.5)))
    online.ask()
    with pytest.raises(opgd.InputError, match=r"lengths \[1, 2\]"):
        online.tell([[[0.2, 0.2], [0.9, 0.7]]])
    online.tell([[0.2, [0.9, 0.7]]])
    np.testing.assert_allclose(online.action, [0.2, 0.7, 0.5])


def test_a_learner_may_gain_a_setting_and_its_field(tmp_path):
    @dataclass(frozen=True, kw_only=True)
    class Later(Momentum):
        patience: int = 1

        def build(self, game):
            method = super().build(game)
            return replace(method, fields=method.fields | {"patience": self.patience})

    Later.__name__, game = "Momentum", market(noise=0)
    earlier = drive(opgd.Online(game, Momentum()), game, 10)
    earlier.save(tmp_path / "state.npz")
    for path in (tmp_path / "state.npz", SAVED / "momentum.npz"):
        np.testing.assert_allclose(opgd.Online.load(path, game, Later()).action, earlier.action)
        with pytest.raises(opgd.InputError, match="saved with the learner"):
            opgd.Online.load(path, game, Later(patience=2))
