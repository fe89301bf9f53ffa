"""Stop a run at its start if a setting cannot work."""

from collections.abc import Mapping
from typing import Any

from opgd.errors import InputError
from opgd.replication.locations import Folder
from opgd.replication.settings.building import build, hint, located, place
from opgd.replication.settings.user_files import users_files

Runs = Mapping[str, Mapping[str, Any]]
MOST_BATCHES = 10_000
MOST_STEPS = 10**11  # of one run, over all its seeds
FIGURE3_RUNS = {"figure3/linear_opgd", "figure3/kernel_opgd"}
RIDE_KINDS = ("auto", "kaggle", "sample")
#: The series that the claims are about. A panel may show more.
PANEL_SERIES = {
    "1a": ["linear_opgd"],
    "1b": ["kernel_opgd"],
    "2a": ["linear_opgd", "agm", "rsgm"],
    "2b": ["kernel_opgd", "linear_opgd", "agm"],
}


def check_schema(config: Mapping[str, Any], schema: Mapping[str, Any]) -> None:
    import jsonschema

    error = jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(config)
    )
    if error is None:
        return
    where = ".".join(map(str, error.absolute_path))
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        raise InputError(f"there is no setting {f'{where}.{key}'.lstrip('.')}{hint(key, known)}")
    raise InputError(f"the setting {where or 'file'} is not valid: {error.message}")


def check_limits(runs: Runs) -> None:
    """Refuse what would take days, or minutes merely to plan."""
    jobs = {name: -(-run["seeds"] // run["batch_size"]) for name, run in runs.items()}
    if sum(jobs.values()) > MOST_BATCHES:
        raise InputError(
            f"the runs make {sum(jobs.values()):,} batches, over the limit of {MOST_BATCHES:,}: "
            f"raise batch_size, or lower the seeds of {place(max(jobs, key=jobs.__getitem__))}"
        )
    for name, run in runs.items():
        unit = "steps" if run["steps"] else "samples"
        if run[unit] * run["seeds"] > MOST_STEPS:
            raise InputError(
                f"{place(name)} has {run[unit]:,} {unit} for each of {run['seeds']:,} seeds, "
                f"over the limit of {MOST_STEPS:,} {unit} in all"
            )


def check_runs(runs: Runs, panels: Mapping[str, list[str]], folder: Folder) -> None:
    """Build each of our learners, find every file, and see that the paper's series are there."""
    for name, run in runs.items():
        with located(place(name)):
            users = users_files(run)
            if "learner" not in users and not run["candidates"]:
                build(run["learner"])
            for noun, spec in ({"game": run["game"]} | users).items():
                if "file" in spec and not folder.users_path(spec["file"]).is_file():
                    raise InputError(f"the {noun} file {spec['file']} does not exist")
                for path in spec.get("reads", ()):
                    if not folder.users_path(path).exists():
                        raise InputError(f"{noun}.reads names {path}, which does not exist")
    for panel, names in panels.items():
        _check_panel(runs, panel, names)
    if {name for name in runs if name.startswith("figure3/")} != FIGURE3_RUNS:
        raise InputError(
            "experiments.figure3 needs the series linear_opgd and kernel_opgd, and no other; "
            "try other learners in an experiment of your own"
        )


def check_rides(rides: str | list[str], folder: Folder) -> None:
    for path in () if rides in RIDE_KINDS else rides:
        if not folder.users_path(path).is_file():
            raise InputError(
                f"rides is {path!r}, which is not a file in {folder.root} and none of "
                f"{', '.join(RIDE_KINDS)}"
            )


def _check_panel(runs: Runs, panel: str, names: list[str]) -> None:
    shown = []
    for name in names:
        if not runs.get(name, {}).get("reference"):
            raise InputError(f"panels.{panel} names {name}, which is no run with an error curve")
        if runs[name]["samples"] or (runs[name]["scoring"] or {}).get("metric", "error") != "error":
            raise InputError(f"panels.{panel} names {name}, so it needs steps and the metric error")
        if (series := name.split("/")[1]) in shown:
            raise InputError(f"panels.{panel} has two series named {series}; rename one")
        shown.append(series)
    if missing := [series for series in PANEL_SERIES[panel] if series not in shown]:
        raise InputError(
            f"panels.{panel} needs a series named {missing[0]}, which a claim is about"
        )
