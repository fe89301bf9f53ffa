"""Each fault ends in the same results or in a clear error."""

import os
import resource
import signal
import time

import pytest

BATCH = "results/runs/figure1a/linear_opgd/seeds_0-3.npz"
STAGES = {
    "fetch_rides": "results/rides/source.json",
    "count_prices": "results/rides/counts.json",
    "fit_demand": "results/rides/demand.npz",
    "simulate/figure1a/linear_opgd/0-3": BATCH,
    "summarise/figure1a/linear_opgd": "results/runs/figure1a/linear_opgd/summary.npz",
    "tabulate_rideshare": "results/tables/rideshare.csv",
    "draw_figure1": "results/figures/figure1.png",
    "write_report": "results/report.html",
}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sead": 1}, "there is no setting sead; did you mean 'seed'"),
        ({"market": {"price_hihg": 3}}, "market.price_hihg"),
        ({"experiments": {"figure1a": {"steps": -5}}}, "experiments.figure1a.steps"),
        ({"experiments": {"figure2a": {"series": {"agm": {"stepsize": 1}}}}}, "mean 'step_size'"),
        ({"experiments": {"figure2a": {"series": {"agm": {"perturbation": -1}}}}}, "above 0"),
        ({"experiments": {"figure1a": {"game": {"nosie": 1}}}}, "did you mean 'noise'"),
        ({"panels": {"1a": ["figure1a/linear_opgd", "figure2b/linear_opgd"]}}, "two series named"),
        ({"panels": {"2a": ["figure2a/linear_opgd", "figure2a/agm"]}}, "needs a series named rsgm"),
        (
            {"experiments": {"figure3": {"series": {"kernel_opgd": None}}}},
            "figure3 needs the series",
        ),
        ({"rides": "sampel"}, "'sampel', which is not a file"),
        ({"market": {"source": "Atlantis"}}, "no ride from Atlantis"),
        (
            {
                "experiments": {
                    "figure1a": {"series": {"linear_opgd": {"model_step": {"scale": 1e9}}}}
                }
            },
            "figure1a.series.linear_opgd: LinearOPGD diverged",
        ),
    ],
)
def test_a_bad_setting_stops_the_run_with_its_cause(project, changes, message):
    project.configure(**changes)
    assert message in project.run(fails=True)[-1500:]


def start_and_wait_for(project, job, *arguments):
    log = project / f"results/logs/{job}.log"
    log.unlink()
    process = project.start(*project.snakemake(*arguments), start_new_session=True)
    while not log.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_finishes_a_run_stopped_in_each_stage(built, project, stop):
    finished = []  # a short job can end before the signal comes
    for job, output in STAGES.items():
        (project / output).unlink(missing_ok=True)
        process = start_and_wait_for(project, job, output)
        os.killpg(process.pid, stop)
        said = process.communicate(timeout=120)[0]
        if process.returncode == 0:
            assert (project / output).exists(), said
            finished.append(said)
    assert len(finished) <= 1, finished
    project.run()
    assert project.digests() == built.digests()
    project.opgd("verify")


def test_a_truncated_intermediate_file_is_made_again(built, project):
    times = (project / BATCH).stat()
    os.truncate(project / BATCH, 100)
    os.utime(project / BATCH, ns=(times.st_atime_ns, times.st_mtime_ns))
    project.run("results/figures/figure1.png")
    assert (project / BATCH).read_bytes() == (built / BATCH).read_bytes()
    assert project.digests() == built.digests()


def test_a_job_that_fails_leaves_its_earlier_files(built, project):
    project.configure(market={"source": "Back Bya"})
    assert "no ride from Back Bya" in project.run(fails=True)
    assert project.digests() == built.digests()
    assert "price_counts.csv is stale" in project.opgd("verify", fails=True)
    project.configure(market={"source": "Back Bay"})
    assert "Nothing to be done" in project.run()


def test_a_write_that_runs_out_of_room_leaves_no_figure(built, project):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    figure = "results/figures/demand.png"
    (project / figure).unlink()
    assert "File too large" in project.run(figure, fails=True, preexec_fn=allow_only_small_files)
    assert [path.name for path in (project / "results/figures").glob("*demand*")] == ["demand.pdf"]
    project.run(figure)
    assert project.digests() == built.digests()


def test_a_corrupt_compile_cache_is_rebuilt(built, project, tmp_path):
    project.environment = {"OPGD_CACHE": str(tmp_path / "cache")}
    project.run(BATCH, "--force")
    (code,) = (tmp_path / "cache").rglob("*.nbc")
    content = code.read_bytes()
    code.write_bytes(content[:2000] + bytes(3000) + content[5000:])
    project.run(BATCH, "--force")
    assert (project / BATCH).read_bytes() == (built / BATCH).read_bytes()


def test_a_second_run_in_the_same_folder_is_refused(built, project):
    first = start_and_wait_for(project, "draw_figure4", "results/figures/figure4.png", "--force")
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "another run is at work" in project.run(fails=True)
        assert "draw_figure4" in project.run("--list-rules")
        assert "draw_figure4" in project.planned("--forcerun", "draw_figure4")
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    first.communicate(timeout=120)
    assert first.returncode == 0
    assert project.digests() == built.digests()
