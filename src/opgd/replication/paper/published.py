"""What the paper reports. Its curves were read from the pixels of its figures."""

from pathlib import Path
from typing import Any

import yaml

from opgd.replication.outputs.tables import Row, read_csv
from opgd.replication.rideshare.names import name_key

LEARNERS = ("linear_opgd", "kernel_opgd")  # of Figure 3
NAMES = {
    "linear_opgd": "Linear OPGD",
    "kernel_opgd": "Kernel OPGD",
    "agm": "AGM",
    "rsgm": "RSGM",
}


def published_curves() -> list[Row]:
    return read_csv(Path(__file__).with_name("published_curves.csv"))


def published_numbers() -> Any:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def is_papers_market(route: list[str], companies: list[str]) -> bool:
    paper = published_numbers()["figure3"]
    ours, theirs = route + companies, paper["route"] + paper["companies"]
    return list(map(name_key, ours)) == list(map(name_key, theirs))
