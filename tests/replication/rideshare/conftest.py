"""A small data set that stands for Kaggle's, and the settings that describe it."""

import hashlib

import pytest
from kaggle_stand_in import (
    FILE,
)
from ride_files import facts_of, write_rides

ROWS = 7000  # over three of kagglehub's chunks of 1 MB


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / FILE
    rides = write_rides(path, ROWS)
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
        "attempts": 3,
        "facts": data_set[1],
    }
