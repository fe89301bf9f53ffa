# The names that the rules share. A run is named "experiment/series".

from opgd.replication.locations import PROJECT
from opgd.replication.settings.layers import schema
from opgd.replication.settings.user_files import learner_name
from opgd.replication.workflow import sizes

STEP = "../scripts/step.py"
ALL_STUDIES = schema()["properties"]["studies"]["items"]["enum"]
RUNS = session.settings.runs
OWN_EXPERIMENTS = session.settings.own_experiments
PAPER_RUNS = session.settings.paper_runs
PANEL_RUNS = list(dict.fromkeys(run for runs in config["panels"].values() for run in runs))


wildcard_constraints:
    experiment=r"[\w-]+",
    series=r"[\w.-]+",
    first=r"\d+",
    last=r"\d+",


# Runs and their settings


def run_name(wildcards):
    return f"{wildcards.experiment}/{wildcards.series}"


def runs_of(experiment, stage="final"):
    return session.settings.runs_of(experiment, stage)


def tried_in(experiment):
    """Its runs at both stages: those that only tune, and the final ones."""
    return runs_of(experiment, "tuning") + runs_of(experiment)


def runs_of_study(study):
    experiments = config["experiments"].items()
    return [run for name, own in experiments if own.get("study") == study for run in runs_of(name)]


def of_run(key):
    """One setting of the run that a job's wildcards name."""
    return lambda wildcards: RUNS[run_name(wildcards)][key]


def each(runs, *keys):
    """By run, one of its settings, or a mapping of several."""
    if len(keys) == 1:
        return {run: RUNS[run][keys[0]] for run in runs}
    return {run: {key: RUNS[run][key] for key in keys} for run in runs}


def learners_of(runs):
    """By run, the name of its learner's class, which decides its colour."""
    return {run: learner_name(RUNS[run]["learner"]) for run in runs if run in RUNS}


def in_panels(*panels):
    return {panel: learners_of(config["panels"][panel]) for panel in panels}


def kaggle_settings():
    """Without a download, only what recognises the full data among a user's files counts."""
    is_downloaded = config["rides"] in ("auto", "kaggle")
    keys = config["kaggle"] if is_downloaded else ("sha256", "facts")
    return {key: config["kaggle"][key] for key in keys}


# Files


def batches(runs):
    """Batches start at multiples of the batch size, so more seeds reuse the ones there are."""
    paths = []
    for run in runs:
        seeds, size = RUNS[run]["seeds"], RUNS[run]["batch_size"]
        for first in range(0, seeds, size):
            last = min(first + size, seeds) - 1
            paths.append(f"results/runs/{run}/seeds_{first}-{last}.npz")
    return paths


def summaries(runs):
    return [f"results/runs/{run}/summary.npz" for run in runs]


def demand_for(wildcards):
    fits = {"rideshare": ["results/rides/demand.npz"], "shopping": ["results/rides/shopping.json"]}
    return fits.get(RUNS[run_name(wildcards)]["game"].get("name"), [])


def figure(name, caption=None):
    """A PDF, a PNG that also goes into `snakemake --report`, and a layout for phones."""
    caption = f"../captions/{caption or name}.rst"
    png = report(f"results/figures/{name}.png", caption=caption, category="Figures")
    return [f"results/figures/{name}.pdf", png, f"results/figures/phone/{name}.webp"]


def table(name):
    """One table as CSV, Markdown and LaTeX."""
    csv = report(f"results/tables/{name}.csv", caption=f"../captions/{name}.rst", category="Tables")
    return [csv, f"results/tables/{name}.md", f"results/tables/{name}.tex"]


def figure_files(names):
    files = ["{}.pdf", "{}.png", "phone/{}.webp"]
    return [f"results/figures/{file.format(name)}" for name in names for file in files]


def experiment_files(names):
    names = [f"experiments/{name}" for name in names]
    ends = ["csv", "summary.csv", "summary.md", "summary.tex"]
    return figure_files(names) + [f"results/tables/{name}.{end}" for name in names for end in ends]


def study_files(names):
    files = ["studies/{}.txt", "tables/{}.csv", "tables/{}_claims.csv"]
    return figure_files(names) + [f"results/{f.format(name)}" for name in names for f in files]


def reported_studies():
    """Those being built now, and those built earlier that still hold.

    A user's own rides always get the price-shopping market, whose equilibrium they can use.
    """
    asked = ["shopping"] if isinstance(config["rides"], list) else []
    if session.rules.is_target("studies"):
        asked += config["studies"]
    return [
        name
        for name in dict.fromkeys([*config["studies"], *asked])
        if name in asked or all(map(session.is_current, study_files([name])))
    ]
