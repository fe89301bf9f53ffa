"""Unpack a ride file whatever it is packed in, judging by its first bytes and not by its name."""

import bz2
import contextlib
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from opgd.errors import InputError

MAX_BYTES = 8 * 10**9  # over 20 times the Kaggle file
MAX_NESTING = 3
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)
UNDECODABLE = "cannot be decoded. Name the encoding in `ride_file.encoding`, such as cp1252"
_IS_WORKBOOK = "is a spreadsheet workbook. Save the sheet of rides as CSV."
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, "zstd"),
}


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what the libraries raise on a file that they cannot read into advice."""
    try:
        yield
    except RuntimeError:  # zipfile has no error of its own for these
        raise InputError(f"{path} needs a password or is oddly packed. Unpack it first.") from None
    except (UnicodeError, *_DAMAGE) as error:
        if isinstance(error, UnicodeError) or "Invalid UTF8" in str(error):
            raise InputError(f"{path} {UNDECODABLE}.") from None
        if isinstance(error, OSError) and error.errno:  # such as no permission, or a full disk
            raise InputError(f"Cannot read or unpack {path}: {error.strerror}.") from None
        raise InputError(
            f"{path} is damaged, cut short or not in the format it announces ({error}). "
            "Save or download it again."
        ) from None


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 1e9:g} GB. "
            "Keep only the columns and routes you need."
        )


def plain_files(name: str, path: Path, depth: int = 0) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each file within. An unpacked copy lasts until the next."""
    check_size(name, path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(512)
    openers = [opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)]
    if depth > MAX_NESTING or start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{name} is a tar archive, or is packed too often. Unpack it first.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} {_IS_WORKBOOK}")
    if openers:
        yield from _unpacked(name, openers[0](path), depth)
    elif start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise InputError(f"{name} {_IS_WORKBOOK}")
            check_size(name, sum(member.file_size for member in archive.infolist()))
            for member in archive.namelist():
                # Hidden members are what macOS adds to an archive.
                if not (member.endswith("/") or PurePosixPath(member).name.startswith(".")):
                    yield from _unpacked(f"{name} ({member})", archive.open(member), depth)
    else:
        yield name, path


def _unpacked(name: str, stream: Any, depth: int) -> Iterator[tuple[str, Path]]:
    with stream, tempfile.NamedTemporaryFile() as copy:
        while block := stream.read(2**20):
            copy.write(block)
            check_size(name, copy.tell())
        copy.flush()
        yield from plain_files(name, Path(copy.name), depth + 1)
