"""The Python blocks of each page run, in order, and the API reference is whole."""

import builtins
import doctest
import inspect
import re
import symtable
import sys
import types

import pytest
from pages import PAGES, ROOT, blocks

import opgd

PUBLIC = {name: getattr(opgd, name) for name in opgd.__all__ if name != "games"}
PUBLIC |= {f"games.{name}": getattr(opgd.games, name) for name in opgd.games.__all__}


@pytest.mark.filterwarnings("error::opgd.ConvergenceWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        padding = "\n" * block.string.count("\n", 0, block.start(1))  # for a traceback's lines
        exec(compile(padding + block[1], page, "exec"), vars(module))


def test_the_reference_has_every_public_name_with_its_arguments_and_an_example():
    listed = (ROOT / "docs/api.rst").read_text("utf-8").split()
    for name, value in PUBLIC.items():
        assert name in listed and ">>>" in value.__doc__, name
        explained = " ".join(re.findall(r"^ *([\w, ]+): ", value.__doc__, re.M))
        is_error = isinstance(value, type) and issubclass(value, Exception)
        arguments = [] if is_error else inspect.signature(value).parameters
        assert {each for each in arguments if each[0] != "_"} <= {*re.findall(r"\w+", explained)}


@pytest.mark.parametrize("name", PUBLIC)
def test_an_example_imports_all_that_it_uses(name):
    """pytest runs the examples inside their modules, which would hide a missing import."""
    examples = doctest.DocTestParser().get_examples(PUBLIC[name].__doc__)
    scope = symtable.symtable("".join(each.source for each in examples), name, "exec")
    known = {each.get_name() for each in scope.get_symbols() if each.is_local()}
    assert set(used_globals(scope)) <= known | set(dir(builtins))


def used_globals(scope):
    yield from (s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced())
    for child in scope.get_children():
        yield from used_globals(child)
