"""The fitted demand, with the counts behind it and every seed's end point."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs.style import PINK, SERIES, SKY, literal, new_figure, save
from opgd.replication.outputs.tables import read_csv, select
from opgd.replication.paper.published import NAMES
from opgd.replication.rideshare.market import read_market

MARKERS = {"linear_opgd": "o", "kernel_opgd": "^"}


def demand(fitted: Path, ends: Path, figure: Paths) -> dict[str, Any]:
    market, seeds = read_market(fitted), read_csv(ends, text=["company"])
    fit, names = market.demand, [literal(name) for name in market.companies]
    x = np.linspace(0, 1, 201)
    prices, surfaces = fit.price(x), fit.surface(x, x)
    drawing, axes = new_figure(2, 2, height=5.2, height_ratios=[1, 2.4], sharex=True)
    for i, (above, below) in enumerate(axes.reshape(2, 2).T):
        width = 0.8 * (fit.prices[1] - fit.prices[0])
        above.bar(fit.prices, market.counts[i], width=width, color=[PINK, SKY][i])
        above.set(
            title=f"({'ab'[i]}) {names[i]}: rides counted",
            ylabel="Rides, scaled" if market.data == "sample" else "Rides",
        )
        # Each company's own price runs along the horizontal axis, under its counts.
        surface, limit = surfaces[i].T if i == 0 else surfaces[i], np.abs(surfaces[i]).max()
        image = below.imshow(
            surface, origin="lower", extent=[prices[0], prices[-1]] * 2, aspect="auto",
            cmap="PuOr_r", vmin=-limit, vmax=limit, interpolation="bilinear",
        )  # fmt: skip
        below.contour(prices, prices, surface, [0], colors="0.35", linewidths=0.5, linestyles="-")
        bar = drawing.colorbar(image, ax=below, location="bottom", label="Fitted demand", aspect=35)
        bar.ax.locator_params(nbins=5)
        for learner, marker in MARKERS.items():
            own, rival = (
                select(seeds, algorithm=learner, company=market.companies[j])["price"]
                for j in (i, 1 - i)
            )
            label = f"End of a seed, {NAMES[learner]}" if i == 0 else None
            style = {"color": SERIES[learner]["color"], "edgecolor": "white", "linewidth": 0.6}
            below.scatter(
                own, rival, 30, marker=marker, label=label, clip_on=False, zorder=3, **style
            )
        below.set(
            title=f"({'cd'[i]}) {names[i]}: fitted demand",
            xlabel=f"{names[i]}'s price",
            ylabel=f"{names[1 - i]}'s price",
        )
        below.grid(False)
    drawing.legend(loc="outside upper center", ncols=2)
    return save(drawing, figure, market.data)
