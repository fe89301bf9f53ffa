"""A private copy of the project, driven through its commands as a user would."""

import csv
import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import yaml

from opgd.files import sha256
from opgd.replication.settings.layers import merge

ROOT = Path(__file__).parents[2]
SMALL = yaml.safe_load(Path(__file__).with_name("small.yaml").read_text())


def _heed_ctrl_c():
    """A shell makes its background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Project:
    def __init__(self, folder, code=None):
        self.folder, self.code = folder, code or folder
        self.environment = {}

    @classmethod
    def fresh(cls, folder):
        for name in ("src", "workflow", "profiles"):
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        for name in ("Snakefile", "pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, folder)
        (folder / "settings.yaml").write_text(yaml.safe_dump(SMALL))
        return cls(folder)

    @classmethod
    def outside(cls, folder, **settings):
        """A user's own folder, in which this checkout's Snakefile runs."""
        folder.mkdir(parents=True, exist_ok=True)
        project = cls(folder, ROOT)
        (project / "settings.yaml").write_text(yaml.safe_dump(SMALL))
        project.configure(**settings)
        return project

    def copy(self, folder):
        """With its results and file times, but without Snakemake's memory of them."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(".snakemake"))
        return Project(folder, None if self.code == self.folder else self.code)

    def __truediv__(self, name):
        return self.folder / name

    def configure(self, **changes):
        path = self / "settings.yaml"
        path.write_text(
            yaml.safe_dump(merge(yaml.safe_load(path.read_text()), changes), sort_keys=False)
        )

    def edit(self, name, old, new):
        """Change a file but not its time, which is the hardest edit to notice."""
        path, times = self / name, (self / name).stat()
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.code / "src")} | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **{"preexec_fn": _heed_ctrl_c} | options,
        )

    def call(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=1500)[0]
        assert bool(process.returncode) == fails, output[-5000:]
        return output

    def shell(self, script, wrapper=()):
        """Run a script as one who has activated this Python's environment."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        ours = {
            "PATH": path,
            "PYTHONPATH": str(self.code / "src"),
            "MAKEFLAGS": "",
            "MAKELEVEL": "",
        }
        run = subprocess.run(
            [*wrapper, "bash", "-ec", script],
            cwd=self.folder,
            env=os.environ | ours | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1500,
        )
        assert run.returncode == 0, run.stdout[-5000:]
        return run.stdout

    def snakemake(self, *arguments, cores=2):
        start = ["snakemake"] if self.code == self.folder else ["opgd", "run", "."]
        return [*start, *arguments, "--cores", cores, "--configfile", "settings.yaml"]

    def run(self, *arguments, cores=2, **options):
        return self.call(*self.snakemake(*arguments, cores=cores), **options)

    def opgd(self, *arguments, fails=False):
        return self.call("opgd", *arguments, fails=fails)

    def planned(self, *arguments):
        """The jobs that a run would start, by the names of their logs."""
        return set(self.reasons(*arguments))

    def reasons(self, *arguments):
        """Snakemake's reason for each job that a run would start."""
        output = self.run(*arguments, "--dry-run")
        return dict(
            re.findall(r"log: \S*results/logs/(\S+)\.log.*?reason: ([^\n]*)", output, re.DOTALL)
        )

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(textwrap.dedent(text))

    def digests(self):
        """Of all figures and tables."""
        paths = [*(self / "results/figures").rglob("*.*"), *(self / "results/tables").rglob("*.*")]
        return {str(path.relative_to(self.folder)): sha256(path) for path in paths}

    def table(self, name):
        with open(self / f"results/tables/{name}.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def verdicts(self, name="claims"):
        return {row["id"]: row["verdict"] for row in self.table(name)}

    def answers(self, study):
        """Of a study's own findings, which get no verdict."""
        rows = self.table(f"{study}_claims")
        return {row["id"]: row["answer"] for row in rows if not row["verdict"]}


def made_once(tmp_path_factory, name, make):
    """The project that `make(folder)` sets up, once for all test processes. Do not change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            make(folder)
    return Project(folder)


def simulations(jobs):
    """The runs, as "experiment/series", that the jobs simulate."""
    return {"/".join(job.split("/")[1:3]) for job in jobs if job.startswith("simulate/")}
