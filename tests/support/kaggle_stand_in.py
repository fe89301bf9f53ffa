"""A stand-in for Kaggle on localhost:7777, where kagglehub goes in its test environment."""

import base64
import contextlib
import fcntl
import hashlib
import io
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 7777
FILE = "rideshare_kaggle.csv"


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
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextlib.contextmanager
def nothing_listening():
    """Hold the port's lock, so that no other test process serves on it meanwhile."""
    with open(Path(tempfile.gettempdir()) / f"opgd-port-{PORT}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def kaggle_stand_in(content, *, zipped=False, faults=()):
    """Serve `content` as the data set's file, and yield the server.

    Each download takes the next of `faults`, and those after the last succeed. A fault is an HTTP
    status, "silent" (no answer), "stall" or "cut" (both halfway), or "corrupt" (a wrong MD5).
    The server's `downloads` counts the requests for the file, and `resumed_at` lists the offsets.
    """
    with nothing_listening(), ThreadingHTTPServer(("127.0.0.1", PORT), _Handler) as server:
        server.blob = zip_bytes({FILE: content}) if zipped else content
        server.blob_name = FILE + ".zip" * zipped
        server.faults, server.fault = iter(faults), None
        server.downloads, server.resumed_at = 0, []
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
        self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/api/v1/datasets.DatasetApiService/DownloadDataset":
            return self.answer(404)
        server.downloads += 1
        server.fault = next(server.faults, None)
        if server.fault == "silent":
            server.closing.wait()
        elif isinstance(server.fault, int):
            self.answer(server.fault)
        else:
            self.answer(302, {"Location": f"/blob/{server.blob_name}?signature=dummy-signature"})

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        if start:
            server.resumed_at.append(start)
        body = server.blob[start:]
        md5 = hashlib.md5(b"" if server.fault == "corrupt" else server.blob).digest()
        headers = {
            "Content-Length": len(body),
            # A charset spares the client, which prints the body in test mode, from guessing one.
            "Content-Type": "application/octet-stream; charset=latin-1",
            "Accept-Ranges": "bytes",
            "x-goog-hash": "md5=" + base64.b64encode(md5).decode(),
        }
        self.answer(206 if start else 200, headers)
        with contextlib.suppress(ConnectionError):  # a resuming client drops its first request
            self.wfile.write(body[: len(body) // 2] if server.fault in ("cut", "stall") else body)
        if server.fault == "stall":
            server.closing.wait()

    def answer(self, status, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        """Keep the tests' output quiet."""
