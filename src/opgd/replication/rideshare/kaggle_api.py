"""Ask Kaggle for a file or a whole data set, through its own client."""

import contextlib
import logging
import socket
import threading
from pathlib import Path
from typing import Any

import requests
from kagglehub.clients import download_file, get_user_agent
from kagglehub.config import KaggleApiCredentials, get_kaggle_credentials
from kagglehub.handle import DatasetHandle
from kagglesdk import KaggleClient
from kagglesdk.datasets.types.dataset_api_service import ApiDownloadDatasetRequest
from kagglesdk.kaggle_env import get_endpoint, get_env
from requests.adapters import HTTPAdapter
from urllib3.util import parse_url

from opgd.replication.rideshare.kaggle_failures import Denial, explaining, of_body

logging.getLogger("kagglehub").setLevel(logging.WARNING)  # it narrates on stdout


def is_reachable(seconds: float) -> bool:
    """Whether Kaggle, or the proxy that leads to it, takes a connection in that time."""
    endpoint, connected = get_endpoint(get_env()), threading.Event()
    proxy = requests.utils.select_proxy(endpoint, requests.utils.get_environ_proxies(endpoint))

    def connect() -> None:
        with contextlib.suppress(OSError, ValueError):
            url = parse_url(proxy or endpoint)
            port = url.port or (443 if url.scheme == "https" else 80)
            socket.create_connection(((url.host or "").strip("[]"), port), seconds).close()
            connected.set()

    # In a thread, because looking up a host's name takes no timeout.
    thread = threading.Thread(target=connect, daemon=True)
    thread.start()
    thread.join(seconds)
    return connected.is_set()


def transfer(handle: DatasetHandle, file: str | None, target: Path, timeout: float) -> None:
    """Write the file, or else the data set's zip, to `target`, resuming what is there."""
    request = ApiDownloadDatasetRequest()
    request.owner_slug, request.dataset_slug = handle.owner, handle.dataset
    request.dataset_version_number, request.file_name = handle.version, file
    login = None
    with contextlib.suppress(ValueError, OSError):  # a broken kaggle.json
        login = get_kaggle_credentials()
    try:
        _transfer(request, login, handle, target, timeout)
    except Denial:
        if not login:
            raise
        _transfer(request, None, handle, target, timeout)  # a public data set needs no login


def _transfer(request: Any, login: Any, handle: Any, target: Path, timeout: float) -> None:
    given = login or KaggleApiCredentials()
    with (
        explaining(timeout),
        KaggleClient(
            username=given.username,
            password=given.key,
            api_token=given.api_key,
            user_agent=get_user_agent(),
        ) as client,
    ):
        # The client has no option for a timeout, nor for ignoring the credentials that it finds.
        # Hence this private attribute, and the exact pin in `pyproject.toml`.
        session = client.http_client()._session
        session.auth = session.auth if login else None
        for scheme in ("http://", "https://"):
            session.mount(scheme, _TimedAdapter(timeout))
        with client.datasets.dataset_api_client.download_dataset(request) as response:
            target.parent.mkdir(parents=True, exist_ok=True)
            download_file(response, str(target), handle)
        with target.open("rb") as file:
            start = file.read(2**16)
        if start.lstrip()[:1] in (b"", b"{", b"<"):  # JSON or HTML, though the status was 200
            target.unlink()
            raise of_body(start)


class _TimedAdapter(HTTPAdapter):
    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout

    def send(self, request: Any, *arguments: Any, **options: Any) -> Any:
        options["timeout"] = self.timeout
        return super().send(request, *arguments, **options)
