"""The memory and time that a job asks a cluster for, from its size.

The costs are about three times those measured on the built-in games. A user's game may cost more,
so each retry doubles the request.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from opgd.learners import learner_class
from opgd.learners.batch import BatchLearner
from opgd.replication.locations import Folder
from opgd.replication.settings.user_files import users_files, users_learner

Resources = dict[str, Callable[..., int]]
BASE_MB, BASE_SECONDS = 800, 120  # the interpreter, the libraries and one compilation
ROUND_SECONDS = 3e-3
GAINS_SECONDS = 3  # the searches for one seed's best responses
ESTIMATE_SECONDS = 100  # the long run that finds the equilibrium of a game without a response


def _resources(size: Callable[[Any], tuple[float, float]]) -> Resources:
    """`size(wildcards)` gives the bytes and seconds beyond the base."""

    def mem_mb(wildcards: Any, attempt: int) -> int:
        return math.ceil(BASE_MB + size(wildcards)[0] / 1e6) << (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        return math.ceil((BASE_SECONDS + size(wildcards)[1]) / 60) << (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _length(run: Mapping[str, Any]) -> int:
    """No learner makes more steps than it has samples."""
    return run["steps"] or run["samples"]


def _recorded_bytes(config: Mapping[str, Any], run: Mapping[str, Any], seeds: int) -> float:
    points = (config["points_per_decade"] + 9) * len(str(_length(run)))
    return 3 * 8 * 32 * points * seeds  # three copies of 32 coordinates


def _exact_expansions(learner: Mapping[str, Any]) -> int:
    if learner["learner"] == "BanditOPGD":
        inner = learner.get("first_order") or {"learner": "KernelOPGD"}
        return _exact_expansions(inner) + (not learner.get("loss_features"))
    return learner["learner"] == "KernelOPGD" and not learner.get("features")


def _may_work_in_rounds(learner: Mapping[str, Any]) -> bool:
    is_users = bool(users_learner(learner))
    return is_users or issubclass(learner_class(learner["learner"]), BatchLearner)


def simulation(config: Mapping[str, Any], runs: Mapping[str, Any]) -> Resources:
    def size(wildcards: Any) -> tuple[float, float]:
        run = runs[f"{wildcards.experiment}/{wildcards.series}"]
        seeds, steps = int(wildcards.last) - int(wildcards.first) + 1, _length(run)
        learners = (run["candidates"] or {"": run["learner"]}).values()
        exact = max(map(_exact_expansions, learners))
        per_step = (1e-4 if users_files(run) else 6e-6) + 2e-8 * steps * exact
        # A step of a learner in plain Python is a whole batch of samples.
        per_step += ROUND_SECONDS * bool(run["steps"] and any(map(_may_work_in_rounds, learners)))
        metric = (run["scoring"] or {}).get("metric")
        seconds = seeds * (steps * per_step * (3 if metric == "regret" else 1))
        seconds += seeds * GAINS_SECONDS * (metric == "gain")
        seconds += ESTIMATE_SECONDS * bool(metric and "file" in run["game"])
        return _recorded_bytes(config, run, seeds) + 2000 * steps * exact, seconds

    return _resources(size)


def summary(config: Mapping[str, Any], runs: Mapping[str, Any]) -> Resources:
    def size(wildcards: Any) -> tuple[float, float]:
        run = runs[f"{wildcards.experiment}/{wildcards.series}"]
        batch = _recorded_bytes(config, run, min(run["batch_size"], run["seeds"]))
        return batch, 1e-6 * run["seeds"] * config["resamples"]

    return _resources(size)


def counting(config: Mapping[str, Any], folder: Folder) -> Resources:
    def size(wildcards: Any) -> tuple[float, float]:
        if isinstance(config["rides"], str):
            total = 0 if config["rides"] == "sample" else config["kaggle"]["facts"]["bytes"]
        else:  # a packed file holds several times its size
            files = [folder.users_path(name) for name in config["rides"]]
            total = 5 * sum(file.stat().st_size for file in files if file.exists())
        return total, total / 5e7

    return _resources(size)
