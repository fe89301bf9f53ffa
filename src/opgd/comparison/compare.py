"""Learners side by side on one game, with common random numbers and equal budgets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgd import tables
from opgd.arrays import Array, require_count
from opgd.comparison import grids, metrics, summary
from opgd.comparison.trial import TUNING_STREAM, Trial, best, measured, tuning_seeds
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.progress import Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True)
class Series:
    """A learner with a grid of its own, for `compare`.

    Args:
        learner: It gives the settings that the grid leaves alone.
        grid: Each setting's values, by its dotted name.

    >>> import opgd
    >>> opgd.Series(opgd.AGM(), {"perturbation": [0.1, 0.3]}).grid
    {'perturbation': [0.1, 0.3]}
    """

    learner: Learner
    grid: grids.Grid | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns.

    Attributes:
        trials: Each setting's runs, with the metric of every seed at every recorded count.
        metric: "error", "gain" or "regret".
        along: "samples" or "iteration", whichever the budget was given in.

    >>> import opgd
    >>> learners = [opgd.TwoStage(), opgd.RRM()]
    >>> found = opgd.compare(opgd.games.linear(), learners, samples=2000, seeds=4)
    >>> found.table()["series"].tolist()
    ['TwoStage', 'RRM']
    """

    trials: list[Trial]
    metric: str
    along: str

    def __repr__(self) -> str:
        return tables.markdown(*summary.printed(summary.summary(self.trials)))

    def table(self) -> "DataFrame":
        """A row for each setting: the last metric, and its paired difference from the best."""
        from pandas import DataFrame

        return DataFrame(summary.summary(self.trials))

    def save(self, path: Path | str) -> None:
        """Write the table as `.csv`, or its final rows as `.md` or `.tex`."""
        if Path(path).suffix not in (".csv", ".md", ".tex"):
            raise InputError(f"the table is saved as .csv, .md or .tex, not as {Path(path).name}")
        rows = summary.summary(self.trials)
        tables.write_formats(
            [path], *((rows,) if Path(path).suffix == ".csv" else summary.printed(rows))
        )

    def plot(self, along: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw each final setting's mean and its 95% band, by "samples" or by "iteration"."""
        import matplotlib.pyplot as plt

        from opgd.run.plotting import as_label, draw_band

        if (along := along or self.along) not in ("samples", "iteration"):
            raise InputError(f'along must be "iteration" or "samples", not {along!r}')
        ax = ax or plt.subplots()[1]
        for trial in self.trials:
            if trial.stage == "final" and trial.values is not None:
                columns = summary.curve(trial, along).columns(along)
                draw_band(ax, columns, along, label=as_label(trial.label))
        ax.set(xscale="log", yscale="linear" if self.metric == "regret" else "log")
        ax.set(xlabel=along.capitalize(), ylabel=metrics.LABELS[self.metric])
        ax.legend()
        return ax


def compare(
    game: Game | Callable[..., Game],
    learners: Mapping[str, Learner | Series] | Sequence[Learner | Series],
    *,
    samples: int | None = None,
    steps: int | None = None,
    seeds: int = 20,
    grid: grids.Grid | None = None,
    tune: int | None = None,
    metric: str = "error",
    target: Any = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Run every learner at every point of its grid, on the same seeds.

    A setting that diverges becomes a row of the table.

    Args:
        game: A game or, to vary its settings, a function that returns one.
        learners: By label, or in a list. A `Series` gives a learner a grid of its own.
        samples: The observations that each agent may use in a run. Give this or `steps`.
        steps: The updates in each run.
        seeds: The number of runs of each setting.
        grid: Values by dotted name, such as `{"step_size.scale": [1, 2, 4]}`, for each learner that
            has the setting. A name that starts with `game.` is an argument of `game`.
        tune: The runs that each learner may spend on choosing a point of its grid. Only its best is
            then run on the `seeds`, which are fresh.
        metric: "error", the squared distance from the equilibrium; "gain", the sum of the agents'
            best-response gains; or "regret", that of all deployed actions against the equilibrium.
        target: The equilibrium, if the game should not be solved for it.
        seed: The master seed.
        workers: Cores to use; all by default.
        progress: Whether to show a bar on a long comparison; by default, on a terminal.

    >>> import opgd
    >>> learners = [opgd.RSGM(), opgd.LinearOPGD()]
    >>> found = opgd.compare(opgd.games.linear(), learners, samples=2000, seeds=5)
    >>> found.table().sort_values("mean")["series"].tolist()
    ['LinearOPGD', 'RSGM']
    """
    if (steps is None) == (samples is None):
        raise InputError("give either steps= or samples=, the length of each run")
    length: Any = samples if steps is None else steps
    require_count(length, "samples" if steps is None else "steps")
    require_count(seeds, "seeds")
    metrics.require_metric(metric)
    plans = _plans(learners, grid, callable(game))
    if tune is not None:
        require_count(tune, "tune, the number of runs for each learner,")
        for (series, _), settings in plans.items():
            tuning_seeds(tune, len(settings), series)
    budget = {
        "samples": samples,
        "steps": steps,
        "seed": seed,
        "workers": workers,
        "progress": False,
    }
    games: dict[str, tuple[Game, Array | None]] = {}
    trials: list[Trial] = []

    def run(series: str, setting: "_Setting", stage: str, count: int) -> Trial:
        if (variant := grids.label(setting.of_game)) not in games:
            built = game(**setting.of_game) if callable(game) else game
            games[variant] = built, metrics.equilibria_of(built, metric, target, length)
        name = TUNING_STREAM * (stage == "tuning")
        played, equilibria = games[variant]
        found = measured(
            played, setting.learner, metric, equilibria, seeds=count, name=name, **budget
        )
        trials.append(Trial(series, setting.label, variant, stage, **found))
        bar.show(len(trials))
        return trials[-1]

    total = sum(len(each) + (tune is not None and len(each) > 1) for each in plans.values())
    with Progress(progress, " settings", total) as bar:
        for (series, _), settings in plans.items():
            if tune is not None and len(settings) > 1:
                count = tuning_seeds(tune, len(settings), series)
                settings = [
                    settings[best([run(series, each, "tuning", count) for each in settings])]
                ]
            for setting in settings:
                run(series, setting, "final", seeds)
    return Comparison(trials, metric, "iteration" if samples is None else "samples")


@dataclass(frozen=True)
class _Setting:
    learner: Learner
    label: str
    of_game: grids.Point


def _plans(
    learners: Any, shared: grids.Grid | None, is_factory: bool
) -> dict[tuple[str, str], list[_Setting]]:
    """By series and variant of the game, the settings to run. All are built before any runs."""
    grids.points(shared)
    unused = {name for name in shared or () if not name.startswith(grids.GAME)}
    plans: dict[tuple[str, str], list[_Setting]] = {}
    for label, series in _labelled(learners).items():
        applying = {
            n: v
            for n, v in (shared or {}).items()
            if n.startswith(grids.GAME) or grids.has_setting(series.learner, n)
        }
        unused -= applying.keys()
        grids.points(series.grid)
        for point in grids.points({**applying, **(series.grid or {})}):
            own, of_game = grids.split(point)
            if of_game and not is_factory:
                raise InputError("to vary a game's settings, pass the function that returns it")
            setting = _Setting(grids.with_settings(series.learner, own), grids.label(own), of_game)
            plans.setdefault((label, grids.label(of_game)), []).append(setting)
        grids.require_size(sum(len(each) for each in plans.values()), "the comparison")
    if unused:
        raise InputError(f"the grid names {min(unused)}, which none of the learners has")
    return plans


def _labelled(learners: Any) -> dict[str, Series]:
    is_mapping = isinstance(learners, Mapping)
    given = list(learners.values()) if is_mapping else learners
    if not isinstance(given, list | tuple) or not given:
        raise InputError("learners must be a list of learners, or a dict of them by label")
    series = [each if isinstance(each, Series) else Series(each) for each in given]
    for each in series:
        if not isinstance(each.learner, Learner):
            raise InputError(f"a learner is an object such as LinearOPGD(), not {each.learner!r}")
    labels = list(map(str, learners)) if is_mapping else [type(s.learner).__name__ for s in series]
    if len(set(labels)) < len(labels):
        raise InputError("two learners have one name: pass a dict, with a label for each")
    return dict(zip(labels, series, strict=True))
