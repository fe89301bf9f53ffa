"""Every use of what Snakemake does not promise to keep. Hence its tight pin in `pyproject.toml`.

Snakemake reruns a job by file times and by what it remembers in `.snakemake/`, and has no setting
to decide by anything else. So our jobs are given a reason to run that looks only at their records.
"""

import contextlib
import contextvars
import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from snakemake.exceptions import InputFunctionException
from snakemake.iocontainers import Wildcards
from snakemake.jobs import Reason
from snakemake.logging import logger

from opgd.errors import InputError
from opgd.replication.locations import PROJECT, Folder
from opgd.replication.provenance.plan import Plan
from opgd.replication.provenance.staleness import in_brief

SCRIPT = (PROJECT / "workflow" / "scripts" / "step.py").resolve()
#: An audit reads the Snakefile in an empty folder. This is the one with the user's files.
AUDITED = contextvars.ContextVar[Folder | None]("audited", default=None)


def _always(value: Callable[[], Any]) -> property:
    return property(lambda self: value(), lambda self, ignored: None)


class RecordedReason(Reason):
    """Forcing a job, or rerunning one before it, counts as usual. Times and metadata do not."""

    updated_input = _always(set)
    code_changed = params_changed = input_changed = software_stack_changed = _always(bool)
    no_metadata = outdated_metadata = _always(bool)

    def __init__(self, causes: list[str]) -> None:
        super().__init__()
        self.causes = causes

    def clear(self) -> None:
        super().clear()
        self.causes = []

    def __bool__(self) -> bool:
        return super().__bool__() or (bool(self.causes) and not self.finished)

    def __str__(self) -> str:
        return "; ".join(filter(None, [in_brief(self.causes), super().__str__()]))

    def get_names(self) -> Iterator[str]:
        yield from super().get_names() if super().__bool__() else ["differs from its record"]


class Rules:
    """This project's rules in a Snakemake workflow. Make it while the Snakefile is being read."""

    def __init__(self, workflow: Any) -> None:
        self.workflow, modifier = workflow, workflow.modifier
        if workflow.storage_settings and workflow.storage_settings.default_storage_provider:
            raise InputError(
                "--default-storage-provider is not supported: results are checked against their "
                "records in place. Run in a shared folder, and send `opgd archive` to the storage"
            )
        if workflow.config_settings.replace_workflow_config:
            raise InputError("--replace-workflow-config is not supported: give only your changes")
        self.is_module = not modifier.is_main_snakefile()
        self.has_own_config = modifier.skip_configfile  #: whether `module` gave it a `config:`
        self.is_embedded = Path(workflow.main_snakefile).resolve() != PROJECT / "Snakefile"
        self.root, results, rest = str(modifier.modify_path("results/logs/")).partition(
            "results/logs"
        )
        if not results or self.root[-1:] not in ("", "/") or rest not in ("", "/"):
            raise InputError("the folder results/ cannot be renamed: use the module's `prefix:`")

    def planned(self, name: str) -> Plan | None:
        """The job that makes a file, which is named from the working folder."""
        for rule in filter(self._is_ours, self.workflow.rules):
            if rule.is_producer(self.root + name):
                with contextlib.suppress(InputFunctionException):  # its run has left the settings
                    return _plan(rule, rule.get_wildcards(self.root + name))
        return None

    def jobs(self) -> dict[Any, Plan]:
        """Those in the DAG that write into our working folder."""
        jobs = [job for job in self.workflow.dag.jobs if self._is_ours(job.rule)]
        plans = [Plan.of_rule(j.rule.name, j.input, j.output, j.params, j.log) for j in jobs]
        return {job: plan for job, plan in zip(jobs, plans, strict=True) if plan.root == self.root}

    @staticmethod
    def _is_ours(rule: Any) -> bool:
        if not rule.script or "step" not in rule.params.keys():  # noqa: SIM118 (it is a list)
            return False
        return Path(str(rule.basedir), rule.script).resolve() == SCRIPT

    def decide_reruns(
        self,
        before: Callable[[], None],
        reasons: Callable[[Sequence[Plan]], list[list[str]]],
        after: Callable[[], None],
    ) -> None:
        """Call `before` and `after` around the building of the DAG, and `reasons` for its jobs."""
        workflow, build = self.workflow, self.workflow._build_dag

        def build_by_records() -> None:
            dag, update = workflow.dag, workflow.dag.update_needrun

            async def update_by_records(*arguments: Any, **options: Any) -> None:
                jobs = self.jobs()
                # Another workflow's checkpoint may add jobs to the DAG later.
                if new := [job for job in jobs if not isinstance(dag.reason(job), RecordedReason)]:
                    for job, causes in zip(new, reasons([jobs[job] for job in new]), strict=True):
                        dag._reason[job] = RecordedReason(causes)
                await update(*arguments, **options)

            # Its limit on starting jobs leaves a timer running for each that has ended.
            if workflow.local_exec and workflow.scheduling_settings:
                workflow.scheduling_settings.max_jobs_per_timespan = None
            before()
            dag.update_needrun = update_by_records
            build()
            dag.cleanup()  # drops the jobs that --until and --omit-from have cut off
            after()

        if workflow.is_main_process:
            workflow._build_dag = build_by_records

    def replace_console(self, console: logging.Handler) -> None:
        """Snakemake's log file keeps everything. A dry run has none, so it keeps its console."""
        if self.workflow.output_settings.dryrun or not self.workflow.is_main_process:
            return
        for handler in [each for each in logger.handlers if each.name == "DefaultStreamHandler"]:
            logger.removeHandler(handler)
            logger.addHandler(console)

    @property
    def executes(self) -> bool:
        """False in a dry run, and for options that only print, such as --summary."""
        return self.workflow.executor_plugin is not None and not self.workflow.dryrun

    @property
    def has_work(self) -> bool:
        """Whether any job is to run. If none is, Snakemake does not call `onsuccess`."""
        return len(self.workflow.dag) > 0

    @property
    def touches(self) -> bool:
        return self.workflow.touch

    def is_target(self, rule: str) -> bool:
        """Whether that rule is asked for, by this name or by one that a module gave it."""
        settings = self.workflow.dag_settings
        names = settings.targets if settings else ()
        return any(name == rule or (self.is_embedded and name.endswith(rule)) for name in names)


def _plan(rule: Any, wildcards: dict[str, str]) -> Plan:
    named = Wildcards(fromdict=wildcards)
    inputs, outputs = rule.expand_input(named)[0], rule.expand_output(named)[0]
    params = rule.expand_params(named, inputs, outputs, job=None)[0]
    return Plan.of_rule(rule.name, inputs, outputs, params, rule.expand_log(named))


def read_snakefile(changes: Any, folder: Folder) -> dict[str, Any]:
    """The Snakefile's globals under a user's changes. It runs no job and leaves no file."""
    from snakemake.api import SnakemakeApi
    from snakemake.settings import types
    from snakemake.settings.enums import Quietness

    quiet = types.OutputSettings(quiet={Quietness.ALL}, enable_file_logging=False)
    with contextlib.ExitStack() as stack:
        stack.callback(AUDITED.reset, AUDITED.set(folder))
        empty = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(os.environ.update, XDG_CACHE_HOME=os.environ.get("XDG_CACHE_HOME", ""))
        os.environ["XDG_CACHE_HOME"] = empty  # Snakemake needs one, and the home may be read-only
        api = stack.enter_context(SnakemakeApi(quiet))
        workflow = api.workflow(
            types.ResourceSettings(cores=1),
            types.ConfigSettings(config=changes, config_args=[]),
            snakefile=PROJECT / "Snakefile",
            workdir=Path(empty),
        )._workflow
        return dict(workflow.globals)
