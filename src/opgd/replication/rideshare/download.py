"""Download one Kaggle file through kagglehub, with a timeout, retries and resume."""

import contextlib
import io
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opgd.errors import InputError


class KaggleUnavailable(InputError):
    """Kaggle cannot be reached or denies access: the failures that `rides: auto` tolerates."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}. {advice}, or set `rides` to `sample` or to a ride file's path.")
        self.cause = cause


def download(kaggle: dict[str, Any], *, afresh: bool = False) -> Path:
    """Return the file in kagglehub's cache, fetching it if it is absent or `afresh` is set."""
    attempt = 1
    while True:
        try:
            return _try_download(kaggle, afresh)
        except _Transient as transient:
            report(f"Attempt {attempt} of {kaggle['attempts']}: {transient.failure}")
            if attempt >= kaggle["attempts"]:
                raise transient.error from None
            attempt += 1


def report(message: str) -> None:
    """Tell the user about progress."""
    print(message, file=sys.stderr, flush=True)


class _Transient(Exception):
    """A failure worth another attempt; `error` is what the user sees if it persists."""

    def __init__(self, failure: str, error: InputError | None = None) -> None:
        self.failure = failure
        self.error = error or KaggleUnavailable(
            f"Kaggle could not be reached ({failure})",
            "Check the network and run again (a partial download resumes), raise `kaggle.timeout`",
        )


def _try_download(kaggle: dict[str, Any], afresh: bool) -> Path:
    # The client's exceptions quote signed URLs, so neither their text nor their traceback is shown.
    import requests

    # In its test mode the client prints request headers, credentials included, to stdout.
    with contextlib.redirect_stdout(_Discard()), _request_timeout(kaggle["timeout"]):
        import kagglehub
        from kagglehub.exceptions import DataCorruptionError

        try:
            path = kagglehub.dataset_download(
                kaggle["handle"], path=kaggle["file"], force_download=afresh
            )
            return _unzip_in_place(Path(path))
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 500
            raise _http_failure(status, kaggle) from None
        except requests.RequestException as error:
            raise _Transient(_network_failure(error, kaggle["timeout"])) from None
        except (DataCorruptionError, zipfile.BadZipFile, zlib.error):
            corrupt = InputError(
                f"The download of {kaggle['file']} arrived corrupt. Run again later, or download "
                "it in a browser and set `rides` to its path."
            )
            raise _Transient("the download arrived corrupt", corrupt) from None
        except OSError as error:
            raise InputError(
                f"Cannot store {kaggle['file']}: {error.strerror}. Set KAGGLEHUB_CACHE to a "
                "writable folder with 500 MB free."
            ) from None
        except (ValueError, KeyError):
            raise InputError(
                f"kagglehub cannot ask for {kaggle['file']!r} of {kaggle['handle']!r}. Check that "
                "`kaggle.handle` reads owner/dataset/versions/N, that `kaggle.file` is in that "
                "data set, and that your kaggle.json, if you have one, is valid."
            ) from None


def _http_failure(status: int, kaggle: dict[str, Any]) -> Exception:
    if status in (401, 403):
        return KaggleUnavailable(
            f"Kaggle denied access (HTTP {status})",
            "Create an API token in your Kaggle account's settings and set KAGGLE_API_TOKEN",
        )
    if status in (408, 429) or status >= 500:
        return _Transient(f"HTTP {status}")
    return InputError(
        f"Kaggle does not serve {kaggle['file']} of {kaggle['handle']} (HTTP {status}). Correct "
        "`kaggle.handle` and `kaggle.file`, or set `rides` to `sample` or to a ride file's path."
    )


def _network_failure(error: Exception, timeout: float) -> str:
    import requests

    # requests reports a timeout in the middle of a body as a ConnectionError.
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no data for {timeout:g} s"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut"
    return "no connection"


@contextlib.contextmanager
def _request_timeout(seconds: float) -> Iterator[None]:
    """Bound every wait of `requests`: kagglehub has no such option, and sets none at first."""
    from unittest.mock import patch

    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send

    def send_with_timeout(adapter: HTTPAdapter, request: Any, **options: Any) -> Any:
        options["timeout"] = seconds
        return send(adapter, request, **options)

    with patch.object(HTTPAdapter, "send", send_with_timeout):
        yield


def _unzip_in_place(path: Path) -> Path:
    """kagglehub can leave zip bytes under the CSV's name, as after an interrupted run."""
    if path.suffix != ".zip" and zipfile.is_zipfile(path):
        unpacked = path.with_name(path.name + ".unpacking")
        try:
            with zipfile.ZipFile(path) as archive, unpacked.open("wb") as target:
                shutil.copyfileobj(archive.open(path.name), target)
        except (zipfile.BadZipFile, zlib.error, KeyError):
            path.unlink()  # or every later attempt would be handed the same bytes
            raise zipfile.BadZipFile from None
        unpacked.replace(path)
    return path


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
