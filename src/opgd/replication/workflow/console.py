"""A brief console in place of Snakemake's, whose full text stays in `.snakemake/log/`."""

import logging
import sys
from typing import Any

from tqdm import tqdm

from opgd.replication.provenance.job import ERROR

SWITCH = "OPGD_BRIEF"  #: the environment variable that asks for it
LINES = 5  # of progress, where a bar cannot be redrawn


class BriefConsole(logging.Handler):
    """Shows Snakemake's progress and errors, and nothing else.

    Attributes:
        failed: The log of each job that failed. The run's closing message explains those.
    """

    def __init__(self) -> None:
        super().__init__()
        self.failed: list[str] = []
        self._bar: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        facts = vars(record)
        if facts.get("event") == "run_info":
            self._begin(facts["stats"]["total"])
        elif facts.get("event") == "progress":
            self._advance(facts["done"], facts["total"])
        elif facts.get("event") == "job_error":
            self.failed.append(next(iter(facts["log"]), facts["rule_name"]))
        elif record.levelno >= logging.ERROR and not self.failed:
            message = record.getMessage().strip()
            if "CalledProcessError" not in message:  # a failed script's command line, at length
                self.close()
                print(f"{ERROR}{message}", file=sys.stderr)

    def _begin(self, total: int) -> None:
        if sys.stderr.isatty():
            self._bar = tqdm(total=total, bar_format="{bar:40} {n} of {total} jobs, {elapsed}")
        else:
            print(f"Running {total} jobs", file=sys.stderr)

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif LINES * done // total > LINES * (done - 1) // total:
            print(f"{done} of {total} jobs done", file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
