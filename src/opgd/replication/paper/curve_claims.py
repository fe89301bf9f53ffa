"""The claims of sections 5.1 and 5.2."""

from collections.abc import Mapping

import numpy as np

from opgd.replication.outputs.tables import select
from opgd.replication.outputs.verdicts import SHORTER, Judge, final, last_decade, ratio
from opgd.replication.paper.published import NAMES, published_curves, published_numbers
from opgd.run.statistics import Curve, log_slope

Curves = Mapping[tuple[str, str], Curve]


def judge_curves(judge: Judge, curves: Curves) -> None:
    def about(panel: str) -> None:
        ours = curves[panel, "kernel_opgd" if panel == "1b" else "linear_opgd"].iterations[-1]
        theirs = max(select(published_curves(), figure=panel)["iteration"])
        judge.obstacle = SHORTER if ours < theirs else ""

    for panel, judge_rates in {"1a": _linear_rate, "1b": _kernel_rate, "2a": _agm_rate}.items():
        about(panel)
        judge_rates(judge, curves)
    _failure(judge, curves["2a", "rsgm"], "2a", "rsgm", "linear")
    about("2b")
    for series in ("linear_opgd", "agm"):
        _failure(judge, curves["2b", series], "2b", series, "cosine")
    _kernel_converges(judge, curves)
    for panel, published in published_numbers()["seeds"].items():
        about(panel)
        for series in published:
            match_published(judge, curves[panel, series], panel, series)


def published_errors(panel: str, series: str) -> tuple[list[int], np.ndarray]:
    points = select(published_curves(), figure=panel, series=series)
    return list(map(int, points["iteration"])), np.array(points["squared_error"])


def _published_slope(panel: str, series: str) -> float:
    iterations, errors = published_errors(panel, series)
    kept = np.array(iterations) >= iterations[-1] / 10
    return float(log_slope(np.array(iterations)[kept], errors[kept]))


def _own_slope(panel: str, series: str) -> str:
    return f"The published curve's own slope is {_published_slope(panel, series):.2f}."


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
    gap = _published_slope("2a", "agm") - _published_slope("2a", "linear_opgd")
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
