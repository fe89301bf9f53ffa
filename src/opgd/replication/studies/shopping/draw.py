"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import COMPANIES, looks
from opgd.replication.outputs.labels import company_labels, literal, thousands
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.studies.curve_plots import draw_curve
from opgd.replication.studies.gains import Check
from opgd.replication.studies.market_plots import draw_gains


def draw(
    findings: Path,
    labels: dict[str, str],
    learners: dict[str, str],
    equilibrium_gain: float,
    figure: Paths,
) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, (demand, distance, gains) = new_figure(1, 3, height=3.0)
    prices = found["market"]["prices"]
    for i, company in enumerate(company_labels(found["companies"])):
        style = {"color": COMPANIES[i], "linestyle": ("-", "--")[i]}
        demand.scatter(prices, found["targets"][i], 6, style["color"], marker="os"[i], lw=0)
        demand.plot(prices, found["at_equal_prices"][i], label=company, **style)
    demand.set(
        title="(a) Fitted demand",
        xlabel="Price $p$ of both companies",
        ylabel="Rides priced $p$ or more" + ", scaled" * (found["data"] == "sample"),
    )
    demand.set_ylim(bottom=0)
    demand.legend(loc="upper right")
    thousands(demand.yaxis)

    styles = looks({name: learners[f"shopping/{name}"] for name in found["distances"]})
    names = [literal(labels[f"shopping/{name}"], name) for name in found["distances"]]
    for (name, curve), label in zip(found["distances"].items(), names, strict=True):
        draw_curve(distance, curve, label=label, **styles[name])
    distance.set(title="(b) Convergence", xlabel="Iteration $t$")
    distance.set_ylabel("Distance from Nash prices")
    drawing.legend(*distance.get_legend_handles_labels(), loc="outside upper center", ncols=4)

    shares = {name: Check(**ends).worst_share for name, ends in found["ends"].items()}
    stacked = [label.replace(" ", "\n") for label in names]
    draw_gains(gains, shares, stacked, equilibrium_gain, styles)
    gains.set_title("(c) The end of each seed")
    return save(drawing, figure, found["data"])
