"""The causes of the five differences, at the paper's full size, against an independent analysis."""

import numpy as np
import pytest
from project import Project

from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import Judge
from opgd.replication.paper import explanations
from opgd.replication.paper.explanations import Explainer, readings_that_fit
from opgd.replication.report.opening import opening
from opgd.replication.settings.resolve import Settings
from opgd.tables import read_csv, select

KINDS = {
    "rate_kernel_close": explanations.OWN_FIGURE,
    "agm_same_slope": explanations.OWN_FIGURE,
    "curve_2a_linear_opgd": explanations.OUR_RUN,
    "curve_2b_linear_opgd": explanations.OUR_RUN,
    "curve_2b_agm": explanations.OUR_RUN,
}


def test_each_difference_has_a_cause_while_its_evidence_holds(tmp_path):
    project = Project.outside(tmp_path)
    project.write("settings.yaml", "rides: sample")
    project.run("results/tables/claims.csv")
    claims = read_csv(project / "results/tables/claims.csv", text=["figure"])
    differing = {row["id"]: row for row in claims if row["verdict"] == "differs"}
    assert {name: row["difference"] for name, row in differing.items()} == KINDS
    assert all("We infer" in row["explanation"] for row in differing.values())

    evidence = storage.load(project / "results/studies/explanations.npz")
    assert evidence["seeds"]["panels_gap"] < 0.01
    assert evidence["seeds"]["as_captioned"]["1a"]["wander"] == pytest.approx([0.021, 0.095], 0.1)
    assert evidence["stated_miss"] == pytest.approx(0.21, abs=0.02)
    assert evidence["slips"]["linear_no_constant"]["miss"] == pytest.approx(0.03, abs=0.01)
    assert evidence["slips"]["agm_plus"]["cornered"] == 1

    implied = read_csv(project / "results/tables/implied_demand.csv")
    observed = select(implied, reading="observed")
    assert observed["implied"] == pytest.approx([117.9, 327.7, 204.9, 943.8], abs=0.06)
    assert observed["fitted"] == pytest.approx([58, 452, 67, 72], rel=0.02)
    assert readings_that_fit(implied) == []
    assert readings_that_fit([row | {"lower": 0, "upper": 1e4} for row in implied[:4]]) == [
        "observed"
    ]

    tables = {"claims": claims, "implied_demand": implied}
    text = " ".join(sentence for sentence, _ in opening(tables, "sample", {}, {}))
    assert text.startswith("The paper's main results stand")
    assert all(row["cause"] in text for row in differing.values())
    claims[0]["verdict"], claims[0]["difference"] = "differs", explanations.ITS_TEXT
    assert "does not bear out that linear OPGD" in opening(tables, "sample", {}, {})[0][0]

    def causes(changed):
        explainer = Explainer(Judge(Settings().config["claims"], 0), evidence, implied, changed)
        return {name: explainer.columns(row) for name, row in differing.items()}

    by_change = causes({"figure2a/agm": ["learner"]})
    blamed = {name for name, row in by_change.items() if row["difference"] == explanations.CHANGED}
    assert blamed == {"agm_same_slope"}
    for slip in evidence["slips"].values():
        slip["miss"] = 0.2
    evidence["seeds"]["log_ratio"] = np.zeros(9)
    unexplained = {name for name, row in causes({}).items() if "no cause" in row["cause"]}
    assert unexplained == {name for name in KINDS if name.startswith("curve_")}
