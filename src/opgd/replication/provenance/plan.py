"""What a rule says about one job. Staleness compares this with the job's record."""

import os
from dataclasses import dataclass
from typing import Any

from opgd.replication.locations import Folder, map_text

LOGS = "results/logs/"
Files = dict[str, str | list[str]]  #: by the name of the function's argument


@dataclass(frozen=True)
class Plan:
    """`function(**inputs, **settings, **outputs)`, with files named as records name them."""

    root: str  #: the working folder, as a prefix of the rule's paths; a module may have one
    job: str  #: its log's path below `results/logs/`, without the suffix
    rule: str
    function: str  #: as "module:name"
    settings: dict[str, Any]
    inputs: Files
    outputs: Files

    @classmethod
    def of_rule(cls, rule: str, input: Any, output: Any, params: Any, log: Any) -> "Plan":
        """From Snakemake's named lists, with the wildcards filled in."""
        root, _, job = str(log[0]).partition(LOGS)
        folder = Folder(root)

        def name(path: str) -> str:
            if os.path.isabs(path):
                return folder.name_of(path)
            return os.path.relpath(path, root or ".")

        def named(files: Any) -> Files:
            return map_text(name, dict(files.items()))

        settings = dict(params.items())
        function = f"opgd.replication.{settings.pop('step')}"
        job = job.removesuffix(".log")
        return cls(root, job, rule, function, settings, named(input), named(output))


def paths(files: Files) -> list[str]:
    return [path for each in files.values() for path in ([each] if isinstance(each, str) else each)]
