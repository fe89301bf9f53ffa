"""`locate_rides`, with the real kagglehub client against a stand-in on loopback."""

import hashlib
import traceback

import pytest
from kaggle_stand_in import (
    FILE,
    kaggle_environment,
    kaggle_stand_in,
    nothing_listening,
    zip_bytes,
)
from ride_files import facts_of, write_rides

from opgd.errors import InputError
from opgd.replication.rideshare.fetch import SAMPLE_COUNTS, locate_rides

OTHER_HASH = {"sha256": "0" * 64}


@pytest.fixture(autouse=True)
def loopback_only(tmp_path, monkeypatch):
    for name, value in kaggle_environment(tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / FILE
    rides = write_rides(path, 6000)  # half of it is more than kagglehub's chunk of 1 MB
    return path.read_bytes(), facts_of(path, rides)


@pytest.fixture
def content(data_set):
    return data_set[0]


@pytest.fixture
def kaggle(data_set):
    return {
        "handle": "owner/rides/versions/2",
        "file": FILE,
        "sha256": hashlib.sha256(data_set[0]).hexdigest(),
        "timeout": 10,
        "attempts": 2,
        "facts": data_set[1],
    }


@pytest.fixture
def streaming(monkeypatch):
    """Stream as in production: in test mode the client reads the whole body first, to print it."""
    from kagglesdk.kaggle_http_client import KaggleHttpClient

    monkeypatch.setattr(KaggleHttpClient, "_print_response", lambda *_: None)


def path_of(located):
    (file,) = located["files"]
    return file["path"]


@pytest.mark.parametrize(("rides", "zipped"), [("kaggle", False), ("auto", True)])
def test_download_then_work_offline(rides, zipped, content, kaggle):
    with kaggle_stand_in(content, zipped=zipped):
        located = locate_rides(rides, kaggle)
    assert (located["kind"], located["note"]) == ("kaggle", "")
    assert located["files"][0]["sha256"] == kaggle["sha256"]
    assert path_of(located).read_bytes() == content
    with nothing_listening():
        assert locate_rides(rides, kaggle) == located


def test_zip_bytes_under_the_csv_name_are_unpacked(content, kaggle):
    with kaggle_stand_in(zip_bytes({FILE: content})) as server:
        assert path_of(locate_rides("kaggle", kaggle)).read_bytes() == content
    assert server.downloads == 1


@pytest.mark.usefixtures("streaming")
@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_interrupted_download_resumes(fault, content, kaggle):
    with kaggle_stand_in(content, faults=[fault]) as server:
        located = locate_rides("kaggle", kaggle | {"timeout": 1})
    assert path_of(located).read_bytes() == content
    assert len(server.resumed_at) == 1


@pytest.mark.usefixtures("streaming")
def test_next_run_resumes(content, kaggle):
    with kaggle_stand_in(content, faults=["cut"]) as server:
        with pytest.raises(InputError, match="was cut"):
            locate_rides("kaggle", kaggle | {"attempts": 1})
        assert path_of(locate_rides("kaggle", kaggle)).read_bytes() == content
    assert len(server.resumed_at) == 1


@pytest.mark.parametrize(
    ("fault", "cause", "downloads"),
    [
        ("silent", "could not be reached (no data for 0.3 s)", 2),
        ("stall", "could not be reached (no data for 0.3 s)", 2),
        (503, "could not be reached (HTTP 503)", 2),
        (401, "denied access (HTTP 401)", 1),
        (403, "denied access (HTTP 403)", 1),
    ],
)
def test_unavailable_stops_kaggle_but_not_auto(fault, cause, downloads, content, kaggle):
    if fault in ("silent", "stall"):
        kaggle["timeout"] = 0.3
    with kaggle_stand_in(content, faults=[fault] * 4) as server:
        with pytest.raises(InputError, match="set `rides` to `sample`") as error:
            locate_rides("kaggle", kaggle)
        located = locate_rides("auto", kaggle)
    assert cause in str(error.value)
    assert server.downloads == 2 * downloads
    assert (located["kind"], path_of(located)) == ("sample", SAMPLE_COUNTS)
    assert located["note"] == f"Kaggle {cause}, so the bundled sample is used."


def test_nothing_listening(kaggle):
    with nothing_listening():
        with pytest.raises(InputError, match=r"no connection.*Check the network"):
            locate_rides("kaggle", kaggle)
        assert locate_rides("auto", kaggle)["kind"] == "sample"


@pytest.mark.parametrize("rides", ["kaggle", "auto"])
@pytest.mark.parametrize(
    ("fault", "message"), [(404, "404.*kaggle.handle"), ("corrupt", "corrupt")]
)
def test_missing_or_corrupt_file_is_always_an_error(rides, fault, message, content, kaggle):
    with kaggle_stand_in(content, faults=[fault] * 2), pytest.raises(InputError, match=message):
        locate_rides(rides, kaggle)


def test_other_hash_is_accepted_once_if_the_facts_hold(content, kaggle):
    with kaggle_stand_in(content) as server:
        located = locate_rides("auto", kaggle | OTHER_HASH)
    assert server.downloads == 2
    assert located["files"][0]["sha256"] == kaggle["sha256"]
    assert kaggle["sha256"] in located["note"]
    with nothing_listening():
        assert locate_rides("auto", kaggle | OTHER_HASH) == located


@pytest.mark.parametrize(
    ("old", "new", "fact"),
    [
        (b"Shared", b"Lux", "bytes"),
        (b'"Lyft"', b'"Uber"', "Lyft rows"),
        (b",NA,", b",10,", "missing prices"),
        (b'"Shared",1', b'"Shared",9', "mean Lyft price"),
        (b"cab_type", b"cab_kind", "cannot be read"),
    ],
)
def test_other_hash_is_refused_if_a_fact_fails(old, new, fact, content, kaggle):
    refusal = pytest.raises(InputError, match=f"not the expected data.*{fact}")
    with kaggle_stand_in(content.replace(old, new)) as server, refusal:
        locate_rides("auto", kaggle)
    assert server.downloads == 2


def test_damaged_cached_file_is_replaced(content, kaggle):
    with kaggle_stand_in(content):
        located = locate_rides("kaggle", kaggle)
        path_of(located).write_bytes(content[:1000])
        assert locate_rides("kaggle", kaggle) == located
    assert path_of(located).read_bytes() == content
    path_of(located).write_bytes(content[:1000])
    with nothing_listening(), pytest.raises(InputError, match="damaged and could not be replaced"):
        locate_rides("auto", kaggle)


def test_progress_goes_to_stderr_and_secrets_nowhere(content, kaggle, capfd):
    with kaggle_stand_in(content, faults=["cut", 403]):
        with pytest.raises(InputError) as error:
            locate_rides("kaggle", kaggle)
        locate_rides("kaggle", kaggle)
    out, err = capfd.readouterr()
    assert out == ""
    assert "100%" in err
    assert "dummy-" not in err + "".join(traceback.format_exception(error.value))


def test_malformed_handle(kaggle):
    with nothing_listening(), pytest.raises(InputError, match="owner/dataset/versions/N"):
        locate_rides("auto", kaggle | {"handle": "rides"})


def test_sample_and_files_need_no_kaggle_settings(tmp_path):
    assert path_of(locate_rides("sample", {})) == SAMPLE_COUNTS
    path = tmp_path / "rides.csv"
    path.write_bytes(b"rides")
    files = [{"path": path, "sha256": hashlib.sha256(b"rides").hexdigest()}]
    for rides in (str(path), [str(path)], [str(path)] * 2):
        assert locate_rides(rides, {}) == {"kind": "file", "files": files, "note": ""}


@pytest.mark.parametrize(
    ("rides", "message"),
    [("kagle", "does not exist.*auto, kaggle, sample"), (".", "not a file"), ([], "empty list")],
)
def test_bad_rides_setting(rides, message):
    with pytest.raises(InputError, match=message):
        locate_rides(rides, {})
