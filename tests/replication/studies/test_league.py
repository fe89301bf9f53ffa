"""The league's steps, as plain functions."""

import csv
import json

import pytest

from opgd.replication.settings.resolve import Settings
from opgd.replication.studies.league import compute, draw, judge


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_problem_gives_default_and_tuned_rows_on_fresh_seeds(tmp_path):
    league = {"samples": 2000, "seeds": 3, "interval_seeds": 3, "tune": 15}
    compute.run_problem("quartic", league, {}, 0, tmp_path / "found.json")
    rows = json.loads((tmp_path / "found.json").read_bytes())["rows"]
    tuned = {row["learner"]: row for row in rows if row["settings"] == "tuned"}
    assert set(tuned) == {"DFO", "DerivativeFree", "SGM"}  # those that run on a Markov chain
    assert all(row["seeds"] == 3 and "step_size" in row["setting"] for row in tuned.values())
    assert all(row["lower"] <= row["error"] <= row["upper"] for row in tuned.values())


def test_the_default_learner_is_judged_against_the_best_real_rival(tmp_path):
    errors = {
        "a": {"AdaptiveOPGD": 1, "AGM": 10, "TwoStage": 20, "SGM": 0.1, "DFO": None},
        "b": {"AdaptiveOPGD": 4, "AGM": 3, "TwoStage": 2, "SGM": 0.1},
        "c": {"AdaptiveOPGD": 4, "TwoStage": 2},
    }
    for problem, own in errors.items():
        rows = [
            {"problem": problem, "learner": name, "seeds": 5, "status": "ok", "setting": ""}
            | {"settings": "default" if name == "AdaptiveOPGD" else "tuned"}
            | {"error": error, "lower": error and 0.9 * error, "upper": error and 1.1 * error}
            for name, error in own.items()
        ]
        facts = {"coverage": 0.8 if problem == "b" else 0.95, "width": 1.1}
        found = {"problem": problem, "rows": rows, "ours": facts}
        (tmp_path / problem).write_text(json.dumps(found))
    findings, verdicts = tmp_path / "league.npz", tmp_path / "claims.csv"
    compute.compute([tmp_path / each for each in errors], tmp_path / "league.csv", findings)
    config = Settings().config
    targets = config["targets"]["league"]
    judge.judge_study(
        findings, config["claims"], 0, ["a", "b"], targets, verdicts, tmp_path / "conclusion.txt"
    )
    claims = {row["id"].removeprefix("league_"): row for row in rows_of(verdicts)}
    assert float(claims["mean"]["measured"]) == pytest.approx(0.2)  # √(0.01 × 4)
    failed = {name for name, row in claims.items() if row["answer"] == "no"}
    assert failed == {"ratio_b", "cover_b", "two_stage_c"}
    draw.draw(findings, [tmp_path / "league.png"])
    assert (tmp_path / "league.png").stat().st_size > 10_000
