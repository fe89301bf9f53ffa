"""Where things are, and names for them that hold on another machine."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Paths = Iterable[Path | str]
PACKAGE = Path(__file__).resolve().parents[1]
#: The folder with the Snakefile: inside an installed wheel, or else the checkout.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
_OWN = {"workflow/": PROJECT / "workflow", "src/opgd/": PACKAGE}


def own_name(path: Path) -> str | None:
    """The name of one of the project's files, the same in a checkout and when installed."""
    for prefix, folder in _OWN.items():
        if path.is_relative_to(folder):
            return prefix + path.relative_to(folder).as_posix()
    return None


def is_installed(path: Path) -> bool:
    """Whether it is a file of an installed package."""
    return bool({"site-packages", "dist-packages"} & set(path.parts))


def archived_name(name: str) -> str:
    """Where an archive keeps a user's file: in place, or under `outside/` if it lies elsewhere.

    >>> [archived_name(name) for name in ("data/a.csv", "../../game.py", "~/game.py")]
    ['data/a.csv', 'outside/2-up/game.py', 'outside/home/game.py']
    """
    name = os.path.normpath(name)
    if ups := re.match(r"(\.\./)+", name):
        return f"outside/{ups.end() // 3}-up/{name[ups.end() :]}"
    return re.sub("^/+", "outside/root/", re.sub("^~/", "outside/home/", name))


def map_text(change: Any, value: Any) -> Any:
    """`value` with `change` applied to every text in it, however deeply nested."""
    if isinstance(value, Mapping):
        return {key: map_text(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(change, item) for item in value]
    return change(value) if isinstance(value, str) else value


class Folder:
    """The working folder: it holds `results/`, and the paths in settings start from it."""

    def __init__(self, root: Path | str = "") -> None:
        self.root = Path(os.path.abspath(root))
        self.results = self.root / "results"
        self.records = self.results / "provenance"

    def portable(self, value: Any) -> Any:
        """`value` with each absolute path in it made relative to this folder, or else to the home
        folder, where it can be. Records hold this form, and are compared in it.
        """
        return map_text(self._portable_text, value)

    def _portable_text(self, text: str) -> str:
        if text.startswith(("/", "~/")) and "\0" not in text:
            path, real = Path(text).expanduser(), os.path.realpath(self.root)
            here = [link for link in (path, *path.parents) if os.path.realpath(link) == real]
            for prefix, folders in (("", here), ("~/", (Path.home(), Path.home().resolve()))):
                for folder in folders:
                    if folder != folder.parent and path.is_relative_to(folder):
                        return prefix + path.relative_to(folder).as_posix()
        return text

    def name_of(self, path: Path | str) -> str:
        """A user's file keeps the name that it was given, so that a redirected link is seen."""
        if own := own_name((self.root / path).resolve()):
            return own
        name = self.portable(Path(path).as_posix())
        # A user's own "workflow/game.py" must not be mistaken for one of ours.
        return f"./{name}" if name.startswith(tuple(_OWN)) else name

    def path_of(self, name: str) -> Path:
        """The inverse of `name_of`."""
        for prefix, folder in _OWN.items():
            if name.startswith(prefix):
                return folder / name.removeprefix(prefix)
        return self.users_path(name)

    def users_path(self, name: str) -> Path:
        """The file that a path in the settings means. In an unpacked archive, that is its copy."""
        if name.startswith(("/", "~/", "../")):
            copy = self.root / archived_name(name)
            if os.path.exists(copy):
                return copy
        return self.root / os.path.expanduser(name)
