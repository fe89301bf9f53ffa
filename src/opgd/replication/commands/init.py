"""`opgd init`: a small project to start from."""

import os
import shlex
from pathlib import Path

from opgd.errors import InputError
from opgd.replication.locations import PROJECT

STARTER = PROJECT / "workflow" / "starter"
FILES = {"game.py": "a game", "learner.py": "a learner", "config.yaml": "an experiment with both"}


def init(folder: Path) -> None:
    """Write all the files or, if one is there already, none."""
    if taken := [name for name in FILES if os.path.lexists(folder / name)]:
        raise InputError(f"{folder / taken[0]} exists, so nothing was written: name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in FILES.items():
        with open(folder / name, "xb") as file:
            file.write((STARTER / name).read_bytes())
        print(f"wrote {folder / name}: {content}")
    place = f"./{folder}" if str(folder).startswith("-") else str(folder)
    config = os.path.join(place, "config.yaml")
    command = ["opgd", "run", place, "experiments", "--cores", "all", "--configfile", config]
    print(f"\nTo run it:\n  {shlex.join(command)}")
