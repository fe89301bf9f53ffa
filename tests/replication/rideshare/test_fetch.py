"""Downloading the rides, with Kaggle's real client against a stand-in on loopback."""

import hashlib
import json
import re
import socket
import threading
import traceback
from pathlib import Path
from types import SimpleNamespace

import kagglehub
import pytest
from kaggle_stand_in import (
    FILE,
    PORT,
    kaggle_environment,
    kaggle_stand_in,
    nothing_listening,
)
from project import Project

from opgd.errors import InputError
from opgd.replication.rideshare import download
from opgd.replication.rideshare.fetch import SAMPLE_COUNTS, locate_rides

OTHER_HASH = {"sha256": "0" * 64}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(autouse=True)
def loopback_only(tmp_path, monkeypatch):
    for name, value in kaggle_environment(tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds between attempts, which are noted and not spent."""
    seconds = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


def path_of(located):
    (file,) = located["files"]
    return file["path"]


def assert_fails(cause, kaggle):
    """`kaggle` stops and `auto` falls back, and both name the cause."""
    with pytest.raises(InputError, match=f"{cause}.*set `rides` to `sample`"):
        locate_rides("kaggle", kaggle)
    located = locate_rides("auto", kaggle)
    assert (located["kind"], path_of(located)) == ("sample", SAMPLE_COUNTS)
    assert re.search(f"{cause}.*, so the bundled sample is used", located["note"])
    assert "/kagglehub/" not in located["note"]


@pytest.mark.parametrize(("rides", "zipped"), [("kaggle", False), ("auto", True)])
def test_download_then_work_offline(rides, zipped, content, kaggle):
    with kaggle_stand_in(content, zipped=zipped):
        located = locate_rides(rides, kaggle)
    assert (located["kind"], located["note"]) == ("kaggle", "")
    assert located["files"][0]["sha256"] == kaggle["sha256"]
    assert path_of(located).read_bytes() == content
    with nothing_listening():
        assert locate_rides(rides, kaggle) == located


def test_the_request_and_the_cache_are_kagglehubs(content, kaggle):
    with kaggle_stand_in(content) as server:
        theirs = Path(kagglehub.dataset_download(kaggle["handle"], FILE))
        assert path_of(locate_rides("kaggle", kaggle)) == theirs
        theirs.unlink()
        locate_rides("kaggle", kaggle)
    assert server.requests == [server.requests[0]] * 2


@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_interrupted_download_resumes(fault, content, kaggle):
    with kaggle_stand_in(content, faults=[fault]) as server:
        located = locate_rides("kaggle", kaggle | {"timeout": 1})
    assert path_of(located).read_bytes() == content
    assert server.resumed_at == [2**20]


def test_progress_renews_the_attempts(content, kaggle):
    with kaggle_stand_in(content, refuse=lambda _: "cut") as server:
        assert path_of(locate_rides("kaggle", kaggle | {"attempts": 1})).read_bytes() == content
    assert len(server.resumed_at) >= 2


def test_next_run_resumes(content, kaggle):
    with kaggle_stand_in(content, faults=["cut", 503]) as server:
        assert locate_rides("auto", kaggle | {"attempts": 1})["kind"] == "sample"
        assert path_of(locate_rides("auto", kaggle)).read_bytes() == content
    assert server.resumed_at == [2**20]


@pytest.mark.parametrize(
    ("faults", "seconds", "kind"),
    [
        ([429, 503], [1, 2], "kaggle"),
        ([(429, {"Retry-After": 7})], [7], "kaggle"),
        ([(429, {"Retry-After": "soon"})], [1], "kaggle"),
        ([(503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})], [], "sample"),
        ([429] * 3, [1, 2], "sample"),
    ],
)
def test_backs_off_and_waits_as_asked(faults, seconds, kind, content, kaggle, waits):
    with kaggle_stand_in(content, faults=faults):
        assert locate_rides("auto", kaggle)["kind"] == kind
    assert waits == seconds


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("silent", "no data for 0.2 s"),
        ("corrupt", "arrived corrupt"),
        (503, "busy or down .HTTP 503"),
        (401, "denied access .HTTP 401"),
        (404, "does not serve .*404"),
        ((200, JSON, b'{"code": 403}'), "denied access .HTTP 403"),
        ((200, JSON, b'{"code": 403, "message": "no"}'), "denied access .HTTP 403"),
        ((200, {}, b'{"code": 429}'), "busy or down .HTTP 429"),
        ((200, JSON, b"{"), "in place of the data"),
        ((200, {"Content-Type": "text/html"}, b"\n<html>Log in"), "web page"),
        ((200, {}, b""), "in place of the data"),
    ],
    ids=str,
)
def test_a_failure_stops_kaggle_but_not_auto(fault, cause, content, kaggle):
    kaggle["timeout"] = 0.2 if fault == "silent" else 10
    with kaggle_stand_in(content, refuse=lambda _: fault):
        assert_fails(cause, kaggle)
    with kaggle_stand_in(content):
        assert path_of(locate_rides("auto", kaggle | {"timeout": 10})).read_bytes() == content


def test_without_a_network_nothing_is_retried(kaggle, waits):
    with nothing_listening():
        assert_fails("no connection", kaggle)
    assert waits == []


def test_auto_does_not_wait_for_a_name_server_that_never_answers(kaggle, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: released.wait() and [])
    assert "no connection" in locate_rides("auto", kaggle)["note"]
    released.set()


def test_a_stale_certificate_bundle_is_named(content, kaggle, tmp_path, monkeypatch):
    to_https = (302, {"Location": f"https://localhost:{PORT}/blob"})
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle := tmp_path / "bundle.pem"))
    with kaggle_stand_in(content, refuse=lambda _: to_https):
        assert_fails("REQUESTS_CA_BUNDLE .* is missing", kaggle)
        bundle.write_text("no certificate")
        assert_fails("certificate could not be verified", kaggle)


def test_a_cache_that_cannot_be_written_is_named(content, kaggle, tmp_path):
    (tmp_path / "kagglehub").write_text("a file")
    with kaggle_stand_in(content):
        assert_fails("cannot be stored", kaggle)


@pytest.mark.parametrize("answer", [400, 401, 403, (200, JSON, b'{"code": 401}')], ids=str)
def test_stale_credentials_are_left_out(answer, content, kaggle):
    """This rests on kagglesdk's private `KaggleHttpClient._session`, as does the timeout."""
    with kaggle_stand_in(content, refuse=lambda request: request["login"] and answer) as server:
        assert locate_rides("auto", kaggle)["kind"] == "kaggle"
    assert [request["login"] for request in server.requests] == ["Bearer dummy-token", None]


def test_a_broken_credentials_file_is_left_out(content, kaggle, tmp_path, monkeypatch):
    monkeypatch.delenv("KAGGLE_API_TOKEN")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "kaggle.json").write_text("{")
    with kaggle_stand_in(content):
        assert locate_rides("auto", kaggle)["kind"] == "kaggle"


@pytest.mark.parametrize("status", [403, 404])
@pytest.mark.parametrize(
    "guesses", [{"fileName"}, {"datasetVersionNumber"}, {"fileName", "datasetVersionNumber"}]
)
def test_a_refused_guess_is_dropped(guesses, status, content, kaggle):
    with kaggle_stand_in(content, refuse=lambda request: guesses & set(request) and status):
        located = locate_rides("kaggle", kaggle)
    assert path_of(located).read_bytes() == content
    with nothing_listening():
        assert locate_rides("kaggle", kaggle) == located


def test_the_file_may_have_another_name_in_the_data_set(content, kaggle):
    with kaggle_stand_in(content, faults=[404]):
        located = locate_rides("kaggle", kaggle | {"file": "guess.csv"})
    assert path_of(located).read_bytes() == content


def test_a_version_with_other_data_gives_way_to_the_latest(content, kaggle):
    other = content.replace(b"Lyft", b"Bolt")
    with kaggle_stand_in(lambda request: other if "datasetVersionNumber" in request else content):
        assert path_of(locate_rides("kaggle", kaggle)).read_bytes() == content


def test_other_bytes_are_accepted_if_the_facts_hold(content, kaggle):
    with kaggle_stand_in(served := content.replace(b"\n", b"\r\n")) as server:
        located = locate_rides("auto", kaggle)
    assert (located["kind"], len(server.requests)) == ("kaggle", 1)
    assert hashlib.sha256(served).hexdigest() in located["note"]
    with nothing_listening():
        assert locate_rides("auto", kaggle) == located


@pytest.mark.parametrize(
    ("old", "new", "fact"),
    [
        (b'"Lyft"', b'"Uber"', "Lyft rows"),
        (b",NA,", b",10,", "missing prices"),
        (b'"Shared",1', b'"Shared",9', "mean Lyft price"),
        (b"cab_type", b"cab_kind", "cannot be read"),
    ],
)
def test_other_data_is_refused_and_not_downloaded_again(old, new, fact, content, kaggle):
    with kaggle_stand_in(content.replace(old, new)) as server:
        assert_fails(f"not the expected data.*{fact}", kaggle)
    assert len(server.requests) == 2  # the named version and the latest


@pytest.mark.parametrize("pin", [{}, OTHER_HASH])
def test_damaged_cached_file_is_replaced(pin, content, kaggle):
    with kaggle_stand_in(content):
        located = locate_rides("kaggle", kaggle | pin)
        path_of(located).write_bytes(content.replace(b"Shared", b"Sharee"))
        assert locate_rides("kaggle", kaggle | pin) == located
    assert path_of(located).read_bytes() == content


def test_in_a_kaggle_notebook(content, kaggle, tmp_path, monkeypatch):
    for name in ("KERNEL_RUN_TYPE", "USER_SECRETS_TOKEN", "DATA_PROXY_TOKEN"):
        monkeypatch.setenv(f"KAGGLE_{name}", "dummy")
    monkeypatch.setenv("KAGGLE_DATA_PROXY_URL", f"http://localhost:{PORT}")
    monkeypatch.setenv("KAGGLE_CACHE_MOUNT_FOLDER", str(tmp_path.parent))
    (tmp_path / FILE).write_bytes(content)
    with kaggle_stand_in(content, refuse=lambda _: 503) as server:
        server.attached = {"wasSuccessful": False, "errors": ["not interactive"]}
        assert_fails("did not attach .*not interactive", kaggle)
        server.attached = {"wasSuccessful": True, "result": {"mountSlug": tmp_path.name}}
        assert path_of(locate_rides("auto", kaggle)) == tmp_path / FILE


def test_progress_goes_to_stderr_and_secrets_nowhere(content, kaggle, capfd):
    with kaggle_stand_in(content, faults=["cut", *[503] * 3]):
        with pytest.raises(InputError) as error:
            locate_rides("kaggle", kaggle)
        locate_rides("kaggle", kaggle)
    out, err = capfd.readouterr()
    assert out == ""
    assert "100%" in err
    assert "dummy-" not in err + "".join(traceback.format_exception(error.value))


def test_auto_tries_again_and_every_run_names_its_data(content, kaggle, tmp_path):
    project = Project.outside(tmp_path / "work", rides="auto", kaggle=kaggle)
    counts = "results/rides/counts.json"
    with nothing_listening():
        assert "bundled sample of rides. Kaggle could not be reached" in project.run(counts)
    with kaggle_stand_in(content, faults=[503]) as server:
        assert (project.planned(counts), server.requests) == (set(), [])
        output = project.run(counts)
        assert "Nothing to be done" in output
        assert "bundled sample of rides. Kaggle is busy" in output
        assert "rests on the full Kaggle data" in project.run(counts)
    assert len(server.requests) == 2
    assert json.loads((project / counts).read_text())["kind"] == "kaggle"
    with nothing_listening():
        output = project.run(counts)
    assert "Nothing to be done" in output
    assert output.count("rests on the full Kaggle data") == 1
