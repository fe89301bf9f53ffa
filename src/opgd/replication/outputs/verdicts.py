"""A claim's row, and the rules that several claims share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.run.statistics import Curve, interval
from opgd.tables import Row

REPRODUCED, DIFFERS, NOT_TESTABLE = VERDICTS = ("reproduced", "differs", "not testable")
SHORTER = "The run is shorter than the published one."
Estimate = tuple[float, Array]  # a value and its bootstrap resamples


class Judge:
    """Collects claims. A measured value is judged by its bootstrap interval over the seeds."""

    def __init__(self, claims: Mapping[str, float], seed: int, data: str = "simulated") -> None:
        """`claims` is that section of the settings, and `data` what the claims rest on."""
        self.level, self.tolerance = claims["level"], claims["slope_tolerance"]
        self.precision, self.failure_error = claims["reading_error"], claims["failure_error"]
        self.allowed_gain, self.seed = claims["equilibrium_gain"], seed
        self.data = data
        self.obstacle = ""  #: while set, why the claims being added cannot be tested
        self.about: Row = {}  #: further columns of the claims being added
        self.rows: list[Row] = []
        self.percent = f"{100 * self.level:g}%"

    def limits(self, estimate: Estimate) -> tuple[float, float]:
        lower, upper = interval(estimate[1], self.level)
        return float(lower), float(upper)

    def add(
        self,
        name: str,
        claim: str,
        published: Any,
        measured: float | Estimate | None,
        holds: Any,
        rule: str,
        evidence: str = "",
    ) -> None:
        """`holds` is None where the claim cannot be tested; `evidence` then says why."""
        value, limits = measured, (None, None)
        if isinstance(measured, tuple):
            value, limits = measured[0], self.limits(measured)  # type: ignore[assignment]
        if self.obstacle:
            holds, evidence = None, self.obstacle
        verdict = NOT_TESTABLE if holds is None else REPRODUCED if holds else DIFFERS
        self.rows.append(
            {
                "id": name,
                "claim": claim,
                "published": float(published) if isinstance(published, int | float) else published,
                "measured": None if value is None else float(value),  # type: ignore[arg-type]
                "verdict": verdict,
                "lower": limits[0],
                "upper": limits[1],
                "rule": rule,
                "evidence": evidence,
                "data": self.data,
                **self.about,
            }
        )

    def below(
        self, name: str, claim: str, limit: float, measured: Estimate, evidence: str = ""
    ) -> None:
        holds = self.limits(measured)[1] < limit
        rule = f"The {self.percent} interval lies below the stated value."
        self.add(name, claim, limit, measured, holds, rule, evidence)

    def slope_near(
        self, name: str, claim: str, expected: float, slope: Estimate, evidence: str = ""
    ) -> None:
        lower, upper = self.limits(slope)
        holds = lower - self.tolerance <= expected <= upper + self.tolerance
        rule = f"The {self.percent} interval comes within {self.tolerance:g} of the stated value."
        self.add(name, claim, expected, slope, holds, rule, evidence)

    def slope_at_most(
        self, name: str, claim: str, bound: float, slope: Estimate, evidence: str = ""
    ) -> None:
        holds = self.limits(slope)[1] <= bound + self.tolerance
        rule = (
            f"The {self.percent} interval ends at most {self.tolerance:g} above the stated value."
        )
        self.add(name, claim, bound, slope, holds, rule, evidence)

    def same_curve(
        self,
        name: str,
        claim: str,
        curve: Curve,
        iterations: list[int],
        published: Array,
        seeds: int,
    ) -> None:
        """Whether a published mean over `seeds` could be a draw of ours, at all its points."""
        rule = (
            f"Every published point lies in a simultaneous {self.percent} band for the log ratio. "
            f"The band allows for our sampling error, that of the paper's {seeds} seeds, and "
            f"{100 * self.precision:g}% for the precision of its numbers."
        )
        if iterations[-1] > curve.iterations[-1]:
            self.add(name, claim, published[-1], None, None, rule, SHORTER)
            return
        means, resamples = zip(*map(curve.at, iterations), strict=True)
        logs = np.log(np.maximum(np.vstack([means, np.transpose(resamples)]), np.finfo(float).tiny))
        noise = with_published_error(logs[1:] - logs[0], curve.seeds, seeds)
        noise += np.random.default_rng(self.seed).normal(0, self.precision, noise.shape)
        spread = noise.std(axis=0)
        allowed = np.quantile(np.abs(noise / spread).max(axis=1), self.level)
        distance = np.abs(logs[0] - np.log(published)) / spread
        worst = int(distance.argmax())
        evidence = (
            f"Farthest at {iterations[worst]:,}: it is {means[worst] / published[worst]:.2f} "
            f"times the published value, {distance[worst]:.1f} standard errors away, where the "
            f"band allows {allowed:.1f}."
        )
        holds = distance.max() <= allowed
        self.add(name, claim, published[-1], curve.at(iterations[-1]), holds, rule, evidence)


def final(curve: Curve) -> Estimate:
    return curve.at(curve.iterations[-1])


def last_decade(curve: Curve) -> Estimate:
    """The log-log slope over the last tenfold of iterations."""
    return curve.slope(curve.iterations[-1] / 10, curve.iterations[-1])


def ratio(first: Estimate, second: Estimate) -> Estimate:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.divide(first[0], second[0])), np.nan_to_num(first[1] / second[1], nan=1.0)


def gain_share(gain: Any, revenue: Any) -> Array:
    """A gain from deviating over the size of the revenue, which a fit can make 0 or negative."""
    return gain / np.maximum(np.abs(revenue), 1e-12)


def with_published_error(deviations: Array, seeds: int, published_seeds: int) -> Array:
    """Resampled deviations of our mean, plus independent ones of a mean over the paper's seeds."""
    return deviations + np.sqrt(seeds / published_seeds) * np.roll(deviations, 1, axis=0)
