"""The five rideshare studies in one small run, on another city with awkward names."""

import csv

import numpy as np
import pandas as pd
import pytest
from project import Project, made_once

from opgd.tables import read_csv, select

STUDIES = ("fit_quality", "audit", "shopping", "routes", "uncertainty")
TARGETS = [*(f"study_{name}" for name in STUDIES), "results/tables/rideshare.csv"]
COMPANIES = ["$x^$", "=1+1"]
HOME, OTHER, SPARSE, ONE_SIDED = ("<b>", "../x"), ("../x", "a_b&%"), ("=1+1", "<b>"), ("@", "-x")
RIDES = {HOME: (300, 400), OTHER: (90, 60), SPARSE: (50, 7), ONE_SIDED: (0, 40)}


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    return made_once(tmp_path_factory, "city", run_city)


def run_city(folder):
    project, rng = Project.fresh(folder), np.random.default_rng(0)
    with open(project / "rides.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["source", "destination", "cab_type", "price"])
        for route, counts in RIDES.items():
            for company, count in zip(COMPANIES, counts, strict=True):
                prices = rng.logistic(90, 37, count).clip(40, 200).round()
                writer.writerows([*route, company, price] for price in prices)
    window = {"price_low": 40, "price_high": 200, "price_step": 8}
    project.configure(
        rides="rides.csv",
        market={"source": HOME[0], "destination": HOME[1], "companies": COMPANIES} | window,
        ride_file={"columns": {"id": None}},
        experiments={"shopping": {"seeds": 2}},
        fit_quality={"ridges": [1e-3]},
        audit={"seeds": 6, "response_points": 5},
        routes={"least_routes": 2},
        uncertainty={"resamples": 6},
    )
    project.run(*TARGETS)


def rows(city, name):
    return read_csv(city / f"results/tables/{name}.csv")


@pytest.mark.parametrize("name", STUDIES)
def test_every_table_names_its_data_and_holds_no_formula(city, name):
    for table in (name, f"{name}_claims"):
        raw = city.table(table)
        assert {row["data"] for row in raw} == {"file"}
        cells = {cell for row in raw for cell in row.values()}
        assert not any(cell.startswith(("=", "@", "-x")) or cell == "nan" for cell in cells)
    assert (city / f"results/figures/{name}.pdf").read_bytes().startswith(b"%PDF")


def test_names_survive_in_tables_and_reach_no_file_name(city):
    for name in ("audit", "shopping", "uncertainty"):
        assert {row["company"] for row in rows(city, name)} == set(COMPANIES)
    names = {path.name for path in (city / "results").rglob("*")}
    assert not any(set(name) & set("<=$&@") or name.startswith("x") for name in names)


def test_every_route_is_run_or_skipped_with_its_reason(city):
    routes = {(row["source"], row["destination"]): row for row in rows(city, "routes")}
    assert {route: (row["rides_1"], row["rides_2"]) for route, row in routes.items()} == RIDES
    assert {route for route, row in routes.items() if row["status"] == "run"} == {HOME, OTHER}
    assert "=1+1 has 7;" in routes[SPARSE]["reason"]
    assert "$x^$ has 0;" in routes[ONE_SIDED]["reason"]
    cheaper = [
        row["kernel_opgd_social_cost"] < row["linear_opgd_social_cost"]
        for row in (routes[HOME], routes[OTHER])
    ]
    claim = select(rows(city, "routes_claims"), id="routes_kernel_costs_less")
    assert claim["measured"] == [np.mean(cheaper)]
    assert claim["answer"] == ["yes" if all(cheaper) else "no"]


@pytest.mark.parametrize("learner", ["linear_opgd", "kernel_opgd"])
def test_the_studies_rerun_figure_3_exactly(city, learner):
    figure3 = select(rows(city, "rideshare"), algorithm=learner)
    audit = select(rows(city, "audit"), point="mean", algorithm=learner)
    for column in ("price", "revenue", "best_response_gain"):
        assert audit[column] == pytest.approx(figure3[column])
    own = select(rows(city, "uncertainty"), method=learner, quantity="revenue")
    assert own["estimate"] == pytest.approx(figure3["revenue"])
    route = select(rows(city, "routes"), source=HOME[0], destination=HOME[1])
    fit = select(rows(city, "fit_quality"), reading="observed", ridge=1e-5)
    for table in (route, fit):
        prices = table[f"{learner}_price_1"] + table[f"{learner}_price_2"]
        assert prices == pytest.approx(figure3["price"])


def test_the_audit_lists_every_seed_and_judges_by_the_gain(city):
    audit, verdicts = rows(city, "audit"), city.answers("audit")
    for learner in ("linear_opgd", "kernel_opgd"):
        seeds = select(audit, point="seed", algorithm=learner)
        assert len(set(seeds["start_price"])) == 2 * 6
        arrived = max(seeds["gain_share"]) <= 0.01
        assert verdicts[f"audit_seeds_{learner}"] == ("yes" if arrived else "no")
    gains = select(audit, point="equilibrium")["best_response_gain"]
    claim = select(rows(city, "audit_claims"), id="audit_one_equilibrium")
    assert claim["measured"] == [len(gains) / 2] and max(gains) < 1e-3


def test_figure_3_depends_on_neither_the_files_size_nor_its_currency(city, tmp_path):
    project, rides = city.copy(tmp_path / "copy"), pd.read_csv(city / "rides.csv")
    pd.concat([rides.assign(price=rides["price"] * 128)] * 4).to_csv(
        project / "rides.csv", index=False
    )
    project.configure(market={"price_low": 40 * 128, "price_high": 200 * 128, "price_step": 1024})
    project.run("results/tables/rideshare.csv", "results/tables/shopping.csv")
    for table in ("rideshare", "shopping"):
        before, after = select(rows(city, table)), select(rows(project, table))
        assert np.divide(after["price"], 128) == pytest.approx(before["price"], rel=1e-4)
        assert np.divide(after["revenue"], 4 * 128) == pytest.approx(before["revenue"], rel=1e-3)
        assert max(before["price"]) > 50  # off the floor


def test_another_market_is_not_compared_with_the_published_prices(city):
    assert {row["kernel_opgd_price_distance"] for row in rows(city, "fit_quality")} == {""}
    claim = select(rows(city, "fit_quality_claims"), id="fit_matches_figure3")
    assert claim["answer"] == [""] and "another route" in claim["evidence"][0]


def test_the_default_shopping_steps_work_at_another_size_and_currency(city):
    verdicts = city.answers("shopping")
    assert verdicts["shopping_fit"] == verdicts["shopping_kernel_opgd"] == "yes"
    assert verdicts["shopping_rsgm"] == "no"
    nash = select(rows(city, "shopping"), algorithm="nash")["price"]
    interval = select(rows(city, "uncertainty"), method="shopping_nash", quantity="price")
    assert interval["estimate"] == pytest.approx(nash)
    assert np.less(interval["lower"], interval["upper"]).all()


def test_a_changed_setting_reruns_only_its_study(city, tmp_path):
    project = city.copy(tmp_path / "copy")
    project.configure(uncertainty={"resamples": 7}, audit={"outcome_width": 0.2})
    rules = {job.split("/")[0] for job in project.planned(*TARGETS)}
    assert rules == {"resample_rides", "draw_audit"} | {
        f"{step}_uncertainty" for step in ("compute", "judge", "draw")
    }
