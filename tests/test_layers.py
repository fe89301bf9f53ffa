"""Imports run one way, so the library knows nothing of the replication."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import pytest

import opgd

SOURCE = Path(opgd.__file__).parents[1]


def name_of(path):
    return ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in SOURCE.glob("opgd/**/*.py")}


def imports(module):
    """Also those inside functions and those made only for type checking."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


EDGES = [(a, b) for a in MODULES for b in imports(a) if b in MODULES and b != "opgd"]


def test_the_library_imports_nothing_from_the_replication():
    assert len(EDGES) > 300
    upward = {a for a, b in EDGES if "replication" in b and "replication" not in a}
    assert upward == {"opgd.__main__"}


@pytest.mark.parametrize("depth", [2, 3, 9], ids=["packages", "subpackages", "modules"])
def test_there_is_no_cycle(depth):
    graph = defaultdict(set)
    for edge in EDGES:
        importer, imported = (".".join(name.split(".")[:depth]) for name in edge)
        graph[importer] |= {imported} - {importer}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= graph.keys()
