"""A live learner is safe to keep for months."""

import copy
import math
import pickle
import warnings

import numpy as np
import pytest
from market import STEPWISE, drive, market, observe, saved_bytes

import opgd
from opgd.run.observations import Range

GAME = market(noise=0)
pytestmark = pytest.mark.filterwarnings("error::opgd.ConvergenceWarning")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("name", ["AffineOPGD", "KernelOPGD"])
def test_a_copy_is_independent(name, duplicate, tmp_path):
    original = drive(opgd.Online(GAME, getattr(opgd, name)()), GAME, 60)
    before, twin = saved_bytes(original, tmp_path), duplicate(original)
    drive(twin, GAME, 200)
    assert saved_bytes(original, tmp_path) == before
    assert saved_bytes(drive(original, GAME, 200), tmp_path) == saved_bytes(twin, tmp_path)
    with pytest.raises(TypeError, match="save"):
        pickle.dumps(original)


def test_a_wild_value_is_refused_unless_it_is_checked(tmp_path):
    drive(opgd.Online(GAME, opgd.AffineOPGD()), GAME, 50).save(tmp_path / "paused.npz")
    online = opgd.Online.load(tmp_path / "paused.npz", GAME, opgd.AffineOPGD())
    data = np.array(observe(GAME, online.ask()))
    data[2, 1, 0] = -9999
    with pytest.raises(opgd.InputError, match=r"data\[2\]\[1\] has -9999"):
        online.tell(data)
    online.tell(data, checked=True)
    assert online.steps == 51


@pytest.mark.parametrize("name", ["AffineOPGD", "KernelOPGD", "AGM"])
def test_a_wild_value_among_the_first_is_forgotten(name):
    online = opgd.Online(GAME, getattr(opgd, name)())
    online.tell(np.full((len(online.ask()), 2, 2), 999999.0))
    with pytest.warns(opgd.ConvergenceWarning, match="starts again"):
        drive(online, GAME, 20)
    assert drive(online, GAME, 2000).action == pytest.approx(opgd.nash(GAME), abs=0.05)


@pytest.mark.parametrize(
    ("level", "quiet", "sentinels"),
    [
        (1, {}, {1000: -999}),
        (1000, {}, {1000: 999999}),
        (1, {}, {3: 999999, 8: -9999}),
        (1, dict.fromkeys(range(40), 0), {40: 999999}),
        (1, dict.fromkeys(range(40)), {40: 999999}),
    ],
)
def test_a_sentinel_leaves_no_trace(level, quiet, sentinels):
    warnings.filterwarnings("ignore", ".*starts again")
    game = opgd.Game([opgd.Box(1, 6)] * 2, loss=lambda i, x, z: -z * x[i] / level)
    online, rng = opgd.Online(game, opgd.AffineOPGD()), np.random.default_rng(0)
    for step in range(1500):
        data = [list(rng.poisson(level * (12 - 2 * x + x[::-1]))) for x in online.ask()]
        for row in data if step in quiet else ():
            row[0] = quiet[step]
        data[0][0] = sentinels.get(step, data[0][0])
        try:
            online.tell(data)
        except opgd.InputError:
            assert step in sentinels
            data[0][0] = None
            online.tell(data)
    assert online.action == pytest.approx([4, 4], abs=0.25)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.lognormal(0, 2.5, size),
        lambda rng, size: rng.pareto(1.5, size),
        lambda rng, size: rng.standard_t(2, size),
        lambda rng, size: rng.poisson(0.02, size) * rng.exponential(50, size),
    ],
)
def test_honest_heavy_tails_are_hardly_ever_refused(draw):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(20):
        seen = Range()
        for step, table in enumerate(draw(rng, (500, 3, 1, 1))):
            refused += len(seen.wild(table, step))
            seen.note(table)
    assert refused <= 2  # of 30,000 values


@pytest.mark.parametrize("name", STEPWISE)
def test_an_agent_that_misses_an_observation_rests(name):
    online = drive(opgd.Online(GAME, STEPWISE[name](batch=1)), GAME, 40)
    data, twin = observe(GAME, online.ask()), copy.deepcopy(online)
    before = online.action
    twin.tell(data)
    online.tell([[None, row[1]] for row in data])
    assert online.action.tolist() == [before[0], *twin.action[1:]]


def test_gaps_do_not_bias_the_estimate():
    game, rng = market(noise=0, intercept=3), np.random.default_rng(0)
    online = opgd.Online(game, opgd.AffineOPGD())
    for _ in range(3000):
        online.tell(
            [
                [z if rng.random() < 0.7 else None for z in row]
                for row in observe(game, online.ask())
            ]
        )
    assert online.action == pytest.approx(opgd.nash(game), abs=0.01)


def test_a_masked_array_is_refused():
    online = opgd.Online(GAME, opgd.AffineOPGD())
    data = np.ma.masked_less(observe(GAME, online.ask()), 0.3)
    for told in (data, list(data), [list(row) for row in data]):
        with pytest.raises(opgd.InputError, match="masked array"):
            online.tell(told)


def test_a_fixed_action_raises_no_alarm():
    game = opgd.Game(
        [opgd.Box(0, 5), opgd.Box(2, 2)],
        response=lambda i, x: 1.0,
        loss=lambda i, x, z: (x[i] - z) ** 2,
    )
    with warnings.catch_warnings(action="error"):
        assert drive(opgd.Online(game, opgd.RSGM()), game, 400).action == pytest.approx([1, 2])


def test_saving_keeps_links_and_permissions(tmp_path):
    online, target, link = opgd.Online(GAME, opgd.RSGM()), tmp_path / "a.npz", tmp_path / "b.npz"
    online.save(target)
    target.chmod(0o640)
    link.symlink_to(target)
    drive(online, GAME, 1).save(link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert opgd.Online.load(target, GAME, opgd.RSGM()).steps == 1


def test_a_damaged_file_is_refused_or_whole(tmp_path):
    original = drive(opgd.Online(GAME, opgd.RSGM()), GAME, 5)
    expected, rng = saved_bytes(original, tmp_path), np.random.default_rng(0)
    content, refused = np.fromfile(tmp_path / "state.npz", np.uint8), 0
    for _ in range(400):
        damaged = content.copy()
        damaged[rng.integers(len(content))] ^= 1 << int(rng.integers(8))
        damaged.tofile(tmp_path / "damaged.npz")
        try:
            loaded = opgd.Online.load(tmp_path / "damaged.npz", GAME, opgd.RSGM())
        except opgd.InputError:
            refused += 1
        else:
            assert saved_bytes(loaded, tmp_path) == expected
    assert refused > 200


def test_entries_that_are_not_used_are_not_judged():
    game = opgd.Game([opgd.Box(1, 6)] * 2, loss=lambda i, x, z: -z * x[i])
    ends = []
    for filler in (0, 1e9, None):
        online, rng = opgd.Online(game, opgd.AffineOPGD()), np.random.default_rng(0)
        for _ in range(200):
            data = [list(rng.poisson(12 - 2 * x + x[::-1])) for x in online.ask()]
            data[0][1] = data[1][0] = filler
            online.tell(data)
        ends.append(online.action.tolist())
    assert ends[0] == ends[1] == ends[2]
    with pytest.raises(opgd.InputError, match=r"data\[1\]\[1\] has 1e\+09"):
        online.tell([[5, 1e9], [1e9, 1e9], [5, 5]][: len(online.ask())])


def test_usual_floats_take_a_shortcut_that_changes_nothing(tmp_path):
    """Whole numbers take the long way."""
    game, states = opgd.Game([opgd.Box(1, 6)] * 2, loss=lambda i, x, z: -z * x[i]), []
    for kind in (int, float):
        online, rng = opgd.Online(game, opgd.AffineOPGD()), np.random.default_rng(0)
        for _ in range(200):
            x = online.ask()
            online.tell(rng.poisson(12 - 2 * x + x[:, ::-1]).astype(kind))
        states.append(saved_bytes(online, tmp_path))
    assert states[0] == states[1]
    online.ask()
    usual = np.full((3, 2), 8.0)
    assert online._live._shortcut.take(usual, online._live._seen["data"])
    for place, bad in (((0, 1), np.nan), ((1, 0), np.inf), ((2, 1), np.nan), ((0, 0), 1e9)):
        told = usual.copy()
        told[place] = bad
        with pytest.raises(opgd.InputError):
            online.tell(told)


CHANGES = {
    "number": ("level = 1.0", "level", "level = 3.0"),
    "array": ("level = np.ones(2)", "level[0]", "level[0] = 3"),
    "list": ("level = [1.0]", "level[0]", "level[0] = 3.0"),
    "dict": ("level = {'k': 1.0}", "level['k']", "level['k'] = 3.0"),
    "helper": ("def level(): return 1.0", "level()", "def level(): return 3.0"),
    "closure": (
        "level = (lambda c: lambda: c)(1.0)",
        "level()",
        "level.__closure__[0].cell_contents = 3.0",
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_long_live_run_follows_a_change_in_what_its_loss_reads(name):
    definition, reading, change = CHANGES[name]
    scope = {"np": np}
    exec(f"{definition}\ndef loss(i, x, z): return (x[0] - {reading}) ** 2 + z", scope)
    online = opgd.Online(opgd.Game([opgd.Box(0, 9)], loss=scope["loss"]), opgd.RSGM(step_size=0.5))
    for step in range(600):
        if step == 599:
            assert online.action == pytest.approx(1)
            assert (online._live._differentiate.call is None) == (name == "dict")
            exec(change, scope)
        online.tell(np.zeros((len(online.ask()), 1)))
    assert online.action == pytest.approx(3)


def test_a_loss_that_fails_late_in_a_live_run_raises_its_own_error_and_changes_nothing():
    game = opgd.Game([opgd.Box(1, 9)], loss=lambda i, x, z: (x[0] - 2) ** 2 + math.sqrt(z + 9))
    online = opgd.Online(game, opgd.RSGM(step_size=0.5))
    for _ in range(510):
        online.tell(np.zeros((len(online.ask()), 1)))
    asked = online.ask()
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        online.tell([[-10.0]], checked=True)
    assert (online.ask() == asked).all()


def test_a_run_that_went_back_to_python_resumes_bit_for_bit(tmp_path):
    weights = np.array([0.3, 0.7, 0.11])
    loss = lambda i, x, z: np.exp(weights @ x - z) + x @ x  # noqa: E731
    game = opgd.Game([opgd.Box(-1, 1, size=3)], loss=loss)

    def advanced(online, steps):
        for step in range(steps):
            online.tell(np.full((len(online.ask()), 1), math.sin(step)))
        return online

    online = advanced(opgd.Online(game, opgd.RSGM()), 520)
    weights[0] = 0.4
    online.save(tmp_path / "run.npz")
    others = copy.deepcopy(online), opgd.Online.load(tmp_path / "run.npz", game, opgd.RSGM())
    assert len({advanced(each, 200).action.tobytes() for each in (online, *others)}) == 1
