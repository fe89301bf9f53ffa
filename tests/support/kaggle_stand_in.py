"""A stand-in for Kaggle on localhost:7777, where kagglehub goes in its test environment."""

import base64
import contextlib
import fcntl
import hashlib
import io
import json
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 7777
FILE = "rideshare_kaggle.csv"
CUT_BYTES = 2**20 + 1000  # kagglehub stores whole megabytes


def kaggle_environment(folder):
    """Variables that keep kagglehub on loopback, its cache in `folder`, and its login a dummy."""
    return {
        "KAGGLE_API_ENVIRONMENT": "TEST",
        "KAGGLEHUB_CACHE": str(Path(folder) / "kagglehub"),
        "KAGGLE_CONFIG_DIR": str(folder),
        "KAGGLE_API_TOKEN": "dummy-token",
        "no_proxy": "localhost",
    }


def zip_bytes(members):
    """A zip archive of `members`, which maps names to bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # no date
    return buffer.getvalue()


@contextlib.contextmanager
def nothing_listening():
    """Hold the port's lock, so that no other test process serves on it meanwhile."""
    with open(Path(tempfile.gettempdir()) / f"opgd-port-{PORT}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def kaggle_stand_in(content, *, zipped=False, faults=(), refuse=lambda request: None):
    """Serve `content` as the data set's file, and yield the server.

    Each download takes the next of `faults`, and those after the last succeed. A fault is an HTTP
    status, a whole answer as (status, headers, body), "silent" (no answer), "stall" or "cut" (after
    `CUT_BYTES`), or "corrupt" (a wrong MD5). `refuse` may choose a fault by the request instead.
    `content` may be a function of the request. The server's `requests` lists them, each as its
    JSON and `login`, and `resumed_at` lists the offsets.
    """
    with nothing_listening(), ThreadingHTTPServer(("127.0.0.1", PORT), _Handler) as server:
        server.content = content if callable(content) else lambda request: content
        server.zipped, server.refuse = zipped, refuse
        server.faults, server.fault = iter(faults), None
        server.requests, server.resumed_at = [], []
        server.closing = threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/kaggle-jwt-handler/"):  # a notebook's way to attach a data set
            return self.answer(200, {}, json.dumps(server.attached).encode())
        if self.path != "/api/v1/datasets.DatasetApiService/DownloadDataset":
            return self.answer(404)
        server.requests.append(request := request | {"login": self.headers["Authorization"]})
        server.fault = server.refuse(request) or next(server.faults, None)
        if server.fault == "silent":
            server.closing.wait()
        elif isinstance(server.fault, int):
            self.answer(server.fault)
        elif isinstance(server.fault, tuple):
            self.answer(*server.fault)
        else:
            server.blob, name = server.content(request), FILE
            if "fileName" not in request:
                server.blob = zip_bytes({"about.txt": b"Rides", FILE: server.blob})
                name = "archive.zip"
            elif server.zipped:
                server.blob, name = zip_bytes({FILE: server.blob}), f"{FILE}.zip"
            self.answer(302, {"Location": f"/blob/{name}?signature=dummy-signature"})

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        if start:
            server.resumed_at.append(start)
        body = server.blob[start:]
        md5 = hashlib.md5(b"" if server.fault == "corrupt" else server.blob).digest()
        headers = {
            "Content-Length": len(body),
            "Content-Type": "application/octet-stream",
            "Accept-Ranges": "bytes",
            "x-goog-hash": "md5=" + base64.b64encode(md5).decode(),
        }
        self.answer(206 if start else 200, headers)
        with contextlib.suppress(ConnectionError):  # a resuming client drops its first request
            self.wfile.write(body[:CUT_BYTES] if server.fault in ("cut", "stall") else body)
        if server.fault == "stall":
            server.closing.wait()

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Keep the tests' output quiet."""
