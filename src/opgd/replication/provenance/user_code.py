"""Build a game or a learner from a user's file, and identify it by what it is once built."""

import contextlib
import importlib.util
import os
import random
import runpy
import sys
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgd.errors import RepeatabilityWarning
from opgd.replication.locations import PACKAGE, Folder, is_installed, own_name
from opgd.replication.provenance.game_check import same_answers
from opgd.replication.provenance.sources import content_hash
from opgd.replication.provenance.values import Hasher

MOST_VARYING = 20
#: What libraries read of their own accord, outside the working folder.
SYSTEM = (
    sys.prefix,
    sys.base_prefix,
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/usr",
    "~/.cache",
    "~/.config",
)
_reading: list[tuple[set[str], Collection[str]]] = []  # those of `files_opened`, with their `by`
_modules: list[str] = []  # the user's own, which the last build imported


class UserCode(ABC):
    """What is defined by the settings `{file: ..., reads: [...], ...}`, built in this process.

    Attributes:
        built: As last built.
        sources: The hashes of the user's own files: that one, those that Python opened while it
            was built, and those under `reads`. They let a change be seen without running any code.
        identity: Hashes of its `parts`, its `answers` at fixed points, and the versions of
            its `packages`. They also cover what no list of files can.
    """

    noun: str  #: what messages call it, and its key in a record

    def __init__(self, spec: Mapping[str, Any], skipped: Sequence[str] = ()) -> None:
        self.skipped = list(skipped)  # the places of values that differ in every build
        self.spec, self.folder = spec, Folder()
        self.path = self.folder.users_path(spec["file"])
        self.is_stateful = False
        self._given: dict[str, str] = {}  # the paths among its arguments, by where they lead
        sys.addaudithook(_note_open)
        named = [spec["file"], *spec.get("reads", ())]
        self.sources = {
            self.folder.name_of(name): content_hash(self.folder.users_path(name)) for name in named
        }
        with files_opened() as opened:
            self.identity = self._build_and_identify()
        self._add_sources(opened)

    def check_repeatable(self) -> None:
        """Build it again, and leave out of its identity whatever comes out differently."""
        first, before = self.identity, self._leaves
        second = self._build_and_identify()
        varying = [place for place, leaf in before.items() if self._leaves.get(place) != leaf]
        if 0 < len(varying) <= MOST_VARYING:  # such as a time, or a temporary file's name
            self.skipped = varying
            first, second = self._build_and_identify(), self._build_and_identify()
        parts = {k: v for k, v in first["parts"].items() if v == second["parts"][k]}
        answers = {
            k: v for k, v in first["answers"].items() if same_answers(v, second["answers"][k])
        }
        differing = [name for name in first["parts"] if name not in parts]
        if unstable := [name for name in first["answers"] if name not in answers] or differing:
            warnings.warn(
                f"the {self.noun} in {first['file']} is not repeatable: built twice with the same "
                f"seeds, its {unstable[0]} differed, so a change to it can go unseen. Take all its "
                "randomness from `rng`",
                RepeatabilityWarning,
                stacklevel=2,
            )
        self.is_stateful = not unstable and self._answers() != second["answers"]
        self.identity = first | {"parts": parts, "answers": answers, "skipped": self.skipped}

    def for_seed(self, entropy: list[int]) -> Any:
        """It as new, with every generator that it can reach set from `entropy`."""
        if self._is_worn():
            self._build_and_identify()
        reseed(self._generators, entropy)
        return self.built

    def _add_sources(self, opened: set[str]) -> None:
        for path in map(Path, sorted(opened)):
            if _is_users(path.resolve()) and path.is_file():
                name = self.folder.name_of(self._rename(str(path)))
                self.sources.setdefault(name, content_hash(path))

    def _digests(self) -> tuple[dict[str, str], Hasher]:
        hasher = Hasher(self._rename, set(self.skipped))
        return {name: hasher.digest(part, name) for name, part in self._parts().items()}, hasher

    def _build_and_identify(self) -> dict[str, Any]:
        self.built = self._build()
        parts, hasher = self._digests()
        self._as_built, self._generators, self._leaves = parts, hasher.generators, hasher.leaves
        file, answers = self.folder.portable(self.spec["file"]), self._answers()
        return {"file": file, "parts": parts, "answers": answers, "packages": hasher.packages}

    def _build(self) -> Any:
        while _modules:  # also another file's, so that it is built as if it were alone
            sys.modules.pop(_modules.pop(), None)
        if sys.path[:1] != [str(self.path.parent)]:
            sys.path.insert(0, str(self.path.parent))  # as when the file is run by hand
        imported = set(sys.modules)
        reseed([], [0])
        built = self._make()
        files = {
            name: getattr(sys.modules[name], "__file__", "") for name in {*sys.modules} - imported
        }
        _modules[:] = [
            name
            for name, file in files.items()
            if str(file).endswith(".py") and _is_users(Path(str(file)).resolve())
        ]
        return built

    def _run_file(self, name: str | None = None) -> dict[str, Any]:
        return runpy.run_path(str(self.path), run_name=name)

    @abstractmethod
    def _make(self) -> Any:
        """Run the file, and return what it defines."""

    @abstractmethod
    def _parts(self) -> dict[str, Any]:
        """The values that define it, by name."""

    def _answers(self) -> dict[str, list[float | None]]:
        """By function, numbers that it returns. They stand in for what cannot be hashed."""
        return {}

    def _is_worn(self) -> bool:
        """Whether using it has left state behind, which the next seed must not inherit."""
        return self.is_stateful

    def _locate(self, argument: str) -> str:
        """An argument as it was typed, unless it is a path that leads elsewhere on this machine."""
        path = self.folder.users_path(argument)
        is_copy = argument.startswith(("/", "../")) and path != self.folder.root / argument
        if not (is_copy or argument.startswith("~/")):
            return argument
        self._given[str(path)] = argument
        return str(path)

    def _rename(self, text: str) -> str:
        """A path by way of the name in the settings, so that it is the same after a move."""
        beside = {str(self.path.parent): os.path.dirname(self.spec["file"]) or "."}
        for place, name in (self._given | beside).items():
            for spelling in (place, os.path.realpath(place)) if text.startswith("/") else ():
                if text == spelling or text.startswith(f"{spelling}/"):
                    return self.folder.portable(os.path.normpath(name + text[len(spelling) :]))
        return self.folder.portable(text)


def reseed(generators: list[Any], entropy: list[int]) -> None:
    """Give NumPy's and Python's global generators, and each of these, a stream of its own."""
    everyone = [np.random, random, *generators]
    for each, seed in zip(
        everyone, np.random.SeedSequence(entropy).spawn(len(everyone)), strict=True
    ):
        bits = getattr(each, "bit_generator", each)
        if isinstance(bits, np.random.BitGenerator) and each is not np.random:
            bits.state = type(bits)(seed).state
        elif each is random or isinstance(each, random.Random):
            each.seed(seed.generate_state(4).tobytes())
        else:
            each.seed(seed.generate_state(4))


@contextlib.contextmanager
def files_opened(by: Collection[str] = ()) -> Iterator[set[str]]:
    """Those that Python reads meanwhile; with `by`, only for the code in those files."""
    _reading.append((set(), by))
    try:
        yield _reading[-1][0]
    finally:
        _reading.pop()


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    is_reading = _reading and event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_reading and isinstance(arguments[0], str | Path):
        name = str(arguments[0])
        is_bytecode = name.endswith(".pyc") and "__pycache__" in name
        opened, by = _reading[-1]
        if not by or _is_called_from(by):
            opened.add(importlib.util.source_from_cache(name) if is_bytecode else name)


def _is_called_from(files: Collection[str]) -> bool:
    """Without opgd in between, which reads its compile cache and calls the game."""
    for frame, _ in traceback.walk_stack(sys._getframe(2)):
        file = Path(frame.f_code.co_filename).resolve()
        if str(file) in files or file.is_relative_to(PACKAGE):
            return str(file) in files
    return False


def _is_users(path: Path) -> bool:
    if own_name(path) or is_installed(path) or ".snakemake" in path.parts:
        return False
    folders = (Path(folder).expanduser().resolve() for folder in SYSTEM)
    return not any(path.is_relative_to(f) and not Path.cwd().is_relative_to(f) for f in folders)
