"""The report as a reader meets it, in headless Chromium."""

import re

import pytest
from browser import PHONE, check, each, opened
from kaggle_stand_in import kaggle_environment, kaggle_stand_in
from ride_files import facts_of, write_rides

from opgd.replication.report.typeset import typeset


@pytest.fixture
def page(built, tmp_path):
    permissions = ["clipboard-read", "clipboard-write"]
    with opened(built / "results/report.html", tmp_path, permissions=permissions) as page:
        yield page


def test_it_links_downloads_fits_a_phone_and_prints_whole(page, built):
    check(page, built / "results")
    assert set(each(page, ".claims p > code", "e.textContent")) == set(built.verdicts())


def test_a_download_saves_the_figures_own_file(page, built):
    with page.expect_download() as started:
        page.get_by_role("link", name="figure3.pdf").click()
    assert started.value.path().read_bytes() == (built / "results/figures/figure3.pdf").read_bytes()


def test_the_contents_stay_within_reach_and_a_link_unfolds_its_target(page):
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, 9000)")
        assert page.locator("nav summary").bounding_box()["y"] == 0
    page.click("nav summary")
    page.click("nav a[href='#figure3']")
    assert 0 < page.locator("#figure3").bounding_box()["y"] < 100
    page.evaluate("location.hash = 'claim-rate_linear'")
    page.locator("#claim-rate_linear p").wait_for(state="visible")


def test_a_command_is_copied(page):
    command = page.locator(".command").first
    command.get_by_role("button").click()
    command.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").endswith("--config rides=kaggle")


def test_a_figure_lists_only_its_own_runs(page):
    settings = page.locator("#figure1 ~ .settings").first
    assert settings.locator("dt").all_text_contents() == [
        *("figure1a/linear_opgd", "figure1b/kernel_opgd", "Other settings")
    ]
    assert "6 seeds of 200 steps" in settings.text_content()
    assert "ridge (1/7)/(t\xa0+\xa010)1/4" in settings.text_content()


def test_it_follows_a_dark_theme(page):
    def brightness(name):
        colour = page.evaluate(f"getComputedStyle(document.body).{name}")
        return sum(map(int, re.findall(r"\d+", colour)))

    assert brightness("backgroundColor") > brightness("color")
    page.emulate_media(color_scheme="dark")
    assert brightness("backgroundColor") < brightness("color")
    assert "invert" in page.evaluate("getComputedStyle(document.images[0]).filter")


def test_no_number_or_formula_is_left_as_a_program_writes_it(page):
    page.evaluate("document.querySelectorAll('code, .jobs, .more .links').forEach(e => e.remove())")
    text = page.locator("main").text_content()
    assert re.findall(r"\de-\d+\b|\^\(|sqrt| -\d|:math:", text) == []


def test_a_run_unlike_the_papers_says_so_first(page, built):
    assert set(built.verdicts().values()) == {"not testable"}
    assert "figure1a/linear_opgd (steps)" in page.locator(".opening p").first.text_content()
    assert "main results stand" not in page.locator(".opening").text_content()


def test_users_text_stays_text():
    assert typeset("<b>x</b> & -1 T", keep=["-1 T"]) == "&lt;b&gt;<i>x</i>&lt;/b&gt; &amp; -1 T"


def test_the_full_data_makes_its_claims_testable(project, tmp_path):
    path = tmp_path / "rides.csv"
    facts = facts_of(path, write_rides(path, 5000, routes=3))
    project.configure(rides="kaggle", kaggle={"facts": facts})
    project.environment = kaggle_environment(tmp_path)
    with kaggle_stand_in(path.read_bytes(), zipped=True):
        output = project.run()
    claims = [row for row in project.table("claims") if row["data"] == "kaggle"]
    assert len(claims) == 15
    assert {row["verdict"] for row in claims} == {"reproduced", "differs"}
    assert "bundled sample" not in output
    kept = [project / "results/report.html", *(project / "results/provenance").rglob("*.json")]
    assert not any("dummy-token" in file.read_text(encoding="utf-8") for file in kept)
    with opened(kept[0], tmp_path) as page:
        check(page, project / "results")
        assert "reproduce on the full data" in page.locator(".opening").text_content()
        differing = [f"why-{row['id']}" for row in claims if row["verdict"] == "differs"]
        assert each(page, ".why", "e.id") == differing


def test_a_users_experiment_and_rides_are_reported(project, tmp_path):
    companies = ["Taxi Affiliation Services <b>& Sons</b>", "Яндекс Такси"]
    rides = write_rides(tmp_path / "plain.csv", 400, routes=1)
    rides["company"] = rides["company"].map(dict(zip(["Lyft", "Uber"], companies, strict=True)))
    rides.rename(columns={"company": "cab_type"}).to_csv(project / "mine.csv", index=False)
    mine = {"series": {"again": {"like": "figure2a/agm", "label": "<i>Mine</i>"}}}
    shopping = {"seeds": 2, "steps": 200, "series": {"kernel_opgd": None, "agm": None}}
    project.configure(
        rides="mine.csv",
        market={"companies": companies},
        experiments={"summary": mine, "shopping": shopping},
    )
    project.run()
    nash = [row for row in project.table("shopping") if row["algorithm"] == "nash"]
    with opened(project / "results/report.html", tmp_path) as page:
        check(page, project / "results")
        opening = page.locator(".opening").text_content()
        assert f"{float(nash[0]['price']):.2f} for {companies[0]}" in opening
        assert page.get_by_role("link", name="summary.csv", exact=True).count() == 1
    assert "without the raw rides mine.csv" in project.opgd("archive")
