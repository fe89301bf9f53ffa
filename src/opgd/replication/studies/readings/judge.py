"""The study's findings and its conclusion."""

from pathlib import Path

from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import final
from opgd.replication.paper.curve_claims import published_errors
from opgd.replication.paper.published import published_numbers
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.readings import OTHER_READINGS


def judge_study(
    findings: Path, claims: dict[str, float], seed: int, verdicts: Path, conclusion: Path
) -> dict[str, str]:
    found, judge = storage.load(findings), Findings(claims, seed)
    for name, (reading, panel, series) in OTHER_READINGS.items():
        ours, other = found["curves"][name]["ours"], found["curves"][name]["other"]
        iterations, errors = published_errors(panel, series)
        claim = f"{reading}, and Figure {panel}'s curve follows (last error)"
        judge.same_curve(
            name, claim, other, iterations, errors, published_numbers()["seeds"][panel][series]
        )
        judge.rows[-1]["evidence"] += f" Our reading ends at {final(ours)[0]:.3g}."
    gain, least, gap = found["gain"], found["least_eigenvalue"], found["product_gap"]
    judge.rows[-1]["evidence"] += f" At the stated equilibrium an agent could gain {gain:.2f}."
    judge.add(
        "kernel_sign",
        "The kernel is +40·B₄, and is positive semidefinite (least eigenvalue)",
        0,
        least,
        least > -1e-9,
        "The least eigenvalue of a Gram matrix is not negative.",
        f"In a product of two the sign cancels: that Gram matrix differs from ours by {gap:.1g}.",
    )
    fitting = [OTHER_READINGS[name][0] for name in OTHER_READINGS if judge.holds(name)]
    untested = sum(judge[name]["answer"] is None for name in OTHER_READINGS)
    sentence = "None of the other readings gives the published curve, which supports ours."
    if fitting or untested:
        sentence = f"{len(fitting)} of the other readings give the published curve"
        sentence += f" ({'; '.join(fitting)})" * bool(fitting) + f", and {untested} are untested."
    return judge.write(verdicts, conclusion, sentence)
