"""The settings of a user's learner, read from its source without running it."""

import ast
import dataclasses
from pathlib import Path

from opgd.learners import all_learners

CONTRACTS = ("Learner", "BatchLearner")


def declared_settings(path: Path, name: str) -> set[str] | None:
    """The fields of the class `name`. None if only running the file would tell."""
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return None
    classes = {each.name: each for each in statements if isinstance(each, ast.ClassDef)}
    imported: dict[str, str] = {}
    for each in statements:
        if isinstance(each, ast.Import | ast.ImportFrom):
            prefix = f"{each.module}." if isinstance(each, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: prefix + alias.name for alias in each.names}

    def fields(dotted: str, within: tuple[str, ...]) -> set[str] | None:
        if dotted not in classes or dotted in within:
            first, dot, rest = dotted.partition(".")
            return _of_ours(imported.get(first, "") + dot + rest)
        found = {
            ast.unparse(line.target)
            for line in classes[dotted].body
            if isinstance(line, ast.AnnAssign) and "ClassVar" not in ast.unparse(line.annotation)
        }
        for base in classes[dotted].bases:
            if (inherited := fields(ast.unparse(base), (*within, dotted))) is None:
                return None
            found |= inherited
        return found

    return fields(name, ())


def _of_ours(dotted: str) -> set[str] | None:
    name = dotted.rpartition(".")[2] if dotted.startswith("opgd.") else ""
    if name in CONTRACTS:
        return set()
    known = all_learners().get(name)
    return None if known is None else {field.name for field in dataclasses.fields(known)}
