"""What a user's game may need besides the files that Python opened, to judge by its source."""

import ast
import glob
import os
from collections.abc import Iterable
from typing import Any

from opgd.replication.locations import Folder, map_text

LONGEST_PATH = 255


def texts(folder: Folder, sources: Iterable[str], games: list[Any]) -> set[str]:
    """The texts in the Python files among `sources`, and in the games' settings."""
    found: set[str] = set()
    map_text(found.add, games)
    for name in (name for name in sources if name.endswith(".py")):
        for node in ast.walk(ast.parse(folder.path_of(name).read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.add(node.value)
    return {text for text in found if text.isprintable() and 0 < len(text) <= LONGEST_PATH}


def paths(folder: Folder, sources: Iterable[str], texts: set[str]) -> list[list[str]]:
    """The files that the texts name or match, then the folders, from wherever the code may look."""
    words = {text for text in texts if text.strip("./~*")}
    starts = {".", *(os.path.dirname(name) for name in sources)}

    def named(places: set[str]) -> set[str]:
        found = set()
        for name in (
            os.path.join("" if w[0] in "/~" else place, w) for place in places for w in words
        ):
            head, pattern = os.path.split(name)
            matches = glob.glob(pattern or ".", root_dir=folder.users_path(head or "."))
            found |= {os.path.normpath(os.path.join(head, match)) for match in matches}
        return {name for name in found if name.split("/")[0] != "results"}

    folders = {name for name in named(starts) if folder.users_path(name).is_dir()}
    folders = {name for name in folders if not folder.root.is_relative_to(folder.users_path(name))}
    files = {name for name in named(starts | folders) if folder.users_path(name).is_file()}
    return [sorted(names) for names in (files, folders) if names]


def beyond_files(texts: set[str], sources: Iterable[str]) -> list[str]:
    """What the game's code names that cannot travel in an archive."""
    needs = [f"the environment variable {text}" for text in sorted(texts) if text in os.environ]
    return needs + [
        f"a fixed place for {os.path.basename(text)}, which is named by an absolute path"
        for text in sorted(texts - set(sources))
        if text.startswith(("/", "~/")) and os.path.isfile(os.path.expanduser(text))
    ]
