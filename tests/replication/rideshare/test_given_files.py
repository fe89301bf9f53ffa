"""Finding the rides in a user's files, which may hold Kaggle's data."""

import gzip
import hashlib

import pytest
from kaggle_stand_in import (
    FILE,
    zip_bytes,
)
from project import Project
from ride_files import write_rides

from opgd.errors import InputError
from opgd.replication.rideshare.fetch import locate_rides


def test_the_papers_data_is_recognised_in_a_users_files(content, kaggle, tmp_path):
    def kind(data, settings=kaggle, **ride_file):
        (tmp_path / "given").write_bytes(data)
        return locate_rides(str(tmp_path / "given"), settings, ride_file)["kind"]

    write_rides(tmp_path / "cab_rides.csv", kaggle["facts"]["rows"], "cab_rides")
    cab_rides = (tmp_path / "cab_rides.csv").read_bytes()
    assert kind(content) == kind(cab_rides) == "kaggle"
    assert kind(zip_bytes({"cab_rides.csv": cab_rides, "weather.csv": b"rain\n1\n"})) == "kaggle"
    assert kind(zip_bytes({FILE: content, f"{FILE}.zip": zip_bytes({FILE: content})})) == "kaggle"
    wrong_facts = kaggle | {"facts": kaggle["facts"] | {"routes": 1}}
    assert kind(zip_bytes({FILE: content}), wrong_facts) == "kaggle"
    assert kind(gzip.compress(content), wrong_facts) == "kaggle"
    assert kind(cab_rides, wrong_facts) == "file"
    assert kind(cab_rides[: cab_rides.rindex(b"0.44")]) == "file"
    assert kind(cab_rides, columns={"price": "distance"}) == "file"


def test_a_file_is_listed_once(kaggle, tmp_path):
    path = tmp_path / "rides.csv"
    path.write_bytes(b"rides")
    files = [{"path": path, "sha256": hashlib.sha256(b"rides").hexdigest()}]
    for rides in (str(path), [str(path)], [str(path)] * 2):
        assert locate_rides(rides, kaggle) == {"kind": "file", "files": files, "note": ""}


@pytest.mark.parametrize(
    ("rides", "message"),
    [("kagle", "does not exist.*auto, kaggle, sample"), (".", "not a file"), ([], "empty list")],
)
def test_bad_rides_setting(rides, message):
    with pytest.raises(InputError, match=message):
        locate_rides(rides, {})


def test_the_workflow_names_a_users_file_and_recognises_kaggles_zip(content, kaggle, tmp_path):
    project = Project.outside(tmp_path / "work", rides="archive.zip", kaggle=kaggle)
    for data, words in ((content[:5000], "the rides in archive.zip"), (content, "the full Kaggle")):
        (project / "archive.zip").write_bytes(zip_bytes({FILE: data}))
        assert f"rests on {words}" in project.run("results/rides/source.json")
