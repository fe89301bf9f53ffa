"""Call the function in a rule's `params.step` with the rule's inputs, params and outputs."""

import runpy

given = snakemake  # noqa: F821 (Snakemake defines it)
runpy.run_path(f"{given.scriptdir}/own_package.py")

from opgd.replication.provenance.job import run  # noqa: E402
from opgd.replication.provenance.plan import Plan  # noqa: E402

run(Plan.of_rule(given.rule, given.input, given.output, given.params, given.log))
