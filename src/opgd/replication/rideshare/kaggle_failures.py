"""Name the cause of a failed download, and tell whether another attempt or request may help."""

import contextlib
import json
import zipfile
import zlib
from collections.abc import Iterator

import requests
from kagglehub.exceptions import BackendError, DataCorruptionError
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

_CHECK_NETWORK = "Check the network and run again (a partial download resumes)"
_CHECK_CERTIFICATES = "Correct or unset REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE"
_BY_HAND = "Run again later, or download the data set in a browser"


class Failure(Exception):
    """Its `cause` is fit to publish: it holds no path, credential or signed URL."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause)
        self.cause, self.advice = cause, advice


class Refusal(Failure):
    """Kaggle turned down this request, and may grant another for the same data."""


class Denial(Refusal):
    """A refusal that the credentials may have caused."""


class Transient(Failure):
    """The same request may succeed later; `wait` is the seconds that Kaggle asks for."""

    def __init__(self, cause: str, advice: str, wait: float = 0) -> None:
        super().__init__(cause, advice)
        self.wait = wait


def unreachable(reason: str, kind: type[Failure] = Transient) -> Failure:
    return kind(f"Kaggle could not be reached ({reason})", _CHECK_NETWORK)


@contextlib.contextmanager
def explaining(timeout: float) -> Iterator[None]:
    """Replace the libraries' errors, whose messages and tracebacks quote signed URLs."""
    try:
        yield
    except Failure:
        raise
    except Exception as error:
        raise _of_error(error, timeout) from None


def _of_error(error: Exception, timeout: float) -> Failure:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        if error.response.ok:
            return of_body(error.response.content)
        return _of_status(error.response.status_code, error.response.headers.get("Retry-After"))
    if isinstance(error, requests.exceptions.InvalidJSONError):
        return of_body(b"")
    if isinstance(error, requests.RequestException):
        return _of_network(error, timeout)
    if isinstance(error, DataCorruptionError | zipfile.BadZipFile | zlib.error | EOFError):
        return Transient("The download arrived corrupt", _BY_HAND)
    if isinstance(error, BackendError):
        cause = f"Kaggle did not attach the data set to this notebook ({str(error)[:200]})"
        return Refusal(cause, "Add it to the notebook's inputs, or switch on its internet access")
    if isinstance(error, OSError) and "CA certificate bundle" in str(error):
        cause = "The certificate bundle that REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE names is missing"
        return Failure(cause, _CHECK_CERTIFICATES)
    if isinstance(error, OSError) and error.errno:
        advice = "Set KAGGLEHUB_CACHE to a writable folder with 500 MB free"
        return Failure(f"The download cannot be stored ({error.strerror})", advice)
    return Refusal(f"Kaggle's client failed ({type(error).__name__})", _BY_HAND)


def of_body(body: bytes) -> Failure:
    """For a message that came with HTTP 200 in place of the data, such as {"code": 403}."""
    with contextlib.suppress(ValueError, KeyError, TypeError):
        return _of_status(int(json.loads(body)["code"]), None)
    advice = "Check whether this network needs a login"
    return Refusal("A web page or message arrived in place of the data", advice)


def _of_status(status: int, retry_after: str | None) -> Failure:
    if status in (408, 429) or status >= 500:
        wait = 0.0
        with contextlib.suppress(InvalidHeader):
            wait = Retry().parse_retry_after(retry_after or "0")
        return Transient(f"Kaggle is busy or down (HTTP {status})", _BY_HAND, wait)
    if status in (401, 403):
        advice = "Create an API token in your Kaggle account's settings and set KAGGLE_API_TOKEN"
        return Denial(f"Kaggle denied access (HTTP {status})", advice)
    cause = f"Kaggle does not serve the data set (HTTP {status})"
    return (Refusal if status == 404 else Denial)(cause, "Correct `kaggle.handle`")


def _of_network(error: Exception, timeout: float) -> Failure:
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error):
        return Failure("Kaggle's certificate could not be verified", _CHECK_CERTIFICATES)
    if isinstance(error, requests.exceptions.ProxyError):
        return unreachable("the proxy gives no connection", Failure)
    # requests reports a timeout in the middle of a body as a ConnectionError.
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return unreachable(f"no data for {timeout:g} s")
    is_cut = isinstance(error, requests.exceptions.ChunkedEncodingError)
    return unreachable("the download was cut" if is_cut else "no connection")
