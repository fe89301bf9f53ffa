"""What a user's game may need besides the files that Python opened, to judge by its source."""

import ast
import glob
import os
from collections.abc import Iterable

from opgd.replication.locations import Folder

LONGEST_PATH = 255


def texts(folder: Folder, sources: Iterable[str]) -> set[str]:
    """The texts in the Python files among `sources`."""
    found: set[str] = set()
    for name in (name for name in sources if name.endswith(".py")):
        for node in ast.walk(ast.parse(folder.path_of(name).read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.add(node.value)
    return {text for text in found if text.isprintable() and 0 < len(text) <= LONGEST_PATH}


def paths(folder: Folder, sources: Iterable[str], texts: set[str]) -> list[list[str]]:
    """The files that the texts name or match, then the folders, from wherever the code may look."""
    words = {text for text in texts if text.strip("./~*") and text.isprintable()}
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


def variables(texts: set[str]) -> list[str]:
    return [f"the environment variable {text}" for text in sorted(texts) if text in os.environ]


def fixed_places(folder: Folder, texts: set[str]) -> list[str]:
    """The files that the texts name by a path that leaves the working folder."""
    leaving = (text for text in sorted(texts) if text.startswith(("/", "~/", "../")))
    return [text for text in leaving if (folder.root / os.path.expanduser(text)).is_file()]
