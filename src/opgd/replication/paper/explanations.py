"""Why each claim differs. The paper's code is unknown, so every cause is an inference.

A cause is given only while this run's evidence supports it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.replication.outputs.verdicts import DIFFERS, NOT_TESTABLE, Judge, last_decade
from opgd.replication.paper.curve_claims import published_slope
from opgd.replication.paper.evidence import SLIPS
from opgd.replication.paper.published import in_words, published_numbers
from opgd.tables import Row, select

OUR_RUN = "our run against the paper's figure"
OWN_FIGURE = "the paper's text against its own figure"
ITS_TEXT = "our run against the paper's text"
CHANGED = "changed settings"
#: A slip accounts for a curve if it leaves at most this share of the stated game's gap.
LEFT_OVER = 1 / 3


@dataclass(frozen=True)
class Cause:
    difference: str  #: which two things differ
    cause: str  #: in a few words
    explanation: str


class Explainer:
    """`evidence` is what `evidence.compute` stored, `implied` the table of implied demands, and
    `changed` has the runs that a user changed.
    """

    def __init__(
        self, judge: Judge, evidence: Any, implied: list[Row], changed: dict[str, list[str]]
    ) -> None:
        self.judge, self.evidence, self.implied, self.changed = judge, evidence, implied, changed
        self.curves = evidence["curves"]
        self.proposed: dict[str, Callable[[], Cause | None]] = {
            "curve_2a_linear_opgd": self._fewer_seeds,
            "curve_2b_linear_opgd": self._linear_plateau,
            "curve_2b_agm": self._agm_plateau,
            "agm_same_slope": self._agm_slope,
            "rate_kernel_close": self._kernel_slope,
        }

    def columns(self, claim: Row) -> Row:
        if claim["verdict"] == DIFFERS:
            return vars(self._cause(claim))
        return vars(Cause("", "", claim["evidence"] if claim["verdict"] == NOT_TESTABLE else ""))

    def _cause(self, claim: Row) -> Cause:
        if runs := [run for run in claim["runs"].split() if run in self.changed]:
            keys = in_words({run: self.changed[run] for run in runs})
            text = f"This verdict judges a change, not the paper. Not as the paper states: {keys}."
            return Cause(CHANGED, "the run does not have the paper's settings", text)
        if claim["figure"] == "3":
            found = self._market(claim["id"])
        else:
            found = self.proposed.get(claim["id"], lambda: None)()
        return found or Cause(
            OUR_RUN if claim["id"].startswith("curve_") or claim["figure"] == "3" else ITS_TEXT,
            f"no cause is known for Figure {claim['figure']}",
            "No cause that we test accounts for it in this run. Chance is one: a true claim "
            f"falls outside a {self.judge.percent} interval once in "
            f"{1 / (1 - self.judge.level):.0f} runs.",
        )

    def _fewer_seeds(self) -> Cause | None:
        found = self.evidence["seeds"]
        few, many = found["as_captioned"]["1a"], found["as_captioned"]["2a"]
        wander, shift = np.std(found["log_ratio"]), np.mean(found["log_ratio"])
        is_alike = found["panels_gap"] <= self.judge.precision
        if not (is_alike and _within(wander, few["wander"]) and _within(shift, few["shift"])):
            return None
        return Cause(
            OUR_RUN,
            f"Figure 2a's linear curve appears to average {few['seeds']} seeds, "
            f"not {many['seeds']}",
            f"We infer that the published curve is Figure 1a's run of {few['seeds']} seeds, and "
            f"that the caption's {many['seeds']} is a misprint. The two published curves agree "
            f"within {found['panels_gap']:.1%} at every common point. The log of its ratio to our "
            f"mean has a standard deviation over t of {wander:.3f}, where {few['seeds']} seeds "
            f"give {_span(few['wander'])} and {many['seeds']} give {_span(many['wander'])} "
            f"({self.judge.percent} ranges). Its mean, {shift:.2f}, is ordinary for "
            f"{few['seeds']} seeds.",
        )

    def _linear_plateau(self) -> Cause | None:
        slips, stated = self.evidence["slips"], self.evidence["stated_miss"]
        slip = slips.get("linear_no_constant")
        if not slip or slip["miss"] > LEFT_OVER * stated:
            return None
        text = (
            "We infer that the paper's code lacked the -1 of the term 2x - 1 in the loss's "
            "gradient, which leaves the linear game's 2x. The stated game rests at "
            f"{self.curves['linear_opgd_as_stated'].mean[-1]:.3f}, and misses the published curve "
            f"by up to {stated:.0%}. Without the -1, the {1 - slip['cornered']:.1%} of seeds that "
            f"avoid a corner follow it within {slip['miss']:.1%}"
        )
        if other := slips.get("linear_no_term"):
            text += f"; without the whole term, within {other['miss']:.1%}"
        cause = "Figure 2b's linear curve fits a gradient that lacks a constant"
        return Cause(OUR_RUN, cause, f"{text}.")

    def _agm_plateau(self) -> Cause | None:
        fitting = {
            SLIPS[name][1]: slip
            for name, slip in self.evidence["slips"].items()
            if SLIPS[name][0] == "agm" and slip["miss"] <= 2 * self.judge.precision
        }
        if not fitting:
            return None
        cornered = min(slip["cornered"] for slip in fitting.values())
        return Cause(
            OUR_RUN,
            "Figure 2b's AGM curve fits a gradient with a slip of sign",
            "The published error of 0.5 is the largest possible: every seed is in a corner. The "
            f"stated game rests at {self.curves['agm_as_stated'].mean[-1]:.3f}. We infer a slip "
            f"of sign in the gradient's term 2x - 1: with {' or '.join(fitting)}, {cornered:.0%} "
            "of our seeds end in a corner, and the mean follows the published curve within "
            f"{2 * self.judge.precision:.0%}. The figure cannot tell such "
            "slips apart.",
        )

    def _agm_slope(self) -> Cause | None:
        agm, opgd = published_slope("2a", "agm"), published_slope("2a", "linear_opgd")
        long = self.curves.get("agm_long")
        if not long or abs(agm - opgd) <= self.judge.tolerance:
            return None
        stated = published_numbers()["runs"]["figure2a/agm"]["learner"]
        # A model's start fades as t^(-2 a v), for a model step a/t and exploration of variance v.
        twice_step, last = 2 * stated["model_step"]["scale"], long.iterations[-1]
        fading = -twice_step * stated["perturbation"] ** 2, -twice_step / 12
        ends = [end for end in (last / 100, last / 10, last) if end >= 100] or [last]
        slopes = ", ".join(f"{long.slope(end / 10, end)[0]:.2f}" for end in ends)
        return Cause(
            OWN_FIGURE,
            f"Figure 2a's own slopes are {agm:.2f} for AGM and {opgd:.2f} for OPGD",
            f"The published curves differ as ours do: AGM's slope is {agm:.2f}, and linear OPGD's "
            f"{opgd:.2f}. We infer that both errors are still those of the model's start, which "
            f"with these steps fades as t^({fading[0]:.2f}) for AGM and as t^({fading[1]:.0f}) for "
            f"OPGD. Over the last decades up to {last:,} steps, our AGM's slopes are {slopes}.",
        )

    def _kernel_slope(self) -> Cause | None:
        theirs, ours = published_slope("1b", "kernel_opgd"), last_decade(self.curves["cosine"])[0]
        if abs(theirs - ours) > self.judge.tolerance:
            return None
        text = (
            f"The published curve's own slope is {theirs:.2f}, and ours is {ours:.2f}. The "
            "theorem's t^(-1/2) is an upper bound, which both meet."
        )
        tilted = self.curves.get("tilted")
        if tilted and abs((slope := last_decade(tilted)[0]) + 0.5) <= self.judge.tolerance:
            text += (
                " We infer that this game is easier than the worst case, because its response is "
                "flat at the equilibrium, where the ridge's bias then costs nothing. On a tilted "
                f"game, whose response has a slope there, the same learner gives {slope:.2f}."
            )
        return Cause(OWN_FIGURE, f"Figure 1b's own slope is {theirs:.2f}, not -0.5", text)

    def _market(self, claim: str) -> Cause | None:
        if claim.startswith("nash_"):
            return Cause(
                ITS_TEXT,
                "the mean prices of Figure 3 are not an equilibrium",
                "A company can gain by changing its own price alone. We infer that the fitted game "
                "lacks the monotonicity that the theorems need, so that seeds end far apart and "
                "their mean is no equilibrium. The audit study tests this.",
            )
        if self.implied and not readings_that_fit(self.implied):
            cause = "the stated recipe does not seem to give Figure 3's demand"
            return Cause(OUR_RUN, cause, implied_demand_finding(self.implied))
        return None


def _within(value: float, limits: Any) -> bool:
    return limits[0] <= value <= limits[1]


def _span(limits: Any) -> str:
    return f"{limits[0]:.3f} to {limits[1]:.3f}"


def readings_that_fit(implied: list[Row]) -> list[str]:
    """Those whose intervals hold all four of the demands that Figure 3's caption implies."""
    missed = {r["reading"] for r in implied if not _within(r["implied"], (r["lower"], r["upper"]))}
    return [name for name in dict.fromkeys(select(implied)["reading"]) if name not in missed]


def implied_demand_finding(implied: list[Row]) -> str:
    if fitting := readings_that_fit(implied):
        return f"These readings give the demands that the caption implies: {', '.join(fitting)}."
    gaps = {}
    for reading in select(implied)["reading"]:
        own = select(implied, reading=reading)
        gaps[reading] = np.sqrt(np.mean(np.square(np.divide(own["fitted"], own["implied"]) - 1)))
    nearest, top = min(gaps, key=gaps.__getitem__), max(implied, key=lambda row: row["implied"])
    return (
        f"None of our {len(gaps)} readings of the recipe gives the four demands that the caption "
        f"implies. The nearest, “{nearest}”, misses them by {gaps[nearest]:.0%} (root mean "
        "square). "
        f"The caption implies {top['implied']:,.0f} rides of {top['company']} at a price of "
        f"{top['price']:.2f}, where the counts have about {top['counted']:,.0f}, and "
        f"{top['most_counted']:,.0f} at their peak. We infer that the stated recipe does not give "
        "the published Figure 3, whatever the seeds."
    )
