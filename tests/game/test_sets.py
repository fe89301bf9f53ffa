import numpy as np
import pytest
from scipy import stats

import opgd
from opgd import Ball, Box, Simplex

BOX, BALL, SIMPLEX = Box([-1, 0, 2], [1, 3, 3]), Ball([1, -2, 0], 2), Simplex(4, total=3)
every_set = pytest.mark.parametrize("region", [BOX, BALL, SIMPLEX], ids=["box", "ball", "simplex"])


def contains(region, v, slack=1e-12):
    if region is BALL:
        return np.linalg.norm(v - BALL.center) <= 2 + slack
    in_box = (v >= region.low - slack).all() and (v <= region.high + slack).all()
    return in_box and (region is BOX or abs(v.sum() - 3) <= slack)


def support(region, direction):
    """The largest ⟨direction, v⟩ over the set."""
    if region is BALL:
        return direction @ BALL.center + 2 * np.linalg.norm(direction)
    if region is BOX:
        return np.maximum(direction * BOX.low, direction * BOX.high).sum()
    return 3 * direction.max()


def uniform(region, count):
    rng, points = np.random.default_rng(0), np.empty((count, region.size))
    for point in points:
        region.fill_uniform(point, region.geometry, rng)
    return points


@every_set
def test_projection_is_the_nearest_point(region):
    for point in np.random.default_rng(0).normal(0.5, 2, (300, region.size)):
        nearest = region.project(point)
        assert contains(region, nearest)
        assert support(region, point - nearest) <= (point - nearest) @ nearest + 1e-10


@every_set
def test_a_far_point_lands_in_the_set(region):
    assert contains(region, region.project(1e20 * np.arange(region.size)))


@every_set
@pytest.mark.parametrize("share", [0.3, 1])
def test_a_margin_leaves_just_enough_room_for_any_direction(region, share):
    rng, margin, overshoots = np.random.default_rng(0), share * region.inradius, 0
    for point, direction in rng.normal(0, 3, (300, 2, region.size)):
        region.pull_in(point, region.geometry, margin)
        region.make_direction(direction, region.geometry, 0.0)
        assert np.linalg.norm(direction) == pytest.approx(1)
        assert contains(region, point + margin * direction)
        overshoots += not contains(region, point + 1.2 * margin * direction)
    assert overshoots


@pytest.mark.parametrize(
    ("region", "statistic", "law"),
    [
        (BOX, lambda v: v[:, 1], stats.uniform(0, 3)),
        (BALL, lambda v: np.linalg.norm(v - BALL.center, axis=1), stats.powerlaw(3, scale=2)),
        (BALL, lambda v: v[:, 2], stats.beta(2, 2, -2, 4)),
        (SIMPLEX, lambda v: v[:, 0], stats.beta(1, 3, scale=3)),
    ],
)
def test_draws_are_uniform(region, statistic, law):
    points = uniform(region, 4000)
    assert all(contains(region, point) for point in points)
    assert stats.kstest(statistic(points), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Box(1, 0),
        lambda: Box(np.nan, 1),
        lambda: Box(np.inf, np.inf),
        lambda: Box([], []),
        lambda: Ball([0], -1),
        lambda: Simplex(3, -1),
    ],
)
def test_an_empty_set_is_refused(mistake):
    with pytest.raises(opgd.InputError, match="empty"):
        mistake()
