"""Points that may be equilibria. Nothing here is trusted: `solve` certifies each one."""

import itertools
from collections.abc import Iterator

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium import complementarity
from opgd.equilibrium.model import Model
from opgd.equilibrium.newton import first_order_point

SWEEPS = 200
EARLY_SWEEPS = 3
TABLE_POINTS = 65
BRACKETS = 16
NEAR = 1e-2  # a distance, as a share of the points' sizes
PATIENCE = 6  # sweeps before best responses that do not settle are given up
FRAMES = 8  # Newton's method starts again, up to this often, if it leaves the scale it began at
LINEARISATIONS = 6
EXTRAGRADIENT_STEPS = 2000

Attempt = tuple[str, Iterator[Array]]


def attempts(model: Model, starts: int) -> Iterator[Attempt]:
    """Named attempts, the cheap ones first. Each yields ever more laborious candidates."""
    yield from from_start(model, model.point)
    rough, region = model.rough, model.region
    yield "the extragradient method", _extragradient(model, model.point)
    two_lines = [each.ends is not None for each in model.regions] == [True, True]
    tabulate = two_lines and not model.frozen and model.game.bounded
    if tabulate:
        for start in _low_regret_points(rough)[: 4 * starts]:
            yield "the points of least regret on a grid", _refine(model, start)
    # Generous bounds put the center far from anything that matters, so smaller points take turns.
    mixed = itertools.chain(
        *itertools.zip_longest(region.spread(starts)[1:], region.shrunk(1)[: starts // 2])
    )
    for start in (point for point in mixed if point is not None):
        yield from from_start(model, start)
    if tabulate:
        for x in _crossings(rough):
            yield "the crossings of the best-response curves", _refine(model, x)


def from_start(model: Model, start: Array) -> Iterator[Attempt]:
    yield "Newton's method", iter([_polished(model, _newton(model.rough, start))])
    if complementarity.applies(model):
        yield "the equilibria of affine games", _linearised(model, start)
    yield "repeated best responses", _settle(model, start)


def _newton(model: Model, x: Array) -> Array:
    for _ in range(FRAMES):
        local, before = model.around(x), x
        scales = local.by_coordinate(local.scales)
        x = first_order_point(local.field, local.jacobian, local.region, x, scales)
        if local.region.distance(x, before) < 0.2:
            break
    return x


def _polished(model: Model, x: Array) -> Array:
    """From a point that was found on the rough losses."""
    return x if model.rough is model else _newton(model, x)


def _refine(model: Model, x: Array) -> Iterator[Array]:
    """x and its Newton point, which is the more accurate of the two unless it has left x behind."""
    refined = _polished(model, _newton(model.rough, x))
    is_better = model.region.apart(refined, x) < NEAR or model.rough is not model
    yield from (refined, x) if is_better else (x, refined)


def _settle(model: Model, start: Array) -> Iterator[Array]:
    """Best responses in turn, which leave false valleys and handle kinks."""
    x = start.copy()
    for responding in dict.fromkeys([model.rough, model]):
        moves = [np.inf]
        for sweep in range(SWEEPS if responding is model.rough else PATIENCE):
            before = x.copy()
            for i, own in enumerate(model.game.slices):
                x[own] = responding.respond(i, x)[1]
            moves.append(model.region.apart(x, before))
            if moves[-1] < 1e-12 or (sweep >= PATIENCE and moves[-1] > 0.95 * max(moves[-4:-1])):
                break
            if sweep < EARLY_SWEEPS and responding is model.rough:
                yield from _refine(model, x.copy())
        yield from _refine(model, x.copy())


def _linearised(model: Model, x: Array) -> Iterator[Array]:
    for _ in range(LINEARISATIONS):
        if (solved := complementarity.affine_equilibrium(model.rough.around(x), x)) is None:
            return
        yield from _refine(model, solved)
        if model.region.apart(solved, x) < NEAR:
            return
        x = (x + solved) / 2


def _extragradient(model: Model, x: Array) -> Iterator[Array]:
    """It converges on every monotone game, however far Newton's method is from its target."""
    local, step = model.rough.around(x), np.inf
    project, unit = local.region.project, local.region.unit.max()
    for iteration in range(1, EXTRAGRADIENT_STEPS + 1):
        if not (slope := local.field(x)).any():
            break
        step = min(1.5 * step, unit / np.abs(slope).max())
        for _ in range(60):
            ahead = project(x - step * slope)
            there = local.field(ahead)
            if step * np.linalg.norm(there - slope) <= 0.9 * np.linalg.norm(ahead - x):
                break
            step /= 2
        x, before = project(x - step * there), x
        if model.region.apart(x, before) < 1e-7:
            break
        if iteration in (30, 100, 300, 1000):
            yield _polished(model, _newton(model.rough, x))
            if model.region.apart(x, before) > NEAR and iteration >= 300:
                return  # it circles, as on a game that is not monotone
            local = model.rough.around(x)
    yield _polished(model, _newton(model.rough, x))


def _line(model: Model, i: int, count: int) -> Array:
    ends = model.regions[i].ends
    assert ends is not None
    return model.regions[i].clip(np.linspace(*ends, count))


def _low_regret_points(model: Model) -> Array:
    """For two agents on segments, the local minima of the gain on a grid, lowest first."""
    pairs = itertools.product(_line(model, 0, TABLE_POINTS), _line(model, 1, TABLE_POINTS))
    points = np.array([np.concatenate(pair) for pair in pairs])
    losses = np.array([model.losses_at(x) for x in points]).reshape(TABLE_POINTS, -1, 2)
    regret = sum(
        (losses[..., i] - losses[..., i].min(axis=i, keepdims=True)) / (model.scales[i] or 1.0)
        for i in model.agents
    )
    regret = np.nan_to_num(regret, nan=np.inf)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(regret, 1, mode="edge"), (3, 3))
    flat = np.ravel(regret)
    lowest = np.flatnonzero(flat <= around.min(axis=(2, 3)).ravel())
    return points[lowest[np.argsort(flat[lowest], kind="stable")]]


def _crossings(model: Model) -> Iterator[Array]:
    """For two agents on segments, the roots of BR₀(BR₁(a)) − a. This needs no derivative."""
    from scipy.optimize import brentq

    first, last = _line(model, 0, 2)

    def answered(share: float) -> Array:
        x = model.region.center.copy()
        x[model.game.slices[0]] = model.regions[0].clip(first + share * (last - first))
        x[model.game.slices[1]] = model.respond(1, x)[1]
        return x

    def drift(share: float) -> float:
        x = answered(share)
        return float(model.respond(0, x)[1][0] - x[0])

    shares = np.union1d(np.linspace(0, 1, BRACKETS + 1), 10.0 ** -np.arange(1.5, 6, 0.5))
    scan = [(share, drift(share)) for share in shares]
    yield from (answered(share) for share, value in scan if value == 0)
    for (left, before), (right, after) in itertools.pairwise(scan):
        if np.sign(before) * np.sign(after) < 0:
            yield answered(brentq(drift, left, right, xtol=1e-12, disp=False))
