"""The paper's full settings, against an independent transcription's results."""

import numpy as np
import pytest

import opgd
from opgd.replication.settings.building import build
from opgd.replication.settings.resolve import Settings

#: By run: iteration → the reference's mean squared error, and half of its last digit.
REFERENCE = {
    "figure1a/linear_opgd": {10_000: (4.0e-4, 5e-6)},
    "figure1b/kernel_opgd": {1000: (0.047, 5e-4), 10_000: (0.0088, 5e-5)},
    "figure2a/agm": {10_000: (3.6e-4, 5e-6)},
    "figure2a/rsgm": {10_000: (1.25, 5e-3)},
    "figure2b/linear_opgd": {1000: (0.227, 5e-4)},
    "figure2b/agm": {1000: (0.227, 5e-4)},
}
KERNEL_CLAIMS = (
    "rate_kernel_bound",
    "kernel_converges",
    "curve_1b_kernel_opgd",
    "curve_2b_kernel_opgd",
)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", REFERENCE)
def test_curves_are_within_four_standard_errors_of_the_reference(name, seed):
    run = Settings().runs[name]
    game = getattr(opgd.games, run["game"]["name"])(run["game"]["noise"])
    result = opgd.simulate(
        game,
        build(run["learner"]),
        run["steps"],
        100,
        seed=seed,
        name=name,
        record=REFERENCE[name],
    )
    for errors, (reference, rounding) in zip(
        result.errors().T, REFERENCE[name].values(), strict=True
    ):
        assert abs(errors.mean() - reference) <= 4 * errors.std(ddof=1) / np.sqrt(100) + rounding


def test_the_ridge_as_printed_flips_the_kernel_claims(project):
    full = {"steps": 10_000, "seeds": 100, "batch_size": 100}
    project.configure(experiments={"figure1b": full, "figure2b": {"steps": 1000}})
    project.run("results/tables/claims.csv")
    assert [project.verdicts()[claim] for claim in KERNEL_CLAIMS] == ["reproduced"] * 4
    project.configure(
        experiments={"figure1b": {"series": {"kernel_opgd": {"ridge": {"scale": 7}}}}}
    )
    project.run("results/tables/claims.csv")
    assert [project.verdicts()[claim] for claim in KERNEL_CLAIMS] == ["differs"] * 4
