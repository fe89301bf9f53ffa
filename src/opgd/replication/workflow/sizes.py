"""The memory and time that a job asks a cluster for, from its size.

The costs are about three times those measured on the built-in games. A user's game may cost more,
so each retry doubles the request.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from opgd.replication.locations import Folder

Resources = dict[str, Callable[..., int]]
BASE_MB, BASE_SECONDS = 800, 120  # the interpreter, the libraries and one compilation


def _resources(size: Callable[[Any], tuple[float, float]]) -> Resources:
    """`size(wildcards)` gives the bytes and seconds beyond the base."""

    def mem_mb(wildcards: Any, attempt: int) -> int:
        return math.ceil(BASE_MB + size(wildcards)[0] / 1e6) << (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        return math.ceil((BASE_SECONDS + size(wildcards)[1]) / 60) << (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _recorded_bytes(config: Mapping[str, Any], run: Mapping[str, Any], seeds: int) -> float:
    points = (config["points_per_decade"] + 9) * len(str(run["steps"]))
    return 3 * 8 * 32 * points * seeds  # three copies of 32 coordinates


def _exact_expansions(learner: Mapping[str, Any]) -> int:
    if learner["learner"] == "BanditOPGD":
        inner = learner.get("first_order") or {"learner": "KernelOPGD"}
        return _exact_expansions(inner) + (not learner.get("loss_features"))
    return learner["learner"] == "KernelOPGD" and not learner.get("features")


def simulation(config: Mapping[str, Any], runs: Mapping[str, Any]) -> Resources:
    def size(wildcards: Any) -> tuple[float, float]:
        run = runs[f"{wildcards.experiment}/{wildcards.series}"]
        seeds, steps = int(wildcards.last) - int(wildcards.first) + 1, run["steps"]
        exact = _exact_expansions(run["learner"])
        per_step = (1e-4 if "file" in run["game"] else 6e-6) + 2e-8 * steps * exact
        return _recorded_bytes(config, run, seeds) + 2000 * steps * exact, seeds * steps * per_step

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
