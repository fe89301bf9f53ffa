"""Open a ride file whatever it is packed in, judging by its first bytes and not by its name."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from opgd.errors import InputError

MAX_BYTES = 8 * 10**9  # over 20 times the Kaggle file
MAX_NESTING = 3
# What the standard library raises on reading a damaged archive.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def check_file(path: Path) -> None:
    """Refuse a path that is not a readable file within the size limit."""
    if not path.is_file():
        raise InputError(
            f"The ride file {path} {'is not a file' if path.exists() else 'does not exist'}. "
            "`rides` takes auto, kaggle, sample, or the path of one or more files."
        )
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check its permissions.") from None
    check_size(str(path), path.stat().st_size)


def check_size(name: str, size: int) -> None:
    """Refuse a file of `size` bytes, packed or unpacked, if that is past the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 1e9:g} GB. "
            "Keep only the columns and routes you need."
        )


def unpack(name: str, stream: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield the name and the byte stream of each plain file within a buffered stream."""
    if depth > MAX_NESTING:
        raise InputError(f"{name} is packed more than {MAX_NESTING} times over. Unpack it first.")
    start = stream.peek(512)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            with decompress(stream) as inner:
                yield from unpack(name, inner, depth + 1)
            return
    if start.startswith(b"PK\x03\x04"):
        yield from _zip_members(name, stream, depth)
    elif start.startswith(b"\xd0\xcf\x11\xe0"):
        raise _workbook_error(name)
    elif start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{name} is a tar archive. Unpack it and list its files in `rides`.")
    else:
        yield name, stream


def _zip_members(name: str, stream: Any, depth: int) -> Iterator[tuple[str, Any]]:
    with zipfile.ZipFile(stream) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise _workbook_error(name)
        check_size(name, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            # Hidden members are what macOS adds to an archive.
            if member.is_dir() or PurePosixPath(member.filename).name.startswith("."):
                continue
            try:
                inner = archive.open(member)
            except RuntimeError:
                raise InputError(
                    f"{name} needs a password or uses an unusual compression. Unpack it first."
                ) from None
            with inner:
                yield from unpack(f"{name} ({member.filename})", inner, depth + 1)


def _workbook_error(name: str) -> InputError:
    return InputError(f"{name} is a spreadsheet workbook. Save the sheet of rides as CSV.")


def _open_zstandard(stream: Any) -> Any:
    import pyarrow

    return io.BufferedReader(pyarrow.CompressedInputStream(stream, "zstd"))


_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstandard,
}
