"""The claims of sections 5.1 and 5.2."""

from collections.abc import Mapping

import numpy as np

from opgd.replication.outputs.verdicts import SHORTER, Judge, final, last_decade, ratio
from opgd.replication.paper.published import NAMES, published_curves, published_numbers
from opgd.run.statistics import Curve, log_slope
from opgd.tables import select

Curves = Mapping[tuple[str, str], Curve]
GAMES = {"2a": "linear", "2b": "cosine"}


def judge_curves(judge: Judge, curves: Curves, panels: dict[str, list[str]]) -> None:
    """`panels` names the runs of each panel."""

    def about(panel: str, *series: str) -> None:
        theirs = max(select(published_curves(), figure=panel)["iteration"])
        judge.obstacle = SHORTER if curves[panel, series[0]].iterations[-1] < theirs else ""
        runs = [run for run in panels[panel] if run.split("/")[1] in series]
        judge.about = {"figure": panel, "runs": " ".join(runs)}

    about("1a", "linear_opgd")
    _linear_rate(judge, curves)
    about("1b", "kernel_opgd")
    _kernel_rate(judge, curves)
    about("2a", "agm", "linear_opgd")
    _agm_rate(judge, curves)
    for panel, series in (("2a", "rsgm"), ("2b", "linear_opgd"), ("2b", "agm")):
        about(panel, series)
        _failure(judge, curves[panel, series], panel, series, GAMES[panel])
    about("2b", "kernel_opgd", "linear_opgd", "agm")
    _kernel_converges(judge, curves)
    for panel, published in published_numbers()["seeds"].items():
        for series in published:
            about(panel, series)
            match_published(judge, curves[panel, series], panel, series)


def published_errors(panel: str, series: str) -> tuple[list[int], np.ndarray]:
    points = select(published_curves(), figure=panel, series=series)
    return list(map(int, points["iteration"])), np.array(points["squared_error"])


def published_slope(panel: str, series: str) -> float:
    iterations, errors = published_errors(panel, series)
    kept = np.array(iterations) >= iterations[-1] / 10
    return float(log_slope(np.array(iterations)[kept], errors[kept]))


def _own_slope(panel: str, series: str) -> str:
    return f"The published curve's own slope is {published_slope(panel, series):.2f}."


def _linear_rate(judge: Judge, curves: Curves) -> None:
    judge.slope_near(
        "rate_linear",
        "Linear OPGD's error falls as 1/t (log-log slope over the last decade)",
        -1,
        last_decade(curves["1a", "linear_opgd"]),
        _own_slope("1a", "linear_opgd"),
    )


def _kernel_rate(judge: Judge, curves: Curves) -> None:
    kernel = last_decade(curves["1b", "kernel_opgd"])
    judge.slope_at_most(
        "rate_kernel_bound",
        "Kernel OPGD's error falls at least as fast as 1/sqrt(t) (slope)",
        -0.5,
        kernel,
        _own_slope("1b", "kernel_opgd"),
    )
    judge.slope_near(
        "rate_kernel_close",
        "Kernel OPGD's rate is close to 1/sqrt(t), not merely bounded by it (slope)",
        -0.5,
        kernel,
        _own_slope("1b", "kernel_opgd"),
    )


def _agm_rate(judge: Judge, curves: Curves) -> None:
    agm, opgd = last_decade(curves["2a", "agm"]), last_decade(curves["2a", "linear_opgd"])
    gap = published_slope("2a", "agm") - published_slope("2a", "linear_opgd")
    claim = "AGM attains linear OPGD's rate: its error falls at least as fast as 1/t (slope)"
    judge.slope_at_most("agm_rate", claim, -1, agm, _own_slope("2a", "agm"))
    judge.slope_near(
        "agm_same_slope",
        "AGM and linear OPGD fall equally fast over the last decade (difference of the slopes)",
        0,
        (agm[0] - opgd[0], agm[1] - opgd[1]),
        f"AGM {agm[0]:.2f}, OPGD {opgd[0]:.2f}. The published curves' slopes differ by {gap:.2f}.",
    )


def _failure(judge: Judge, curve: Curve, panel: str, series: str, game: str) -> None:
    floor, slope = judge.failure_error, last_decade(curve)
    judge.add(
        f"{series}_fails_{game}",
        f"{NAMES[series]} does not find the {game} game's equilibrium (last error)",
        float(published_errors(panel, series)[1][-1]),
        final(curve),
        judge.limits(final(curve))[0] > floor and judge.limits(slope)[1] >= -judge.tolerance,
        f"The error's {judge.percent} interval lies above {floor:g}, and the slope's reaches "
        f"{-judge.tolerance:g} or more.",
        f"The slope over the last decade is {round(slope[0], 2) + 0.0:.2f}.",
    )


def _kernel_converges(judge: Judge, curves: Curves) -> None:
    kernel = curves["2b", "kernel_opgd"]
    shares = [ratio(final(kernel), final(curves["2b", rival])) for rival in ("linear_opgd", "agm")]
    slope = last_decade(kernel)
    judge.add(
        "kernel_converges",
        "Kernel OPGD converges on the cosine game, where the linear methods stall (last error)",
        float(published_errors("2b", "kernel_opgd")[1][-1]),
        final(kernel),
        all(judge.limits(share)[1] < 1 for share in shares)
        and judge.limits(slope)[1] < -judge.tolerance,
        f"The {judge.percent} intervals of its error over each linear method's lie below 1, and "
        f"that of its slope below {-judge.tolerance:g}.",
        f"Its error is {shares[0][0]:.2f} of linear OPGD's and {shares[1][0]:.2f} of AGM's; "
        f"the slope is {slope[0]:.2f}.",
    )


def match_published(judge: Judge, curve: Curve, panel: str, series: str) -> None:
    iterations, errors = published_errors(panel, series)
    claim = f"Figure {panel}: the curve of {NAMES[series]} (error at t = {iterations[-1]:,})"
    seeds = published_numbers()["seeds"][panel][series]
    judge.same_curve(f"curve_{panel}_{series}", claim, curve, iterations, errors, seeds)
