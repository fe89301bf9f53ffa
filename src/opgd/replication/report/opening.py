"""The report's first sentences: whether the paper's main results stand, what does not, and why."""

from collections import Counter
from typing import Any

from opgd.replication.outputs.verdicts import DIFFERS, NOT_TESTABLE, REPRODUCED
from opgd.replication.paper import explanations
from opgd.replication.paper.published import in_words
from opgd.tables import Row

#: What the paper concludes from Figures 1 and 2, and the claims that test each conclusion.
MAIN_RESULTS = {
    "linear OPGD converges at the rate 1/t": ["rate_linear"],
    "kernel OPGD converges at least as fast as 1/sqrt(t)": ["rate_kernel_bound"],
    "OPGD succeeds where the baselines fail": [
        "rsgm_fails_linear",
        "agm_fails_cosine",
        "kernel_converges",
    ],
}
KINDS = {
    explanations.OWN_FIGURE: "the paper's text differs from its own figure",
    explanations.OUR_RUN: "our run differs from the paper's figure",
    explanations.ITS_TEXT: "our run differs from the paper's text",
    explanations.CHANGED: "the settings are not the paper's",
}
Sentence = tuple[str, str]  # its text, and the part of the page that has the details


def opening(
    tables: dict[str, list[Row]], rides: str, changed: dict[str, list[str]], studies: dict[str, Any]
) -> list[Sentence]:
    claims = tables["claims"]
    sentences = [(_main_results(claims), "verdicts")]
    if changed:
        text = "These runs do not have the paper's settings, so their verdicts judge your changes"
        sentences.insert(0, (f"{text} and not the paper: {in_words(changed)}.", "verdicts"))
    if differing := [row for row in claims if row["verdict"] == DIFFERS]:
        sentences.append((_differences(differing, len(claims)), "differences"))
    sentences.append((_market(tables, rides), "figure3"))
    if rides == "file" and "shopping" in studies:
        conclusion = studies["shopping"]["conclusion"]
        sentences.append(
            (f"For your rides, use the price-shopping market. {conclusion}", "shopping")
        )
    return sentences


def _main_results(claims: list[Row]) -> str:
    verdicts = {row["id"]: row["verdict"] for row in claims}
    results: dict[str, list[str]] = {REPRODUCED: [], DIFFERS: [], NOT_TESTABLE: []}
    for result, ids in MAIN_RESULTS.items():
        own = {verdicts[name] for name in ids}
        results[next(v for v in (DIFFERS, NOT_TESTABLE, REPRODUCED) if v in own)].append(result)
    if len(results[REPRODUCED]) == len(MAIN_RESULTS):
        return f"The paper's main results stand: {_listed(results[REPRODUCED])}."
    starts = {
        DIFFERS: "This run does not bear out that",
        NOT_TESTABLE: "It cannot test whether"
        if results[DIFFERS]
        else "This run cannot test whether",
        REPRODUCED: "It confirms that",
    }
    return " ".join(f"{start} {_listed(results[v])}." for v, start in starts.items() if results[v])


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])}, and {items[-1]}"


def _differences(differing: list[Row], total: int) -> str:
    verb = "differs" if len(differing) == 1 else "differ"
    sentences = [f"Of its {total} claims, {len(differing)} {verb}."]
    for kind, count in Counter(row["difference"] for row in differing).items():
        rows = [row for row in differing if row["difference"] == kind]
        causes = "; ".join(dict.fromkeys(row["cause"] for row in rows))
        why = "" if kind == explanations.CHANGED else f": {causes}"
        sentences.append(f"In {count}, {KINDS[kind]}{why}.")
    return " ".join([*sentences, "Without the paper's code, each cause is an inference."])


def _market(tables: dict[str, list[Row]], rides: str) -> str:
    claims = [row for row in tables["claims"] if row["figure"] == "3"]
    tally = Counter(row["verdict"] for row in claims)
    text = f"Of the {len(claims)} claims about Figure 3, the rideshare market, "
    if tally[NOT_TESTABLE] < len(claims):
        text += f"{tally[REPRODUCED]} reproduce on the full data."
    else:
        need = "the paper's route and companies" if rides == "kaggle" else "the full ride data"
        text += f"none can be tested without {need}."
    implied = tables["implied_demand"]
    if implied and not explanations.readings_that_fit(implied):
        data = "the full data" if rides == "kaggle" else "a tenth of the data"
        text += f" On {data}, no reading of the paper's recipe gives the demands that the "
        text += "figure's caption implies."
    return text
