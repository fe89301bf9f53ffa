"""The claims of section 5.3, which are about the full data on the paper's route."""

from typing import Any

from opgd.arrays import Array
from opgd.replication.outputs.verdicts import Estimate, Judge, gain_share, with_published_error
from opgd.replication.paper.published import LEARNERS, NAMES, is_papers_market, published_numbers


def _estimate(values: Array) -> Estimate:
    return float(values[0]), values[1:]


def judge_market(judge: Judge, market: dict[str, Any]) -> None:
    """`market` is what `outcomes.tabulate` stored."""
    paper, ours = published_numbers()["figure3"], market["learners"]
    same = is_papers_market(market["route"], market["companies"])
    judge.obstacle = {
        "kaggle": "" if same else "The paper's claim is about another route or other companies.",
        "sample": "Measured on the bundled sample; the paper's claim is about the full data.",
        "file": "Measured on the user's file; the paper's claim is about the full data.",
    }[judge.data]
    first, second = market["companies"]

    def add(name: str, claim: str, published: Any, values: Array, holds: Any, rule: str) -> None:
        judge.add(name, claim, published, _estimate(values), holds, rule)

    def matches(name: str, claim: str, published: float, values: Array, seeds: int) -> None:
        noise = with_published_error(values[1:] - values[0], seeds, paper["seeds"])
        lower, upper = judge.limits((values[0], values[0] + noise))
        rule = (
            f"The published value lies in the {judge.percent} interval, widened for the paper's "
            f"own {paper['seeds']} seeds to [{lower:,.2f}, {upper:,.2f}]."
        )
        add(name, claim, published, values, lower <= published <= upper, rule)

    for learner in LEARNERS:
        judge.about = {"figure": "3", "runs": f"figure3/{learner}"}
        title, seeds, reported = NAMES[learner], int(ours[learner]["seeds"]), paper[learner]
        for quantity in ("price", "revenue"):
            for i, company in enumerate(market["companies"]):
                name = f"{quantity}_{learner}_{paper['companies'][i].lower()}"
                claim = f"Figure 3: {company}'s {quantity} under {title}"
                matches(name, claim, reported[quantity][i], ours[learner][quantity][:, i], seeds)
        cost = ours[learner]["loss"].sum(axis=1)
        claim = f"Figure 3: the social cost under {title}"
        matches(f"social_cost_{learner}", claim, reported["social_cost"], cost, seeds)

        revenue = ours[learner]["revenue"]
        lead = revenue[:, 1] - revenue[:, 0]
        add(
            f"uber_earns_more_{learner}",
            f"{second} earns more than {first} under {title} (difference)",
            reported["revenue"][1] - reported["revenue"][0],
            lead,
            judge.limits(_estimate(lead))[0] > 0,
            f"The {judge.percent} interval lies above 0.",
        )
        share = gain_share(ours[learner]["gain"], revenue).max(axis=1)
        allowed = judge.allowed_gain
        add(
            f"nash_{learner}",
            f"The prices of {title} are a Nash equilibrium (gain from deviating, over revenue)",
            0,
            share,
            max(share[0], judge.limits(_estimate(share))[0]) <= allowed,
            f"The gain at the mean prices, and the start of its {judge.percent} interval, are at "
            f"most {allowed:g}.",
        )

    judge.about["runs"] = " ".join(f"figure3/{learner}" for learner in LEARNERS)
    saving = (ours["kernel_opgd"]["loss"] - ours["linear_opgd"]["loss"]).sum(axis=1)
    add(
        "kernel_lower_social_cost",
        "Kernel OPGD has the lower social cost (kernel less linear)",
        paper["kernel_opgd"]["social_cost"] - paper["linear_opgd"]["social_cost"],
        saving,
        judge.limits(_estimate(saving))[1] < 0,
        f"The {judge.percent} interval lies below 0.",
    )
