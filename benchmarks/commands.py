"""Start-up, two cores against one, and the whole DAG, each in processes of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import opgd
from benchmarks import numpy_loops as loops
from benchmarks.learners import configured, rng
from benchmarks.timing import Case, seconds
from opgd.replication.locations import PROJECT
from opgd.replication.settings.resolve import Settings

FIRST_RESULT = "import opgd; opgd.simulate(opgd.games.linear(), opgd.LinearOPGD(), 1000, 4).final"
#: A game of a user's own; its arguments are the learner, the number of firms and a constant.
NEW_GAME = """
import math, sys, opgd
learner, firms, level = getattr(opgd, sys.argv[1])(), int(sys.argv[2]), float(sys.argv[3])
game = opgd.Game(
    [opgd.Box(0, level)] * firms,
    sample=lambda i, x, rng: level * math.exp(-x.sum() / level) + rng.normal(),
    loss=lambda i, x, z: (level / 10 - z) * x[i],
)
opgd.simulate(game, learner, 10)
"""
LOOPS = {
    "LinearOPGD": loops.linear_opgd,
    "KernelOPGD": loops.spline_opgd,
    "AGM": loops.agm,
    "RSGM": loops.gradient_play,
}


def command(*words, repeats=3, **environment):
    def run():
        variables = os.environ | environment
        subprocess.run(
            [sys.executable, *map(str, words)], check=True, capture_output=True, env=variables
        )

    return seconds(run, repeats)


def numpy_simulations():
    """The paper's runs in the NumPy loops: one seed of each, times its seeds."""
    settings, total = Settings(), 0.0
    for run in map(settings.runs.get, settings.paper_runs):
        game = loops.LinearGame if run["game"]["name"] == "linear" else loops.CosineGame
        loop, steps = LOOPS[run["learner"]["learner"]], run["steps"]
        total += run["seeds"] * seconds(lambda: loop(game, steps, rng), 2)  # noqa: B023
    return total


def first_results() -> Iterator[Case]:
    """Whole processes, after one earlier use of the learner."""
    for learner in ("AdaptiveOPGD", "AffineOPGD", "KernelOPGD"):
        with tempfile.TemporaryDirectory() as cache:
            cold, alike, other = (
                command("-c", NEW_GAME, learner, *game, repeats=1, OPGD_CACHE=cache)
                for game in ((2, 5), (2, 7), (3, 9))
            )
        yield f"{learner}, a new game of the same shape", "an empty cache", alike, cold
        yield f"{learner}, a new game of another shape", "an empty cache", other, cold


def cases() -> Iterator[Case]:
    yield "import opgd", "target", command("-c", "import opgd"), 0.5
    yield "opgd --help", "target", command("-m", "opgd", "--help"), 0.5
    yield "a first small result, once compiled", "target", command("-c", FIRST_RESULT), 2.0
    yield from first_results()

    for run, game, seeds in (
        ("figure2a/linear_opgd", opgd.games.linear(), 4000),
        ("figure1b/kernel_opgd", opgd.games.cosine(), 100),
    ):
        learner = configured(run)
        one, two = (
            seconds(lambda: opgd.simulate(game, learner, 10_000, seeds, workers=workers))  # noqa: B023
            for workers in (1, 2)
        )
        yield f"{type(learner).__name__}, {seeds} seeds on two cores", "one core", two, one

    baseline = "its simulations in NumPy loops", numpy_simulations() / 2
    with tempfile.TemporaryDirectory() as name:
        folder, cache = Path(name, "work"), {"OPGD_CACHE": str(Path(name, "cache"))}
        options = ("--cores", 8, "--config", "rides=sample")
        snakemake = ("-m", "snakemake", "--directory", folder, "--snakefile", PROJECT / "Snakefile")
        cold = command(*snakemake, *options, repeats=1, **cache)
        yield "the paper's workflow, cold compile cache", baseline[0], cold, baseline[1]
        shutil.rmtree(folder)
        warm = command("-m", "opgd", "run", folder, *options, repeats=1, **cache)
        yield "the paper's workflow by opgd run, warm cache", baseline[0], warm, baseline[1]
        yield (
            "the paper's workflow with nothing to do",
            "target",
            command(*snakemake, *options),
            2.0,
        )
        yield "opgd verify", "the warm workflow", command("-m", "opgd", "verify", folder), warm
        figure = command(*snakemake, "draw_figure1", "--force", *options)
        yield "one figure again", "the warm workflow", figure, warm
