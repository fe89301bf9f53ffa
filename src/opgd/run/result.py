"""What a simulation returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from opgd.arrays import Array, finite_array
from opgd.errors import InputError
from opgd.run import archives
from opgd.run.statistics import Curve, bootstrap, interval
from opgd.run.truth import Truth

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


FORMAT = 1
ARRAYS = ("edges", "seeds", "iterations", "samples", "actions")
OPTIONAL = ("measures", "regret", "limits")


class Rate(NamedTuple):
    """The mean squared error goes as t ** exponent, with these confidence limits."""

    exponent: float
    lower: float
    upper: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The trajectories of one learner on one game.

    It belongs to the game as it was when it ran. It pickles, and `save` stores it without code.

    A method's `target` is the point from which errors are measured. By default that is the game's
    `equilibrium` or, if none was given, the certified one that is nearest to where each seed ends.

    Attributes:
        learner: The learner and its settings, as text.
        edges: Agent i's coordinates are those from `edges[i]` to `edges[i + 1]`.
        seeds: Each run's index.
        iterations: The numbers of updates after which the action was recorded.
        samples: The samples that each agent had been allowed by then.
        along: "iteration" or "samples": what the run's length was given in, and curves run along.
        actions: Indexed by seed, recorded iteration and coordinate.
        measures: What `measure` returned, indexed by seed and recorded iteration.
        regret: That of all the actions deployed so far, likewise, if `regret_from` was given.
        limits: What `interval` returns, by seed.
        why_python: Why the game's functions ran in Python; None if they were compiled.
        warnings: By seed, what is wrong with each run that gave a `ConvergenceWarning`.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), samples=2000, seeds=3, record=[1000])
    >>> result.actions.shape, result.samples
    ((3, 2, 2), array([1000, 2000]))
    """

    learner: str
    edges: Any
    seeds: Any
    iterations: Any
    samples: Any
    along: str
    actions: Array
    measures: Array | None
    regret: Array | None
    limits: Array | None
    why_python: str | None
    warnings: dict[int, str]
    _truth: Truth

    def __repr__(self) -> str:
        why = f" because {self.why_python}" if self.why_python else ""
        with np.printoptions(precision=4, threshold=12, linewidth=200):
            lines = [
                f"{self.name}: {len(self.seeds):,} seeds of {self._axis()[-1]:,} "
                f"{'samples' if self.along == 'samples' else 'steps'}, "
                f"{self.path} path{why}",
                f"final actions {self.final.mean(axis=0)} on average, "
                f"with deviations {self.final.std(axis=0)}",
            ]
        if self._truth.rows is not None:  # printing never starts a search
            lines.append(
                f"mean squared error {self.errors()[:, -1].mean():.3g} from {self.reference}"
            )
        if self.warnings:
            lines.append(f"{len(self.warnings)} seeds warn: {next(iter(self.warnings.values()))}")
        return "<Result of " + "\n  ".join(lines) + ">"

    def __getstate__(self) -> dict[str, Any]:
        self._truth.settle(self.final)  # the game's functions do not travel
        return vars(self)

    def save(self, path: Path | str) -> None:
        """Write it to a NumPy archive without code or pickles, which `opgd.load` reads."""
        self._truth.settle(self.final)
        truth, arrays = self._truth, {name: getattr(self, name) for name in ARRAYS + OPTIONAL}
        header = {"format": FORMAT, "learner": self.learner, "why_python": self.why_python}
        header |= {"along": self.along}
        header |= {"warnings": self.warnings, "reference": truth.how, "missing": truth.is_missing}
        arrays |= {"equilibria": truth.rows}
        archives.write(path, header, {name: a for name, a in arrays.items() if a is not None})

    @property
    def name(self) -> str:
        """That of the learner's class."""
        return self.learner.partition("(")[0].rpartition(".")[2]

    @property
    def path(self) -> str:
        """Which path ran: "compiled" or "python"."""
        return "compiled" if self.why_python is None else "python"

    @property
    def final(self) -> Array:
        """Each seed's last joint action."""
        return self.actions[:, -1].copy()

    @property
    def equilibria(self) -> Array:
        """Those that the seeds' errors are measured from, one in each row."""
        return self._truth.equilibria(self.final)

    @property
    def reference(self) -> str:
        """What the errors are measured from, in words."""
        self._truth.equilibria(self.final)
        return self._truth.how

    def errors(self, target: Any = None) -> Array:
        """‖x − target‖², by seed and recorded iteration."""
        if target is None:
            return np.square(self.actions - self._truth.nearest(self.final)[:, None]).sum(axis=-1)
        point = np.atleast_1d(finite_array(target, "target"))
        if point.shape != self.final.shape[1:]:
            raise InputError(
                f"target must be a flat vector of the {self.edges[-1]} coordinates of all the "
                f"agents' actions, not of shape {point.shape}"
            )
        return np.square(self.actions - point).sum(axis=-1)

    def interval(self) -> tuple[Array, Array]:
        """The lower and upper 95% limits of the equilibrium, by seed and coordinate.

        Each seed's come from that run's own samples. `AdaptiveOPGD` gives them.
        """
        if self.limits is None:
            raise InputError(
                f"{self.name} gave no interval. AdaptiveOPGD does, given enough samples"
            )
        return self.limits[:, 0].copy(), self.limits[:, 1].copy()

    def _axis(self, along: str | None = None) -> Any:
        if along not in (None, "iteration", "samples"):
            raise InputError(f'along must be "iteration" or "samples", not {along!r}')
        return self.samples if (along or self.along) == "samples" else self.iterations

    def curve(self, target: Any = None, along: str | None = None) -> Curve:
        """The mean squared error with its bootstrap over the seeds."""
        return bootstrap(self._axis(along), self.errors(target), len(self.seeds))

    def bands(
        self, target: Any = None, level: float = 0.95, along: str | None = None
    ) -> "DataFrame":
        """The mean squared error as columns `iteration` or `samples`, then `mean, lower, upper`."""
        from pandas import DataFrame

        return DataFrame(self.curve(target, along).columns(along or self.along, level))

    def rate(
        self, target: Any = None, window: tuple[int, int] | None = None, level: float = 0.95
    ) -> Rate:
        """The log-log slope of the mean squared error, by default over the last decade."""
        last = self._axis()[-1]
        exponent, resamples = self.curve(target).slope(*(window or (last / 10, last)))
        return Rate(exponent, *map(float, interval(resamples, level)))

    def to_frame(self) -> "DataFrame":
        """Every recorded number, as columns `seed, iteration, agent, coordinate, action`.

        A run whose length was given in samples has a column `samples` too.
        """
        from pandas import DataFrame

        seed, row, column = np.indices(self.actions.shape).reshape(3, -1)
        agent = self.edges.searchsorted(column, "right") - 1
        return DataFrame(
            {
                "seed": self.seeds[seed],
                "iteration": self.iterations[row],
                self.along: self._axis()[row],
                "agent": agent,
                "coordinate": column - self.edges[agent],
                "action": self.actions.ravel(),
            }
        )

    def plot(self, target: Any = None, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the mean squared error and its 95% band on log-log axes."""
        import matplotlib.pyplot as plt

        from opgd.run.plotting import draw_band

        ax = ax or plt.subplots()[1]
        draw_band(ax, self.bands(target), self.along, **{"label": self.name, **style})
        nearest = " from the nearest equilibrium" * (target is None and len(self.equilibria) > 1)
        ax.set(
            xscale="log",
            yscale="log",
            xlabel=self.along.capitalize(),
            ylabel=f"Mean squared error{nearest}",
        )
        ax.legend()
        return ax


def load(path: Path | str) -> Result:
    """Read a result that `Result.save` wrote. It needs neither the game nor the learner.

    Args:
        path: The file.

    >>> import opgd, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     opgd.simulate(opgd.games.linear(), samples=2000).save(f"{folder}/run.npz")
    ...     opgd.load(f"{folder}/run.npz").name
    'AdaptiveOPGD'
    """
    header, arrays = archives.read(path, "result", "reference", FORMAT)
    truth = Truth(None)
    try:
        truth.how, truth.is_missing = header["reference"], header["missing"]
        truth.rows = arrays.get("equilibria")
        optional: dict[str, Any] = {name: arrays.get(name) for name in OPTIONAL}
        return Result(
            **{name: arrays[name] for name in ARRAYS},
            **optional,
            **{name: header[name] for name in ("learner", "along", "why_python")},
            warnings={int(seed): doubt for seed, doubt in header["warnings"].items()},
            _truth=truth,
        )
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from None
