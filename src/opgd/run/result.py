"""What a simulation returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from opgd.arrays import Array
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run.statistics import Curve, bootstrap, interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Rate(NamedTuple):
    """The mean squared error goes as t ** exponent, with these confidence limits."""

    exponent: float
    lower: float
    upper: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The trajectories of one learner on one game.

    A method's `target` is the point from which errors are measured. By default it is the game's
    `equilibrium` or, if none was given, the one that `nash` certifies.

    Attributes:
        seeds: Each run's index.
        iterations: The numbers of updates after which the action was recorded.
        actions: Indexed by seed, recorded iteration and coordinate.
        measures: What `measure` returned, indexed by seed and recorded iteration.
        why_python: Why the game's functions ran in Python; None if they were compiled.
        warnings: By seed, what is wrong with each run that gave a `ConvergenceWarning`.
    """

    game: Game
    learner: Learner
    seeds: Any
    iterations: Any
    actions: Array
    measures: Array | None
    why_python: str | None
    warnings: dict[int, str]

    def __repr__(self) -> str:
        why = f" because {self.why_python}" if self.why_python else ""
        return (
            f"<Result of {type(self.learner).__name__}: {len(self.seeds)} seeds of "
            f"{self.iterations[-1]:,} steps, {self.path} path{why}>"
        )

    @property
    def path(self) -> str:
        """Which path ran: "compiled" or "python"."""
        return "compiled" if self.why_python is None else "python"

    @property
    def final(self) -> Array:
        """Each seed's last joint action."""
        return self.actions[:, -1]

    @cached_property
    def equilibrium(self) -> Array:
        if self.game.equilibrium is not None:
            return self.game.equilibrium
        from opgd.equilibrium import nash

        return nash(self.game)

    def errors(self, target: Any = None) -> Array:
        """‖x − target‖², by seed and recorded iteration."""
        point = self.equilibrium if target is None else self.game.joint(target, "target")
        return np.square(self.actions - point).sum(axis=-1)

    def curve(self, target: Any = None) -> Curve:
        """The mean squared error with its bootstrap over the seeds."""
        return bootstrap(self.iterations, self.errors(target), len(self.seeds))

    def bands(self, target: Any = None, level: float = 0.95) -> "DataFrame":
        """The mean squared error as columns `iteration, mean, lower, upper`."""
        from pandas import DataFrame

        curve = self.curve(target)
        lower, upper = curve.band(level)
        return DataFrame(
            {"iteration": self.iterations, "mean": curve.mean, "lower": lower, "upper": upper}
        )

    def rate(
        self, target: Any = None, window: tuple[int, int] | None = None, level: float = 0.95
    ) -> Rate:
        """The log-log slope of the mean squared error, by default over the last decade."""
        last = self.iterations[-1]
        exponent, resamples = self.curve(target).slope(*(window or (last / 10, last)))
        return Rate(exponent, *map(float, interval(resamples, level)))

    def to_frame(self) -> "DataFrame":
        """Every recorded number, as columns `seed, iteration, agent, coordinate, action`."""
        from pandas import DataFrame

        seed, row, column = np.indices(self.actions.shape).reshape(3, -1)
        agent = self.game.edges.searchsorted(column, "right") - 1
        return DataFrame(
            {
                "seed": self.seeds[seed],
                "iteration": self.iterations[row],
                "agent": agent,
                "coordinate": column - self.game.edges[agent],
                "action": self.actions.ravel(),
            }
        )

    def plot(self, target: Any = None, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the mean squared error and its 95% band on log-log axes."""
        import matplotlib.pyplot as plt

        from opgd.run.plotting import draw_band

        ax = ax or plt.subplots()[1]
        draw_band(ax, self.bands(target), **{"label": type(self.learner).__name__, **style})
        ax.set(xscale="log", yscale="log", xlabel="Iteration", ylabel="Mean squared error")
        ax.legend()
        return ax
