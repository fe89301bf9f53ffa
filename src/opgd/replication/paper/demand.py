"""The fitted demand, with the counts behind it and every seed's end point."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs.colours import COMPANIES, SERIES
from opgd.replication.outputs.labels import company_labels
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.paper.published import NAMES
from opgd.replication.rideshare.market import Market, read_market
from opgd.tables import Row, read_csv, select, write_csv

MARKERS = {"linear_opgd": "o", "kernel_opgd": "^"}
TABLE_PRICES = 41  # of the rival, at most


def demand(fitted: Path, ends: Path, table: Path, figure: Paths) -> dict[str, Any]:
    market, seeds = read_market(fitted), read_csv(ends, text=["company"])
    write_csv(table, _rows(market))
    fit = market.demand
    x = np.linspace(0, 1, 201)
    prices, surfaces = fit.price(x), fit.surface(x, x)
    drawing, axes = new_figure(2, 2, height=5.2, height_ratios=[1, 2.4], sharex=True)
    names = company_labels(market.companies, 28)
    for i, (above, below) in enumerate(axes.reshape(2, 2).T):
        width = 0.8 * (fit.prices[1] - fit.prices[0])
        above.bar(fit.prices, market.counts[i], width=width, color=COMPANIES[i])
        above.tick_params(labelbottom=True)
        above.set(
            title=f"({'ab'[i]}) {names[i]}: rides counted",
            xlabel="Price",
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


def _rows(market: Market) -> list[Row]:
    prices = market.demand.prices
    x = np.linspace(0, 1, len(prices))
    surfaces, stride = market.demand.surface(x, x), -(-len(prices) // TABLE_PRICES)
    return [
        {"company": company, "price": prices[own], "rival_price": prices[rival]}
        | {"rides": market.counts[i, own], "data": market.data}
        | {"fitted": surfaces[i][(rival, own) if i else (own, rival)]}
        for i, company in enumerate(market.companies)
        for own in range(len(prices))
        for rival in range(0, len(prices), stride)
    ]
