"""A progress bar that appears only when the user has waited."""

import sys
import time
from typing import Any

QUIET_SECONDS = 2


class Progress:
    """`wanted` None means on a terminal or in a notebook. `total` None means not known."""

    def __init__(self, wanted: bool | None, unit: str, total: int | None = None) -> None:
        is_watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self.wanted = is_watched if wanted is None else wanted
        self.unit, self.total, self.began = unit, total, time.monotonic()
        self.bar: Any = None

    def show(self, done: int) -> None:
        if self.wanted and time.monotonic() - self.began > QUIET_SECONDS:
            if self.bar is None:
                from tqdm.auto import tqdm

                self.bar = tqdm(total=self.total, initial=done, unit=self.unit, unit_scale=True)
            self.bar.update(done - self.bar.n)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
