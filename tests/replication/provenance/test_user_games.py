"""A user's game is known by what it is once built, wherever its numbers come from."""

import functools
import json
import shutil
import sqlite3

import numpy as np
import pandas as pd
import pytest
from project import Project, simulations

from opgd.files import sha256
from opgd.replication.provenance.values import Hasher

GAME = """
import functools, glob, os, random, sqlite3
import numpy as np, pandas as pd, opgd
{}
game = opgd.Game(
    [opgd.Box(0, 5)],
    sample=lambda i, x, rng: {} - x[0] + rng.random(),
    loss=lambda i, x, z: -z * x[0]
)
"""
#: The code that finds the demand, and the expression for it.
SOURCES = {
    "parquet": ("D = pd.read_parquet('demand.parquet')", "D.level[0]"),
    "memmap": ("D = np.memmap('demand.bin', float, 'r')", "D[0]"),
    "environment": ("", "float(os.environ['DEMAND'])"),
    "listing": ("D = 3 + 3 * len(glob.glob('shops/*'))", "D"),
    "later": ("D = 9 if os.path.exists('boom') else 6", "D"),
    "package": ("import my_market", "my_market.demand()"),
    "sqlite": ("D = sqlite3.connect('demand.db')", "D.execute('select * from d').fetchone()[0]"),
    # The change lies beyond the fixed points, beside values that differ in every process.
    "timed": (
        "import time; D = [time.time(), list(set('abcd')), np.memmap('demand.bin', float)]",
        "(D[2][0] if x[0] == 5 else 6)",
    ),
    "opaque": ("D = os.open('demand.bin', os.O_RDONLY)", "np.frombuffer(os.pread(D, 8, 0))[0]"),
}


def experiments(games, **more):
    series = {"b": {"learner": "RSGM"}} | more.pop("series", {})
    common = {"steps": 10, "seeds": 2, "series": series} | more
    return {name: common | {"game": {"file": f"{name}.py"}} for name in games}


def summaries(games):
    return [f"results/runs/{name}/b/summary.npz" for name in games]


def set_demand(project, level):
    pd.DataFrame({"level": [level]}).to_parquet(project / "demand.parquet")
    np.array([level], float).tofile(project / "demand.bin")
    site = project.folder.parent / "site-packages"
    project.environment = {"DEMAND": str(level), "PYTHONPATH": f"{project.code / 'src'}:{site}"}
    project.write(f"shops/{level}", "")
    project.write("boom" if level == 9 else "calm", "")
    project.write(site / "my_market.py", f"def demand(): return {level}" + " " * level)
    with sqlite3.connect(project / "demand.db") as database:
        database.executescript(f"drop table if exists d; create table d as select {level}")


def test_a_change_is_seen_wherever_the_game_gets_its_numbers(tmp_path):
    project = Project.outside(tmp_path / "work", experiments=experiments(SOURCES))
    for name, code in SOURCES.items():
        project.write(f"{name}.py", GAME.format(*code))
    set_demand(project, 6)
    project.run(*summaries(SOURCES))
    assert "not checked" not in project.opgd("verify")

    set_demand(project, 9)
    problems = project.opgd("verify", fails=True)
    assert all(f"{name} is stale" in problems for name in summaries(SOURCES))
    reasons = project.reasons(*summaries(SOURCES))
    assert simulations(reasons) == {f"{name}/b" for name in SOURCES}
    assert "the game in parquet.py changed, in its sample" in reasons["simulate/parquet/b/0-1"]


def test_reads_takes_a_folder(tmp_path):
    project = Project.outside(tmp_path, experiments=experiments(["mine"]))
    project.configure(experiments={"mine": {"game": {"reads": ["shops"]}}})
    project.write("mine.py", GAME.format("", "6"))
    assert "game.reads names shops" in project.run(*summaries(["mine"]), fails=True)
    project.write("shops/a.txt", "1")
    project.write("elsewhere/a.txt", "1")
    (project / "shops/north").symlink_to(project / "elsewhere")
    project.run(*summaries(["mine"]))
    project.write("shops/north/b.txt", "1")
    assert project.reasons(*summaries(["mine"]))["simulate/mine/b/0-1"] == "shops changed"


RANDOM = {
    "numpys": ("", "np.random.normal(6)"),
    "pythons": ("", "random.gauss(6, 1)"),
    "own": ("OWN = np.random.default_rng()", "OWN.normal(6)"),
    "counter": ("CALLS = []", "(CALLS.append(0) or len(CALLS) / 100)"),
}


def test_other_generators_are_seeded_whatever_the_batch_size(tmp_path):
    games = RANDOM | {"entropy": ("", "np.random.default_rng().normal(6)")}
    project = Project.outside(tmp_path, experiments=experiments(games))
    for name, code in games.items():
        project.write(f"{name}.py", GAME.format(*code))
    output = project.run(*summaries(games))
    first = {name: sha256(project / name) for name in summaries(games)}
    warned = [line for line in output.splitlines() if line.startswith("warning:")]
    assert len(warned) == 1 and "entropy.py is not repeatable" in warned[0]
    assert "entropy.py is not repeatable" in project.opgd("verify")
    project.configure(batch_size=1)
    project.run(*summaries(games))
    changed = [name for name in first if sha256(project / name) != first[name]]
    assert changed == summaries(["entropy"])


def test_a_warning_reaches_the_log_table_report_and_summary(project):
    wild = {"learner": "LinearOPGD", "model_step": {"scale": 500, "offset": 10}}
    mine = {"game": {"name": "linear"}, "steps": 50, "seeds": 3, "series": {"wild": wild}}
    project.configure(experiments={"mine": mine})
    summary = project.run().rpartition("Done. In")[2]
    (row,) = {row["warning"] for row in project.table("experiments/mine")}
    assert row.startswith("3 of 3 seeds warn")
    files = ("results/logs/simulate/mine/wild/0-2.log", "results/report.html")
    for text in (summary, row, *((project / name).read_text("utf-8") for name in files)):
        assert "exploded: lower model_step" in text


def test_someone_elses_code_runs_only_when_trusted(tmp_path):
    project = Project.outside(tmp_path / "theirs", experiments=experiments(["mine"]))
    project.write("mine.py", GAME.format(f"open({str(tmp_path / 'ran')!r}, 'w')", "6"))
    table = "results/tables/experiments/mine.csv"
    project.run(table, "tabulate_notation")
    received = project.copy(tmp_path / "received")
    (tmp_path / "ran").unlink()
    for options in ([], ["--rerun"]):
        output = received.opgd("verify", *options)
        assert f"not checked: {table} rests on the code in mine.py" in output
    assert "not checked without --trust" in received.opgd("why", table)
    assert "add --trust" in received.opgd("archive", fails=True)

    # Their settings may name a game of which the records say nothing.
    record = received / "results/provenance/simulate/mine/b/0-1.json"
    record.write_text(
        json.dumps({k: v for k, v in json.loads(record.read_text()).items() if k != "game"})
    )
    assert "rerun was not started" in received.opgd("verify", "--rerun", fails=True)
    assert not (tmp_path / "ran").exists()

    # A folder that replaces one of the user's own is not the user's.
    shutil.copy(project / record.relative_to(received.folder), record)
    assert "not checked" not in received.opgd("verify", "--trust")
    assert (tmp_path / "ran").exists()
    project.edit("results/provenance/last-run", '"jobs"', ' "jobs"')
    assert "not checked" in project.opgd("verify")


HOLDERS = {
    "array": "D = np.full(5000, 1.0); D[4321] = {}\ndef f(): return D",
    "frame": "D = pd.DataFrame({{'a': ['x', 'y'], 'b': [1, {}]}})\ndef f(): return D",
    "closure": "f = (lambda d: lambda: d)({})",
    "default": "def f(*, d={}): return d",
    "set": "D = {{'a', 'b', {}}}\ndef f(): return D",
    "class": "class C:\n    d = {}\nc = C()\ndef f(): return c.d",
    "method": "class C:\n    def g(self): return self.d\nc = C(); c.d = {}; c.me = c; f = c.g",
    "slots": "class C: __slots__ = 'd',\nc = C(); c.d = {}\ndef f(): return c.d",
    "generator": "D = (d for d in [1, {}])\ndef f(): return next(D)",
    "partial": "f = functools.partial(max, {})",
    "cache": "N = iter([{}])\n@functools.cache\ndef f(): return next(N)\nf()",
    "spline": "from scipy.interpolate import CubicSpline\nf = CubicSpline([0, 1], [0, {}])",
    "distribution": "from scipy import stats\nf = stats.norm({}).rvs",
    "numba": "import numba; D = {}\nf = numba.njit(lambda: D)",
}


@pytest.mark.parametrize("name", HOLDERS)
def test_a_hash_follows_the_value_and_nothing_else(name):
    def digest(value):
        scope = {"np": np, "pd": pd, "functools": functools, "__name__": "mine"}
        scope["VALUE"] = value
        exec(HOLDERS[name].format("VALUE"), scope)
        del scope["VALUE"]
        return Hasher(str).digest(scope["f"])

    assert digest(6) == digest(6) != digest(9)
