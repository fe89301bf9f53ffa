"""From the series of a user's experiment to its runs: one for each point of a grid."""

import copy
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from opgd.comparison import grids
from opgd.comparison.trial import TUNING_STREAM, tuning_seeds
from opgd.errors import InputError
from opgd.learners import learner_class
from opgd.replication.locations import Folder
from opgd.replication.settings.building import located, place
from opgd.replication.settings.declared import declared_settings
from opgd.replication.settings.user_files import users_learner

Run = dict[str, Any]
LONGEST_POINT = 80  # characters of a run's name that come from its point


def expanded(
    experiment: str, given: Mapping[str, Any], series: Mapping[str, Run], folder: Folder
) -> dict[str, Run]:
    """By name, the runs of the experiment with the `given` settings and these `series`."""
    shared, where = _grid(given), f"experiments.{experiment}"
    with located(f"{where}.grid"):
        grids.points(shared)
    unused, points = set(shared), {}
    for name, run in series.items():
        own = _grid(given["series"][run["series"]])
        with located(place(name)):
            applying = {key: shared[key] for key in shared if _applies(key, run, own, folder)}
            if "learner" in own:
                raise InputError("a grid cannot vary the learner: give each one a series")
            points[name] = grids.points(applying | own)
        unused -= applying.keys()
        grids.require_size(sum(map(len, points.values())), where)
    if unused:
        raise InputError(f"{where}.grid names {min(unused)}, which none of its learners has")
    runs: dict[str, Run] = {}
    for name, run in series.items():
        with located(place(name)):
            for each, settings in _runs_of(name, run, points[name], given.get("tune"), folder):
                if runs.setdefault(each, settings) is not settings:
                    raise InputError(f"two runs would have the name {each}: rename a series")
    if given.get("tune") and not any(run["candidates"] for run in runs.values()):
        raise InputError(f"{where}.tune needs a grid with several settings of a learner")
    return _with_variants(runs, folder)


def _grid(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: values for key, values in (given.get("grid") or {}).items() if values is not None}


def _applies(key: str, run: Run, own: Mapping[str, Any], folder: Folder) -> bool:
    """Whether that key of the experiment's grid is a setting of the run's game or learner."""
    learner, setting = run["learner"], key.partition(".")[0]
    if key.startswith(grids.GAME) or key in own:
        return True
    if not (users := users_learner(learner)):
        return grids.has_setting(learner_class(learner["learner"]), key)
    path = folder.users_path(users["file"])
    # A missing file is reported when a run starts, and makes results stale in an audit.
    if (setting != "learner" and learner.get(setting) is not None) or not path.is_file():
        return True
    if (declared := declared_settings(path, users["name"])) is None:
        raise InputError(
            f"{users['file']} does not show whether {users['name']} has the grid's setting "
            f"{setting}: define the class and its bases there, or move the grid to the series"
        )
    return setting in declared


def _runs_of(
    name: str, run: Run, points: list[grids.Point], tune: int | None, folder: Folder
) -> Iterator[tuple[str, Run]]:
    """With `tune`, each variant of the game gets one final run, which chooses among the others."""
    by_game: dict[str, dict[str, Run]] = {}
    bases = {}
    for point in points:
        (own, of_game), portable = grids.split(point), folder.portable(point)
        variant = _suffix({key: v for key, v in portable.items() if key.startswith(grids.GAME)})
        bases[variant] = base = run | {"game": _assigned(run["game"], of_game, nests=True)}
        by_game.setdefault(variant, {})[name + _suffix(portable)] = base | {
            "learner": _assigned(run["learner"], own, nests=False),
            "setting": grids.label(grids.split(portable)[0]),
        }
    for variant, settings in by_game.items():
        if not tune or len(settings) == 1:
            yield from settings.items()
            continue
        tuning = {"stage": "tuning", "stream": run["stream"] + TUNING_STREAM}
        tuning["seeds"] = tuning_seeds(tune, len(settings), run["series"])
        tried = {f"{each}--tuning": own | tuning for each, own in settings.items()}
        yield from tried.items()
        candidates = {each: own["learner"] for each, own in tried.items()}
        yield name + variant, bases[variant] | {"candidates": candidates}


def _assigned(spec: Mapping[str, Any], point: grids.Point, nests: bool) -> dict[str, Any]:
    """A copy with the point's values. Unless it `nests`, a name within a part that the settings
    leave to its default stays dotted, for `build` to apply.
    """
    changed = copy.deepcopy(dict(spec))
    for name, value in sorted(point.items()):
        *parents, last = name.split(".")
        part: Any = changed
        for parent in parents:
            part = part.setdefault(parent, {}) if nests else part.get(parent)
            if not isinstance(part, dict):
                if nests:
                    raise InputError(f"the grid names game.{name}, but {parent} has no parts")
                part, last = changed, name
                break
        part[last] = copy.deepcopy(value)
    return changed


def _suffix(point: grids.Point) -> str:
    """What a point adds to a run's name. Unless that spells it out exactly, a hash follows.

    >>> _suffix({"step_size.scale": 0.5, "batch": 10}), _suffix({"game.data": "../a b"})
    ('--batch_10--step_size.scale_0.5', '--game.data_.._a_b--85b1beae')
    """
    text = "".join(f"--{name}_{value}" for name, value in sorted(point.items()))
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "_", text)[:LONGEST_POINT]
    if safe == text and all(isinstance(value, int | float) for value in point.values()):
        return text
    return f"{safe}--{hashlib.sha256(json.dumps(sorted(point.items())).encode()).hexdigest()[:8]}"


def _with_variants(runs: dict[str, Run], folder: Folder) -> dict[str, Run]:
    """Name each run's game by what sets it apart, so that only like is compared with like."""
    games = {name: folder.portable(run["game"]) for name, run in runs.items()}
    keys = dict.fromkeys(key for game in games.values() for key in game if key != "reads")
    varying = [key for key in keys if len({repr(game.get(key)) for game in games.values()}) > 1]
    return {
        name: runs[name] | {"variant": grids.label({k: game[k] for k in varying if k in game})}
        for name, game in games.items()
    }
