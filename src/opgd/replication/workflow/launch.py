"""Start the project's workflow in any folder."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from opgd.replication.locations import PROJECT


def snakemake_command(folder: Path, options: Sequence[str]) -> list[str]:
    """`options` are Snakemake's own; the name of a shipped profile, such as slurm, also works."""
    options = list(options)
    for position, word in enumerate(options[1:], 1):
        shipped = PROJECT / "profiles" / word
        if options[position - 1] == "--profile" and not Path(word).exists() and shipped.is_dir():
            options[position] = str(shipped)
    own = ["--directory", str(folder), "--snakefile", str(PROJECT / "Snakefile")]
    return [sys.executable, "-P", "-m", "snakemake", *own, *options]


def snakemake_environment(folder: Path) -> dict[str, str]:
    """Snakemake cannot start without a cache, so under a read-only home it gets one in `folder`."""
    cache = user_cache_path()
    nearest = next(path for path in (cache, *cache.parents) if os.path.exists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return dict(os.environ)
    return os.environ | {"XDG_CACHE_HOME": str(folder.absolute() / ".snakemake" / "cache")}
