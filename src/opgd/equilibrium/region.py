"""Where a search looks: the action sets of one agent or of all."""

import functools
from collections.abc import Sequence

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.sets import ActionSet, Box, Simplex, jointly

WINDOW = 10.0  # an unbounded coordinate is scanned this many typical sizes around its typical value
HORIZON = 1e6  # and followed downhill for this many windows
LEAST_SIZE = 1e-6  # of an action at zero, as a share of its bounds' width


class Region:
    """The product of some agents' action sets. Unbounded sides end at a far horizon."""

    def __init__(self, game: Game, agents: Sequence[int]) -> None:
        self.windows = [_cut(game, i, WINDOW) for i in agents]
        self.sets = [_cut(game, i, WINDOW * HORIZON) for i in agents]
        self.low = np.concatenate([each.low for each in self.sets])
        self.high = np.concatenate([each.high for each in self.sets])
        self.size = len(self.low)
        edges = np.cumsum([0, *(each.size for each in self.sets)])
        self.slices = [slice(edges[k], edges[k + 1]) for k in range(len(agents))]
        self._true_low = np.concatenate([game.actions[i].low for i in agents])
        self._true_high = np.concatenate([game.actions[i].high for i in agents])
        self._pull_in = jointly(self.sets, "pull_in")

        self.corner = np.concatenate([each.low for each in self.windows])
        self.width = np.concatenate([each.high for each in self.windows]) - self.corner
        #: Each coordinate's length scale. It is one number throughout a ball or a simplex, so
        #: measuring in these units does not change the projection.
        self.unit = np.where(self.width > 0, self.width, 1.0)
        self.center = self.project(self.corner + self.width / 2)
        #: The feasible point nearest to zero, near which generous bounds hide most actions.
        self.origin = self.project(np.zeros(self.size))
        self.precision = game.precision  #: the share of a loss that may be rounding or chance
        #: The two ends, if the region is a line segment.
        self.ends: tuple[Array, Array] | None = None
        if sum(each.freedom for each in self.sets) == 1:
            first = np.where(np.arange(self.size) == 0, self.low, self.high)
            self.ends = first, np.where(np.arange(self.size) == 0, self.high, self.low)

    def project(self, point: Array) -> Array:
        x = point.copy()
        self._pull_in(x, 0.0)
        return self.clip(x)  # a projection can overshoot by rounding

    def clip(self, point: Array) -> Array:
        return np.minimum(np.maximum(point, self.low), self.high)

    def distance(self, x: Array, y: Array) -> float:
        return float(np.abs((x - y) / self.unit).max())

    def sizes(self, x: Array) -> Array:
        """Each coordinate's own size, which has nothing to do with how generous its bounds are."""
        width = np.where(self.width > 0, self.width, 1.0)
        sizes = np.maximum(np.abs(x), LEAST_SIZE * width)
        return self.evened(np.minimum(sizes, np.where(self.width > 0, self.high - self.low, 1.0)))

    def evened(self, lengths: Array) -> Array:
        """The lengths, made one number throughout each ball or simplex."""
        for each, part in zip(self.sets, self.slices, strict=True):
            if not isinstance(each, Box):
                lengths[part] = each.total if isinstance(each, Simplex) else lengths[part].max()
        return lengths

    def apart(self, x: Array, y: Array) -> float:
        """The distance as a share of the points' own sizes."""
        return float((np.abs(x - y) / np.maximum(self.sizes(x), self.sizes(y))).max())

    def neighbours(self, x: Array, radius: Array, count: int) -> Array:
        """Feasible points within about `radius` of x, in the same directions on every call."""
        return np.array([self.project(point) for point in x + radius * _offsets(count, self.size)])

    def is_on_edge(self, x: Array) -> bool:
        """Whether x is on a bound, or beyond the window in which an unbounded action is sought."""
        return bool(((x <= self.corner) | (x >= self.corner + self.width))[self.width > 0].any())

    def shrunk(self, count: int) -> Array:
        """That many uniform points in each of ever smaller copies of it around its origin."""
        if all(isinstance(each, Simplex) for each in self.sets):
            return np.empty((0, self.size))
        shares = np.repeat(10.0 ** -np.arange(0.5, 6.1, 0.5), count)[:, None]
        return self.clip(self.origin + shares * (self.uniform(len(shares)) - self.origin))

    def uniform(self, count: int) -> Array:
        """The same uniform points on every call, one in each row."""
        points, rng = np.empty((count, self.size)), np.random.default_rng(0)
        fill = jointly(self.windows, "fill_uniform")
        for point in points:
            fill(point, rng)
        return self.clip(points)

    def spread(self, count: int) -> Array:
        """The center, two opposite extremes, and points inside and on the boundary."""
        points = self.uniform(count)
        # Uniform points miss the faces and corners, where minima often lie.
        for rows, stretch in ((points[3::8], 2.0), (points[7::8], 16.0)):
            for row in rows:
                outside = self.center + stretch * (row - self.center)
                row[:] = self.project(np.clip(outside, self.corner, self.corner + self.width))
        special = [self.center, self.project(self.corner), self.project(self.corner + self.width)]
        points[:3] = special[:count]
        return points

    def require_within_horizon(self, x: Array, what: str) -> None:
        """Refuse a minimiser that only the horizon stopped."""
        below = np.isinf(self._true_low) & (x < (self.low + self.center) / 2)
        above = np.isinf(self._true_high) & (x > (self.high + self.center) / 2)
        if (below | above).any():
            raise InputError(
                f"{what} still falls at {x}, over a million times as far out as the start, so it "
                "may have no minimum. Bound the actions, or give a start= of their size"
            )


@functools.cache
def _offsets(count: int, size: int) -> Array:
    return np.random.default_rng(0).uniform(-1, 1, (count, size))


def _cut(game: Game, i: int, reach: float) -> ActionSet:
    """Agent i's set, with each infinite bound replaced by a finite one."""
    actions = game.actions[i]
    if np.isfinite(actions.high - actions.low).all():
        return actions
    rng = np.random.default_rng(0)
    typical = np.array([game.first_action(rng)[game.slices[i]] for _ in range(16)])
    middle, radius = typical.mean(axis=0), reach * np.maximum(np.abs(typical).max(axis=0), 1.0)
    return Box(
        np.where(np.isinf(actions.low), middle - radius, actions.low),
        np.where(np.isinf(actions.high), middle + radius, actions.high),
    )
