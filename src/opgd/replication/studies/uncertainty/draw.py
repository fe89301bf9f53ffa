"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import COMPANIES
from opgd.replication.outputs.labels import company_labels, thousands
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.studies.market_plots import name_rows, strip
from opgd.replication.studies.uncertainty import METHODS, QUANTITIES
from opgd.run.statistics import interval


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, axes = new_figure(1, 2, height=3.6, sharey=True)
    outcomes, companies = found["outcomes"], company_labels(found["companies"], 24)
    lines = [(method, i) for method in METHODS for i in range(2)]
    for ax, letter, quantity in zip(axes, "ab", QUANTITIES, strict=True):
        for row, (method, i) in enumerate(lines):
            values = outcomes[method][quantity][:, i]
            strip(ax, row, values[1:], color=COMPANIES[i], label="One resample")
            ax.plot(interval(values[1:]), [row, row], "k-", lw=1.4, label="95% interval")
            ax.plot(values[0], row, "kD", markerfacecolor="white", label="The data itself")
        for boundary in range(2, len(lines), 2):
            ax.axhline(boundary - 0.5, color="0.8", linewidth=0.6, linestyle="-")
        name_rows(ax, [f"{METHODS[method]},\n{companies[i]}" for method, i in lines])
        ax.set(title=f"({letter}) {quantity.title()}s", xlabel=quantity.title())
        ax.locator_params(axis="x", nbins=5)
        thousands(ax.xaxis)
    handles, labels = axes[0].get_legend_handles_labels()
    drawing.legend(handles[:3], labels[:3], loc="outside upper center", ncols=3)
    return save(drawing, figure, found["data"])
