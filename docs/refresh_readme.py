"""Put the current figure, verdicts and DAG into the README."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from opgd.replication.outputs.verdicts import DIFFERS, VERDICTS
from opgd.replication.workflow.launch import snakemake_command
from opgd.tables import read_csv, shown


def verdicts() -> str:
    claims = read_csv("results/tables/claims.csv")
    counts = {verdict: sum(row["verdict"] == verdict for row in claims) for verdict in VERDICTS}
    kind = json.loads(Path("results/rides/source.json").read_text())["kind"]
    why = "" if kind == "kaggle" else " (Figure 3, for want of the full ride data)"
    lines = [
        f"Of the paper's {len(claims)} empirical claims, **{counts['reproduced']} reproduce**, "
        f"**{counts[DIFFERS]} differ** and {counts['not testable']} are not testable{why}.",
        "",
        "| What differs | Paper | Ours | The cause, as we infer it |",
        "|---|---|---|---|",
    ]
    lines += [
        f"| {row['claim']} | {shown(row['published'])} | {shown(row['measured'])} "
        f"| {row['cause']} |"
        for row in claims
        if row["verdict"] == DIFFERS
    ]
    return "\n".join(lines)


def dag() -> str:
    with tempfile.TemporaryDirectory() as empty:  # where no study is built, so none is drawn
        command = snakemake_command(Path(empty), ["--rulegraph", "mermaid-js"])
        graph = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", graph)}
    # Every step feeds the report, so only the last of each chain is drawn to it.
    feeds_another = {a for a, b in edges if b != "write_report"}
    drawn = [
        f"  {a} --> {b}"
        for a, b in sorted(edges)
        if b != "paper" and not (b == "write_report" and a in feeds_another)
    ]
    return "\n".join(["```mermaid", "flowchart TD", *drawn, "```"])


if __name__ == "__main__":
    shutil.copy("results/figures/figure1.png", "docs/figure1.png")
    readme = Path("README.md")
    text = readme.read_text(encoding="utf-8")
    for name, content in {"verdicts": verdicts(), "dag": dag()}.items():
        before, _, after = text.split(f"<!-- {name} -->")
        text = f"{before}<!-- {name} -->\n{content}\n<!-- {name} -->{after}"
    readme.write_text(text, encoding="utf-8")
