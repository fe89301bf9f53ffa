"""The checked settings, with each run's full description."""

from collections.abc import Mapping
from typing import Any

from opgd.errors import InputError
from opgd.learners import DEFAULT
from opgd.replication.locations import Folder
from opgd.replication.settings.building import place
from opgd.replication.settings.checks import RIDE_KINDS, check_limits, check_schema
from opgd.replication.settings.expansion import Run, expanded
from opgd.replication.settings.layers import DEFAULT_FILES, Layer, merge, merged, read_layer, schema
from opgd.replication.settings.user_files import users_learner

PAPER_EXPERIMENTS = ("figure1a", "figure1b", "figure2a", "figure2b", "figure3", "explanations")
LENGTHS = ("steps", "samples")
RUN_KEYS = ("game", "seeds", "batch_size", "stream", "measure", "reference")
#: Any of these makes an experiment a comparison, whose series share their draws.
COMPARISON_KEYS = ("samples", "grid", "tune", "metric", "along")
DEEPEST_LIKE = 8


class Settings:
    """The defaults under a user's `changes`, whose paths start from `folder`. No user's code runs.

    Attributes:
        config: Every key of the config files.
        runs: By "experiment/series", to which a point of a grid adds its values: the keys of
            `RUN_KEYS` and `LENGTHS`, the `series`, its `label` and the `learner`. A user's run also
            has a `scoring`, a `stage`, its `setting` and its game's `variant` in words and, if it
            is tuned, the learners of its `candidates`.
        paper_runs: The names of the runs of Figures 1 to 3, and of their explanations.
        own_experiments: The names of those that belong to neither the paper nor a study.
    """

    def __init__(self, changes: Layer | None = None, folder: Folder | None = None) -> None:
        self.config = config = merged([*map(read_layer, DEFAULT_FILES), changes or {}])
        check_schema(config, schema())
        if isinstance(config["rides"], str) and config["rides"] not in RIDE_KINDS:
            config["rides"] = [config["rides"]]
        self.own_experiments = [
            name
            for name, given in config["experiments"].items()
            if name not in PAPER_EXPERIMENTS and not given.get("study")
        ]
        self.runs: dict[str, Run] = {}
        for name, given in config["experiments"].items():
            if name in self.own_experiments:
                self.runs |= expanded(name, given, _scored(config, name), folder or Folder())
            else:
                self.runs |= _fixed(config, name)
        check_limits(self.runs)
        self.paper_runs = [run for run in self.runs if run.split("/")[0] in PAPER_EXPERIMENTS]

    def runs_of(self, experiment: str, stage: str = "final") -> list[str]:
        if experiment not in self.config["experiments"]:
            raise InputError(f"there is no experiment {experiment}")
        own = (name for name in self.runs if name.startswith(f"{experiment}/"))
        return [name for name in own if self.runs[name]["stage"] == stage]

    def along(self, experiment: str) -> str | None:
        """What a comparison's curves run along. None if the experiment is no comparison."""
        given = self.config["experiments"][experiment]
        by_samples = any(self.runs[name]["samples"] for name in self.runs_of(experiment))
        default = "samples" if by_samples else "iteration" if _is_comparison(given) else None
        return given.get("along") or default


def _series(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: own for name, own in given["series"].items() if own is not None}


def _is_comparison(given: Mapping[str, Any]) -> bool:
    series = _series(given).values()
    return any(each.get(key) for each in (given, *series) for key in COMPARISON_KEYS) or any(
        users_learner(own) or not own.keys() & {"learner", "like"} for own in series
    )


def _fixed(config: Mapping[str, Any], experiment: str) -> dict[str, Run]:
    """The runs of the paper or of a study, whose claims are about one curve each, by steps."""
    given, advice = config["experiments"][experiment], "use it in an experiment of your own"
    layers = {place(f"{experiment}/{name}"): own for name, own in _series(given).items()}
    for where, layer in ({f"experiments.{experiment}": given} | layers).items():
        for key in filter(layer.get, COMPARISON_KEYS):
            raise InputError(
                f"{where}.{key} is set, but the runs of the paper and the studies need steps, and "
                f"one setting each: {advice}"
            )
    runs = {f"{experiment}/{name}": _run(config, experiment, name) for name in _series(given)}
    for name, run in runs.items():
        if run["samples"]:
            raise InputError(f"{place(name)} needs steps, as all the paper's and studies' runs do")
        if users_learner(run["learner"]):
            raise InputError(f"{place(name)}.learner is from a file: {advice}")
    return runs


def _scored(config: Mapping[str, Any], experiment: str) -> dict[str, Run]:
    """The series of a user's experiment, with how each is measured."""
    given, runs = config["experiments"][experiment], {}
    if not _series(given):
        raise InputError(
            f"experiments.{experiment}.series has only empty entries, which drop a series: write "
            "{} for the default learner"
        )
    in_panels = {name for names in config["panels"].values() for name in names}
    for series in _series(given):
        name, run = f"{experiment}/{series}", _run(config, experiment, series)
        # All series are measured from one estimate, whatever their own lengths.
        length = next(filter(None, (each.get(key) for each in (given, run) for key in LENGTHS)))
        scoring = {"metric": given.get("metric") or "error", "length": length}
        runs[name] = run | {"scoring": scoring | {"may_diverge": name not in in_panels}}
    return runs


def _run(config: Mapping[str, Any], experiment: str, series: str, depth: int = 0) -> Run:
    """A series' own settings over its experiment's, over those of the run that it is `like`."""
    name = f"{experiment}/{series}"
    shared = config["experiments"].get(experiment, {})
    own = shared.get("series", {}).get(series)
    if own is None or depth > DEEPEST_LIKE:
        raise InputError(f"`like: {name}` names no run, or runs are like each other in a circle")
    run = {"batch_size": config["batch_size"], "stream": name, "reference": True}
    run |= {"measure": None, "learner": {"learner": DEFAULT}}
    if "like" in own:
        other_experiment, other_series = own["like"].split("/")
        run = _run(config, other_experiment, other_series, depth + 1)
    if _is_comparison(shared) and experiment not in PAPER_EXPERIMENTS and not shared.get("study"):
        run["stream"] = experiment
    for where, layer in ((f"experiments.{experiment}", shared), (place(name), own)):
        run = merge(run, {key: layer[key] for key in RUN_KEYS if key in layer})
        if all(map(layer.get, LENGTHS)):
            raise InputError(f"{where} has both steps and samples: set one of them to null")
        if any(map(layer.get, LENGTHS)):
            run |= {key: layer.get(key) for key in LENGTHS}
    others = (*RUN_KEYS, *LENGTHS, "like", "label", "grid")
    run = merge(run, {"learner": {key: value for key, value in own.items() if key not in others}})
    for key in ("game", "steps", "seeds"):
        if key not in run:
            raise InputError(
                f"{place(name)} needs the setting {key}" + " or samples" * (key == "steps")
            )
    if ("file" in run["game"]) == ("name" in run["game"]):
        raise InputError(f"the game of experiments.{experiment} needs either a name or a file")
    run |= {"series": series, "label": own.get("label", series), "setting": "", "stage": "final"}
    return run | {"scoring": None, "candidates": None}
