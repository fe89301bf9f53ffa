"""Where compiled programs and their parts are kept. Each is checked before it is used."""

import contextlib
import fcntl
import hashlib
import os
import pickle
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from opgd.files import sha256

KEPT_ENTRIES = 2000  # about 200 MB. The tests alone make over 500, and would evict them all in turn
KEPT_PARTS = 10_000
LONGEST_WAIT = 10  # seconds, which also ends any deadlock
ANCHOR = "entry.py"  # an empty file in each folder, which Numba takes for the source
_held: set[str] = set()  # the keys of the parts that this process is compiling


def cache_root() -> Path:
    return Path(os.environ.get("OPGD_CACHE") or user_cache_path("opgd"))


@contextlib.contextmanager
def entry(key: str) -> Iterator[Path]:
    """Yield a locked folder that is either empty or exactly as its last user left it.

    Where the cache cannot be written, the folder is a temporary one.
    """
    folder = cache_root() / "compiled" / key
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(open(folder / "checksums", "a+b"))
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            yield Path(stack.enter_context(tempfile.TemporaryDirectory()))
            return
        code = folder / "code"
        lock.seek(0)
        recorded = lock.read()
        if recorded != _checksums(code):  # damaged machine code would crash or mislead
            shutil.rmtree(code, ignore_errors=True)
        with contextlib.suppress(OSError):
            code.mkdir(exist_ok=True)
            open(code / ANCHOR, "a").close()
        yield code
        with contextlib.suppress(OSError):  # a full disk costs only the next compilation
            os.utime(folder)
            if (current := _checksums(code)) != recorded:
                (folder / "checksums").write_bytes(current)
                for old in _oldest(folder.parent, KEPT_ENTRIES):
                    shutil.rmtree(old, ignore_errors=True)
                for old in _oldest(cache_root() / "parts", KEPT_PARTS):
                    old.unlink()


@contextlib.contextmanager
def part_alone(key: str) -> Iterator[None]:
    """Wait for any other process that is compiling this part, as jobs that start together do."""
    with contextlib.ExitStack() as stack:
        if key not in _held:  # two functions of one program can have the same key
            _held.add(key)
            stack.callback(_held.remove, key)
            with contextlib.suppress(OSError):
                (path := _part_path(key)).parent.mkdir(parents=True, exist_ok=True)
                _lock_within(stack.enter_context(open(path, "ab")), LONGEST_WAIT)
        yield


def _lock_within(file: Any, seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.02)


def save_part(key: str, part: Any) -> None:
    """Numba's types have no other form than a pickle, which its own cache uses too."""
    path, data = _part_path(key), pickle.dumps(part)
    with contextlib.suppress(OSError):
        path.write_bytes(hashlib.sha256(data).digest() + data)


def load_part(key: str) -> Any:
    """None unless it is there and whole. Another process may be writing it."""
    with contextlib.suppress(OSError):
        data = (path := _part_path(key)).read_bytes()
        if hashlib.sha256(data[32:]).digest() == data[:32]:
            path.touch()
            return pickle.loads(data[32:])
    return None


def _part_path(key: str) -> Path:
    return cache_root() / "parts" / hashlib.sha256(key.encode()).hexdigest()[:32]


def _checksums(folder: Path) -> bytes:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "".join(f"{sha256(path)} {path.name}\n" for path in files).encode()


def _oldest(folder: Path, kept: int) -> list[Path]:
    names = os.listdir(folder)
    paths = (folder / name for name in names if len(names) > kept)
    return sorted(paths, key=os.path.getmtime)[:-kept]
