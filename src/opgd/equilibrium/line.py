"""Global minimisation along a line, at every scale: bounds are often far wider than the action."""

from collections.abc import Callable, Sequence

import numpy as np

from opgd.arrays import Array

EVEN_POINTS = 193
DECADES = 9  # below the window's width, to which the scan reaches
VALLEYS = 16
MOST_EDGES = 6
FLAT_DENSITY = 8  # times the points, if the current action makes no difference
ROUNDING = 1e-15


class Line:
    """Remembers every value of `function` on [low, high]. `window` is the part to scan evenly."""

    def __init__(
        self,
        function: Callable[[float], float],
        low: float,
        high: float,
        window: tuple[float, float],
    ) -> None:
        self.function, self.low, self.high, self.window = function, low, high, window
        self.width = window[1] - window[0]
        self.values: dict[float, float] = {}

    def __call__(self, t: float) -> float:
        t = min(max(float(t), self.low), self.high)
        if t not in self.values:
            self.values[t] = self.function(t)
        return self.values[t]

    def lowest(self) -> tuple[float, float]:
        t = min(self.values, key=self.values.__getitem__)
        return self.values[t], t

    def search(
        self, current: float, others: Sequence[float] = (), density: float = 1
    ) -> tuple[float, float]:
        """The least value and its place. It looks closely near `current` and the `others`."""
        origin = min(max(0.0, self.low), self.high)
        step = 1e-3 * max(abs(current - origin), 1e-6 * self.width)
        if self(current - step) == self(current) == self(current + step):
            density *= FLAT_DENSITY
        self._scan(np.linspace(*self.window, round(EVEN_POINTS * density) | 1))
        self._scan([self.low, self.high])
        self._ladder(origin, max(6 * density, 2), beyond=True)
        self._ladder(current, 1)
        for anchor in (*self.window, *others) if density >= 1 else ():
            self._ladder(anchor, 0.5)
        self._find_edges()
        self._descend()
        # Where the best point is far smaller than the bounds, others of its size need an even scan.
        if (reach := 3 * (self.lowest()[1] - origin)) and abs(reach) < self.width / 4:
            self._scan(origin + np.linspace(0, reach, round(EVEN_POINTS * density / 2)))
            self._descend()
        return self.lowest()

    def search_near(self, t: float, reach: float) -> tuple[float, float]:
        """The least value in the valley around t, with few evaluations."""
        self._scan(t + reach * np.array([0, -0.03, 0.03, -0.2, 0.2]))
        for _ in range(20):
            points, best = sorted(self.values), self.lowest()[1]
            if points[0] < best < points[-1] or best in (self.low, self.high):
                break
            self(best + 2 * (best - t))
        self._descend(valleys=1, precision=1e-4)
        return self.lowest()

    def _scan(self, points: Sequence[float] | Array) -> None:
        for t in points:
            if self.low <= t <= self.high:
                self(t)

    def _ladder(self, anchor: float, per_decade: float, beyond: bool = False) -> None:
        """Points at distances from the anchor that shrink, or also grow, by a constant factor."""
        top = np.log10((self.high - self.low) / self.width) if beyond else 0
        exponents = np.arange(-DECADES, top if top > 0 else -1.2, 1 / per_decade)
        self._scan(anchor + self.width * np.outer([-1, 1], 10.0**exponents).ravel())

    def _sorted(self) -> tuple[Array, Array]:
        points = np.array(sorted(self.values))
        points = points[np.diff(points, prepend=-np.inf) > 1e-12 * np.abs(points)]
        return points, np.array([self.values[t] for t in points])

    def _find_edges(self) -> None:
        """A narrow valley often lies where a plateau ends, as where demand falls to zero."""
        points, values = self._sorted()
        is_level = (values[1:] == values[:-1]) & (np.diff(points) > 1e-5 * np.abs(points[1:]))
        ends = np.flatnonzero(is_level[1:] != is_level[:-1]) + 1
        for k in sorted(ends, key=lambda k: values[k])[:MOST_EDGES]:
            level, other = points[k], points[k + 1 if is_level[k - 1] else k - 1]
            first = other
            if self(other) == values[k]:
                continue
            for _ in range(30):
                middle = (level + other) / 2
                level, other = (middle, other) if self(middle) == values[k] else (level, middle)
            self._scan(other + (first - other) * 0.3 ** np.arange(1, 14))

    def _descend(self, valleys: int = VALLEYS, precision: float = 1e-9) -> None:
        from scipy.optimize import minimize_scalar

        points, values = self._sorted()
        left, middle, right = values[:-2], values[1:-1], values[2:]
        gaps = np.diff(points)
        # A convex valley cannot sink below the extension of its steeper side.
        slopes = np.abs(np.diff(values)) / gaps
        floors = middle - np.maximum(slopes[:-1] * gaps[1:], slopes[1:] * gaps[:-1])
        found = np.flatnonzero((middle < left) & (middle <= right))
        for k in sorted(found, key=lambda k: floors[k])[:valleys]:
            least = self.lowest()[0]
            if floors[k] >= least - ROUNDING * abs(least):
                break
            # Brent's precision is relative, so it works on the offset from the scanned point.
            minimize_scalar(
                lambda offset, t=points[k + 1]: self(t + offset),
                bounds=(-gaps[k], gaps[k + 1]),
                method="bounded",
                options={
                    "xatol": max(precision * (gaps[k] + gaps[k + 1]), 1e-12 * abs(points[k + 1]))
                },
            )
