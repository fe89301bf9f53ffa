"""Figure 4: what the proof of Theorem 4.19 rests on."""

from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs.colours import WARNING
from opgd.replication.outputs.style import new_figure, save

#: Each result's place, what it gives, and the results that its proof uses.
RESULTS = {
    "Theorem 4.19": ((1.0, 5), "rate of kernel OPGD", ["Lemma C.1", "Lemma 4.18"]),
    "Lemma C.1": ((0.0, 4), "one step's error", []),
    "Lemma 4.18": ((2.0, 4), "estimation error", ["Lemma E.2"]),
    "Lemma E.2": ((2.0, 3), "split in three terms", ["Lemma E.4", "Lemma E.6", "Lemma E.11"]),
    "Lemma E.4": ((0.0, 2), "ridge bias at step t", ["Lemma E.5"]),
    "Lemma E.6": ((2.0, 2), "population iteration", ["Lemma E.7", "Lemma E.8", "Lemma E.9"]),
    "Lemma E.11": ((4.0, 2), "sampling error", ["Lemma E.12"]),
    "Lemma E.5": ((0.0, 1), "bias of any ridge", []),
    "Lemma E.7": ((1.0, 1), "initial error", []),
    "Lemma E.8": ((2.0, 1), "sample error", []),
    "Lemma E.9": ((3.0, 1), "drift error", []),
    "Lemma E.12": ((4.0, 1), "noise processes", ["Lemma F.2"]),
    "Lemma F.2": ((4.0, 0), "finite decomposition", []),
}
CORRECTED = "Lemma E.12"


def figure4(figure: Paths) -> dict[str, Any]:
    for_phones = [path for path in figure if str(path).endswith(".webp")]
    save(_outline(), for_phones)
    return save(_diagram(), [path for path in figure if path not in for_phones])


def _outline() -> Any:
    """The same tree, narrow: under each result stand those that its proof uses."""

    def lines(name: str, depth: int) -> list[tuple[str, int]]:
        below = [line for used in RESULTS[name][2] for line in lines(used, depth + 1)]
        return [(name, depth), *below]

    drawing, (ax,) = new_figure(height=3.0)
    outline = lines(next(iter(RESULTS)), 0)
    rows = {name: row for row, (name, _) in enumerate(outline)}
    for row, (name, depth) in enumerate(outline):
        colour = WARNING if name == CORRECTED else "black"
        ax.text(depth, row, f"{name}: {RESULTS[name][1]}", va="center", color=colour)
        for used in RESULTS[name][2]:
            corner = {"arrowstyle": "-|>", "connectionstyle": "angle,angleA=0,angleB=90"}
            arrow = corner | {"color": "0.3", "linewidth": 0.8, "shrinkB": 0}
            ax.annotate("", (depth + 0.3, row + 0.3), (depth + 1, rows[used]), arrowprops=arrow)
    ax.set(xlim=(0, 14), ylim=(len(outline) - 0.5, -0.5))
    ax.set_axis_off()
    return drawing


def _diagram() -> Any:
    drawing, (ax,) = new_figure(height=4.0)
    for name, ((x, y), meaning, uses) in RESULTS.items():
        edge = WARNING if name == CORRECTED else "0.35"
        box = {
            "boxstyle": "round,pad=0.45",
            "facecolor": "#F2F7FB",
            "edgecolor": edge,
            "linewidth": 0.9,
        }
        ax.text(x, y, f"{name}\n{meaning}", ha="center", va="center", bbox=box, linespacing=1.3)
        for used in uses:
            start = RESULTS[used][0]
            arrow = {
                "arrowstyle": "-|>",
                "color": "0.3",
                "linewidth": 0.8,
                "shrinkA": 0,
                "shrinkB": 0,
            }
            end = (x + 0.12 * (start[0] - x), y - 0.29)
            ax.annotate("", end, (start[0], start[1] + 0.27), arrowprops=arrow)
    ax.text(
        3.92,
        0.5,
        "the paper's figure labels\nLemma E.12 as E.9",
        ha="right",
        va="center",
        color=WARNING,
        fontsize=7,
    )
    ax.set(xlim=(-0.55, 4.55), ylim=(-0.4, 5.4))
    ax.set_axis_off()
    return drawing
