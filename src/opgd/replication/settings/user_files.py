"""Which of a run's settings name a user's code."""

from collections.abc import Mapping
from typing import Any


def users_learner(learner: Mapping[str, Any]) -> Any:
    """Of a learner's settings, its `{file, name}`; None if it is one of ours."""
    return learner["learner"] if isinstance(learner.get("learner"), Mapping) else None


def users_files(run: Mapping[str, Any]) -> dict[str, Any]:
    """The `{file: ...}` of a run's "game" and "learner", for those that have one."""
    found = {"game": run.get("game"), "learner": users_learner(run.get("learner") or {})}
    return {noun: spec for noun, spec in found.items() if spec and "file" in spec}


def learner_name(learner: Mapping[str, Any]) -> str:
    """That of its class, marked if it is a user's, which may share its name with one of ours."""
    users = users_learner(learner)
    return f"own {users['name']}" if users else learner["learner"]
