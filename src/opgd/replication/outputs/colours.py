"""Each learner's colour, which it keeps in every figure."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

# Okabe and Ito's colours and Tol's, which stay distinct under the common kinds of colour blindness.
LEARNERS: dict[str, tuple[str, Any]] = {
    "LinearOPGD": ("#0072B2", "-"),
    "KernelOPGD": ("#009E73", (0, (8, 1.2, 1.5, 1.2))),
    "AffineOPGD": ("#332288", "-"),
    "BanditOPGD": ("#882255", "-"),
    "AGM": ("#E69F00", "--"),
    "RSGM": ("#D55E00", ":"),
    "SGM": ("#000000", "-."),
    "DerivativeFree": ("#999933", "-."),
    "DFO": ("#AA4499", "-"),
    "AdaptiveOPGD": ("#117733", "-"),
    "RRM": ("#CC6677", ":"),
    "TwoStage": ("#708090", "--"),
    "PerfGD": ("#8C510A", "-."),
}
#: For users' learners, which are to stand out, and for any other without a colour above.
SPARE = "#E4002B", "#7B2FF7", "#00B8B8", "#F032E6"
OTHER_LEARNER = "#666666", "-"
COMPANIES = "#CC79A7", "#56B4E9"
#: For what is not a learner, such as the readings of a fit.
NEUTRALS = "#1A1A1A", "#8C6D46", "#7F9BB3", "#B8A24A"
WARNING = "#A63D00"
#: Further series of one learner: how far each is blended with white (or black), and its dashes.
VARIANTS = [
    (0.4, (0, (4, 1.5))),
    (-0.45, (0, (1, 1))),
    (0.2, (0, (6, 1.2, 1, 1.2, 1, 1.2))),
    (-0.25, (0, (2, 2))),
    (0.55, "-"),
]


def looks(learners: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """The colour and dashes of each series in one panel, given the name of its learner's class."""
    found, seen, own = {}, Counter[str](), _spare_colours(set(learners.values()) - {"", *LEARNERS})
    for series, learner in learners.items():
        colour, dashes = (
            (own[learner], "-") if learner in own else LEARNERS.get(learner, OTHER_LEARNER)
        )
        if seen[colour]:
            share, dashes = VARIANTS[(seen[colour] - 1) % len(VARIANTS)]
        found[series] = {"color": _blend(colour, share) if seen[colour] else colour}
        found[series]["linestyle"] = dashes
        seen[colour] += 1
    return found


def _spare_colours(names: set[str]) -> dict[str, str]:
    """A name picks its colour, and takes the next one only if another in the figure has it."""
    found: dict[str, str] = {}
    for name in sorted(names):
        first = zlib.crc32(name.encode()) % len(SPARE)
        choices = [*SPARE[first:], *SPARE[:first]]
        choices += [_blend(colour, share) for share in (-0.5, 0.5) for colour in choices]
        found[name] = next((each for each in choices if each not in found.values()), choices[0])
    return found


def _blend(colour: str, share: float) -> str:
    towards = 255 if share > 0 or colour == "#000000" else 0
    parts = (round(part + abs(share) * (towards - part)) for part in bytes.fromhex(colour[1:]))
    return f"#{bytes(parts).hex()}"


#: The learner of each series that the paper names.
PAPERS_SERIES = {
    "linear_opgd": "LinearOPGD",
    "kernel_opgd": "KernelOPGD",
    "agm": "AGM",
    "rsgm": "RSGM",
}
SERIES = looks(PAPERS_SERIES)
