# Reproduce "Online Performative Gradient Descent for Learning Nash Equilibria in
# Decision-Dependent Games". `snakemake --cores 8` builds the paper; add `studies` for the rest.
# The target `experiments` builds only your own.
#
# Each rule calls the function in `params.step`, with its inputs, params and outputs by name.

import runpy

HERE = workflow.current_basedir
runpy.run_path(f"{HERE}/workflow/scripts/own_package.py")  # opgd is now the code beside this file

from opgd.replication.workflow.session import Session


configfile: f"{HERE}/workflow/config.yaml"
configfile: f"{HERE}/workflow/studies.yaml"


# The session checks the settings, and has each job rerun when it differs from its record.
session = Session(workflow, config)
config = {**config, **session.settings.config}


outputflags:
    update,  # a job that fails leaves its earlier files in place


include: "workflow/rules/common.smk"
include: "workflow/rules/rides.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/league.smk"
include: "workflow/rules/rideshare_studies.smk"
include: "workflow/rules/report.smk"


workflow.set_default_output_flags()  # the flag is not for the rules of a Snakefile around this one


report: "workflow/captions/workflow.rst"


# The default target, unless a Snakefile around this one has its own.
rule paper:
    input:
        "results/report.html",


rule studies:
    input:
        "results/report.html",
        study_files(config["studies"]),


rule experiments:
    input:
        "results/experiments.html",


for study in ALL_STUDIES:

    rule:
        name:
            f"study_{study}"
        input:
            study_files([study]),


onsuccess:
    session.print_summary()


onerror:
    session.print_errors()
