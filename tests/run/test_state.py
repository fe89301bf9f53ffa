"""A learner's fields are its own, whatever they are called."""

from dataclasses import dataclass

import numpy as np
import pytest
from market import drive, market

import opgd


@dataclass(frozen=True, kw_only=True)
class Counting(opgd.Learner):
    """It stays where it is, and counts its steps in fields of awkward names."""

    also: str = "header"

    def build(self, game):
        def update(state, memory, t):
            state.noise += 1
            state.scratch_total += 1
            state.forgotten += 1

        fields = {"noise": 0, "scratch_total": 0, "forgotten": opgd.Scratch(0), self.also: 7}
        return opgd.Method(fields, update)


def test_a_field_named_noise_leaves_the_games_noise_alone():
    game = opgd.Game([opgd.Box(0, 1)], response=lambda i, x: 0.0, noise=2, loss=lambda i, x, z: z)
    data = opgd.simulate(game, Counting(), 1, 400, measure=lambda state: state.data).measures
    assert data.std() == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("name", ["x", "gradient", "engine"])
def test_a_field_that_every_state_has_is_refused(name):
    with pytest.raises(opgd.InputError, match=f"declares the field '{name}'"):
        opgd.simulate(market(), Counting(also=name), 1)


def test_the_mark_and_not_the_name_decides_what_is_saved(tmp_path):
    game = market(noise=0)
    drive(opgd.Online(game, Counting()), game, 3).save(tmp_path / "state.npz")
    with np.load(tmp_path / "state.npz") as saved:
        assert (saved["state.scratch_total"], saved["state.header"]) == (3, 7)
        assert not [name for name in saved if "forgotten" in name or "engine" in name]
    assert opgd.Online.load(tmp_path / "state.npz", game, Counting()).steps == 3
