"""The checked settings, with each run's full description."""

from collections.abc import Mapping
from typing import Any

from opgd.errors import InputError
from opgd.replication.settings.checks import RIDE_KINDS, check_limits, check_schema
from opgd.replication.settings.layers import DEFAULT_FILES, Layer, merge, merged, read_layer, schema

PAPER_EXPERIMENTS = ("figure1a", "figure1b", "figure2a", "figure2b", "figure3", "explanations")
RUN_KEYS = ("game", "steps", "seeds", "batch_size", "stream", "measure", "reference")
DEEPEST_LIKE = 8


class Settings:
    """The defaults under a user's `changes`.

    Attributes:
        config: Every key of the config files.
        runs: By "experiment/series", the keys of `RUN_KEYS`, the `label` and the `learner`.
        paper_runs: The names of the runs of Figures 1 to 3, and of their explanations.
        own_experiments: The names of those that belong to neither the paper nor a study.
    """

    def __init__(self, changes: Layer | None = None) -> None:
        self.config = config = merged([*map(read_layer, DEFAULT_FILES), changes or {}])
        check_schema(config, schema())
        if isinstance(config["rides"], str) and config["rides"] not in RIDE_KINDS:
            config["rides"] = [config["rides"]]
        self.runs = {
            f"{experiment}/{series}": _run(config, experiment, series)
            for experiment, settings in config["experiments"].items()
            for series, given in settings["series"].items()
            if given is not None
        }
        check_limits(self.runs)
        self.paper_runs = [run for run in self.runs if run.split("/")[0] in PAPER_EXPERIMENTS]
        self.own_experiments = [
            name
            for name, given in config["experiments"].items()
            if name not in PAPER_EXPERIMENTS and not given.get("study")
        ]


def _run(config: Mapping[str, Any], experiment: str, series: str, depth: int = 0) -> dict[str, Any]:
    """A series' own settings over its experiment's, over those of the run that it is `like`."""
    name = f"{experiment}/{series}"
    shared = config["experiments"].get(experiment, {})
    own = shared.get("series", {}).get(series)
    if own is None or depth > DEEPEST_LIKE:
        raise InputError(f"`like: {name}` names no run, or runs are like each other in a circle")
    run = {"batch_size": config["batch_size"], "stream": name, "reference": True}
    run |= {"measure": None, "learner": {}}
    if "like" in own:
        other_experiment, other_series = own["like"].split("/")
        run = _run(config, other_experiment, other_series, depth + 1)
    elif "learner" not in own:
        raise InputError(f"experiments.{experiment}.series.{series} needs the setting learner")
    learner = {key: value for key, value in own.items() if key not in (*RUN_KEYS, "like", "label")}
    for layer in (shared, own):
        run = merge(run, {key: layer[key] for key in RUN_KEYS if key in layer})
    run = merge(run, {"learner": learner}) | {"label": own.get("label", series)}
    for key in ("game", "steps", "seeds"):
        if key not in run:
            raise InputError(f"experiments.{experiment}.series.{series} needs the setting {key}")
    if ("file" in run["game"]) == ("name" in run["game"]):
        raise InputError(f"the game of experiments.{experiment} needs either a name or a file")
    return run
