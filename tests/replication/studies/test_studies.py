"""The studies of the two papers at a small size. The rideshare ones have tests of their own."""

from browser import check, opened

from opgd.replication.settings.resolve import Settings

STUDIES = ["narang", "bandit", "dfo", "horizon", "bounds", "readings"]


def test_each_study_gives_a_figure_a_table_verdicts_and_a_section(project, tmp_path):
    experiments = Settings().config["experiments"]
    small = {
        name: {"series": {series: {"steps": 300, "seeds": 3} for series in given["series"]}}
        for name, given in experiments.items()
        if given.get("study") in STUDIES
    }
    project.configure(studies=STUDIES, experiments=small)
    project.run("studies")
    page = (project / "results/report.html").read_text(encoding="utf-8")
    for study in STUDIES:
        assert (project / f"results/figures/{study}.pdf").exists()
        assert f'<h3 id="{study}">' in page
        assert all(f"<code>{claim}</code>" in page for claim in project.verdicts(f"{study}_claims"))

    dfo = project.table("dfo")
    assert ",".join(dfo[0]) == "problem,series,samples,mean,lower,upper,seeds"
    pricing = {row["series"] for row in dfo if row["problem"] == "pricing"}
    assert pricing == {"dfo_0", "dfo_0.25", "dfo_0.5", "dfo_0.75", "dfo_gd", "sgd_gd"}
    assert project.verdicts("dfo_claims")["pricing_dfo_0"] == "not testable"
    assert project.verdicts("bounds_claims")["lemma_4_10"] == "reproduced"
    assert "lemma_4_21" in project.verdicts("bounds_claims")
    narang = project.answers("narang")
    assert (narang["narang_nash"], narang["narang_opgd"]) == ("yes", "no")
    assert set(project.verdicts("bandit_claims").values()) == {""}  # the paper never ran it
    with opened(project / "results/report.html", tmp_path) as shown:
        check(shown, project / "results")
        assert "OPGD does not reach" in shown.locator("#narang ~ .answer").text_content()
    project.opgd("verify")

    assert project.planned() == set()  # the default target keeps studies that still hold
    project.configure(targets={"narang_error": 1})
    assert project.planned() == {"write_report"}  # and drops a stale one without rebuilding it
    project.run()
    assert '<h3 id="narang">' not in (project / "results/report.html").read_text(encoding="utf-8")
    assert "narang_claims.csv is stale" in project.opgd("verify", fails=True)
    assert project.planned("study_narang") == {"judge_narang"}

    project.configure(experiments={"dfo_pricing": {"series": {"dfo_gd": {"label": "Other"}}}})
    project.edit("src/opgd/replication/studies/bounds/draw.py", '"Bound"', '"Limit"')
    assert project.planned("study_dfo", "study_bounds") == {"judge_dfo", "draw_dfo", "draw_bounds"}
