"""A run that has crept, stalled or fitted the wrong model says so, and a sound one does not."""

import warnings

import pytest
from market import drive, market

import opgd
from opgd import PowerLaw

pytestmark = pytest.mark.filterwarnings("ignore::opgd.ConvergenceWarning")
TINY = PowerLaw(0.004, 20)


def doubts(game, learner, seeds=10):
    return list(opgd.simulate(game, learner, 10_000, seeds).warnings.values())


@pytest.mark.parametrize(
    ("game", "learner", "message"),
    [
        (opgd.games.cosine, opgd.LinearOPGD(), "the data reject its model of the response"),
        (opgd.games.cosine, opgd.AGM(), "the data reject its model of the response"),
        (opgd.games.sine, opgd.AffineOPGD(), "the data reject its model of the response"),
        (market, opgd.RSGM(step_size=TINY), "is creeping"),
        (market, opgd.RSGM(step_size=PowerLaw(1, 5, power=2)), "is creeping"),
        (market, opgd.RSGM(step_size=0), "is stalled"),
        (lambda: market(scale=0), opgd.AffineOPGD(), "loss is flat"),
    ],
)
def test_a_failed_run_says_why(game, learner, message):
    assert sum(message in doubt for doubt in doubts(game(), learner)) >= 9


@pytest.mark.parametrize("noise", [0, 0.1, 3])
@pytest.mark.parametrize("intercept", [0, 50], ids=["inside", "on the boundary"])
@pytest.mark.parametrize("learner", [opgd.AffineOPGD(), opgd.RSGM(), opgd.DFO()], ids=repr)
def test_a_sound_run_seldom_raises_an_alarm(learner, intercept, noise):
    assert len(doubts(market(noise, intercept), learner, 100)) <= 2


def test_a_live_learner_repeats_a_doubt_only_when_the_run_has_doubled():
    game = market(noise=0)
    with warnings.catch_warnings(record=True, action="always") as raised:
        drive(opgd.Online(game, opgd.RSGM(step_size=TINY)), game, 4000)
    steps = [str(each.message).split("at step ")[1].split()[0] for each in raised]
    assert steps == ["2,000", "4,000"]
