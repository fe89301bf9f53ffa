"""Where a search looks: the action sets of one agent or of all."""

from collections.abc import Sequence

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.sets import ActionSet, Box, jointly

WINDOW = 10.0  # an unbounded coordinate is scanned this many typical sizes around its typical value
HORIZON = 1e6  # and followed downhill for this many windows


class Region:
    """The product of some agents' action sets. Unbounded sides end at a far horizon."""

    def __init__(self, game: Game, agents: Sequence[int]) -> None:
        self.windows = [_cut(game, i, WINDOW) for i in agents]
        self.sets = [_cut(game, i, WINDOW * HORIZON) for i in agents]
        self.bounded = all(self.sets[k] is game.actions[i] for k, i in enumerate(agents))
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
        #: The two ends, if the region is a bounded line segment.
        self.ends: tuple[Array, Array] | None = None
        if self.bounded and sum(each.freedom for each in self.sets) == 1:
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
            raise InputError(f"{what} still falls at {x}, so it has no minimum: bound the actions")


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
