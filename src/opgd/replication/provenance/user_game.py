"""Build the game in a user's file, and identify it by what it is once built."""

import contextlib
import importlib.util
import os
import random
import runpy
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgd.errors import InputError, RepeatabilityWarning
from opgd.game import Game
from opgd.replication.locations import Folder, map_text, own_name
from opgd.replication.provenance.game_check import same_answers
from opgd.replication.provenance.sources import content_hash
from opgd.replication.provenance.values import Hasher
from opgd.replication.settings.building import call_checked

POINTS = 12
MOST_VARYING = 20
#: The attributes of a `Game` that define it, by the argument that sets each.
PARTS = {
    **{name: name for name in ("response", "sample", "transition", "loss", "loss_gradient")},
    **{name: name for name in ("exploration", "actions", "noise", "initial_data", "start")},
    "equilibrium": "equilibrium",
    "table": "table",
    "simulator": "simulator",
    "parameters": "packed_parameters",
}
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
_reading: list[set[str]] = []  # while a game is built, the files that Python opens for it


class UserGame:
    """The game of the settings `{file: ..., reads: [...], ...}`, built in this process.

    Attributes:
        game: As last built.
        sources: The hashes of the user's own files: the game's, those that Python opened while it
            was built, and those under `reads`. They let a change be seen without running any code.
        identity: Hashes of the game's `parts`, its `answers` at fixed points, and the versions of
            its `packages`. They also cover what no list of files can.
    """

    def __init__(self, spec: Mapping[str, Any], skipped: Sequence[str] = ()) -> None:
        self.skipped = list(skipped)  # the places of values that differ in every build
        self.spec, self.folder = spec, Folder()
        self.path = self.folder.users_path(spec["file"])
        self.is_stateful = False
        self._given: dict[str, str] = {}  # the paths among its arguments, by where they lead
        self._modules: list[str] = []
        sys.path.insert(0, str(self.path.parent))  # as when the file is run by hand
        sys.addaudithook(_note_open)
        named = [spec["file"], *spec.get("reads", ())]
        self.sources = {
            self.folder.name_of(name): content_hash(self.folder.users_path(name)) for name in named
        }
        with _files_opened() as opened:
            self.identity = self._build_and_identify()
        for path in map(Path, sorted(opened)):
            if _is_users(path.resolve()) and path.is_file():
                name = self.folder.name_of(self._rename(str(path)))
                self.sources.setdefault(name, content_hash(path))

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
                f"the game in {first['file']} is not repeatable: built twice with the same seeds, "
                f"its {unstable[0]} differed, so a change to it can go unseen. Take all its "
                "randomness from `rng`",
                RepeatabilityWarning,
                stacklevel=2,
            )
        self.is_stateful = not unstable and self._answers() != second["answers"]
        self.identity = first | {"parts": parts, "answers": answers, "skipped": self.skipped}

    def for_seed(self, entropy: list[int]) -> Game:
        """The game as new, with every generator that it can reach set from `entropy`."""
        if self.is_stateful:
            self._build_and_identify()
        _reseed(self._generators, entropy)
        return self.game

    def _build_and_identify(self) -> dict[str, Any]:
        self.game = self._build()
        hasher = Hasher(self._rename, set(self.skipped))
        parts = {name: hasher.digest(getattr(self.game, key), name) for name, key in PARTS.items()}
        self._generators, self._leaves = hasher.generators, hasher.leaves
        file, answers = self.folder.portable(self.spec["file"]), self._answers()
        return {"file": file, "parts": parts, "answers": answers, "packages": hasher.packages}

    def _build(self) -> Game:
        for name in self._modules:
            sys.modules.pop(name, None)
        imported = set(sys.modules)
        options = {k: v for k, v in self.spec.items() if k not in ("name", "file", "reads")}
        _reseed([], [0])
        game = runpy.run_path(str(self.path)).get("game")
        if callable(game):
            game = call_checked(game, map_text(self._locate, options))
        elif options:
            raise InputError(
                f"{self.path.name} takes no {', '.join(options)}: make its `game` a function"
            )
        if not isinstance(game, Game):
            raise InputError(
                f"{self.path.name} must define `game`: an opgd.Game or a function that returns one"
            )
        files = {
            name: getattr(sys.modules[name], "__file__", "") for name in {*sys.modules} - imported
        }
        self._modules = [
            name
            for name, file in files.items()
            if str(file).endswith(".py") and _is_users(Path(str(file)).resolve())
        ]
        return game

    def _answers(self) -> dict[str, list[float | None]]:
        """For each of its functions, a weighted sum of all that it returns at each fixed point."""
        game, rng = self.game, np.random.default_rng(0)
        agents = range(game.agents)
        questions = {
            "response": lambda x: [game.mean(i, x) for i in agents],
            "sample": lambda x: [game.draw(i, x, rng) for i in agents for _ in range(3)],
            "transition": lambda x: [game.draw(i, x, rng) for i in agents],
            "loss": lambda x: [[game.loss_at(i, x, game.draw(i, x, rng)) for i in agents]],
            "loss_gradient": lambda x: [
                part for i in agents for part in game.gradients_at(i, x, game.draw(i, x, rng))
            ],
            "exploration": lambda x: [game.explore(rng)],
        }
        _reseed(self._generators, [0])
        points = [game.trial_point(rng) for _ in range(POINTS)]
        return {
            name: [_checksum(ask, x) for x in points]
            for name, ask in questions.items()
            if getattr(game, name) is not None
        }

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


def _checksum(ask: Any, x: Any) -> float | None:
    try:
        with np.errstate(all="ignore"):
            numbers = np.concatenate(ask(x.copy()))
            total = float((numbers * np.sqrt(np.arange(1, len(numbers) + 1))).sum())
    except Exception:  # a run that reaches this point will report it
        return None
    return total if np.isfinite(total) else None


def _reseed(generators: list[Any], entropy: list[int]) -> None:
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
def _files_opened() -> Iterator[set[str]]:
    _reading.append(set())
    try:
        yield _reading[-1]
    finally:
        _reading.pop()


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    is_reading = _reading and event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_reading and isinstance(arguments[0], str | Path):
        name = str(arguments[0])
        is_bytecode = name.endswith(".pyc") and "__pycache__" in name
        _reading[-1].add(importlib.util.source_from_cache(name) if is_bytecode else name)


def _is_users(path: Path) -> bool:
    if own_name(path) or {"site-packages", "dist-packages", ".snakemake"} & set(path.parts):
        return False
    folders = (Path(folder).expanduser().resolve() for folder in SYSTEM)
    return not any(path.is_relative_to(f) and not Path.cwd().is_relative_to(f) for f in folders)
