"""Deal a study's items out to its parallel jobs, and collect their results in order."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def work_on_share(
    items: Sequence[Any], work: Callable[[Any], Any], share: Sequence[int], path: Path
) -> None:
    """Write `work(item)`, which JSON must hold, for the `share` [k, n] of the items: k of n."""
    positions = range(share[0] - 1, len(items), share[1])
    path.write_text(json.dumps([[position, work(items[position])] for position in positions]))


def collected(shards: Sequence[Path]) -> list[Any]:
    results = dict(entry for path in shards for entry in json.loads(Path(path).read_bytes()))
    return [results[position] for position in sorted(results)]
