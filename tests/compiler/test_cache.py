"""Compiled code is never stale, and a broken cache costs only time."""

import functools
import os
import shutil
import subprocess
import sys
import types
from dataclasses import dataclass

import numpy as np
import pytest

import opgd
from opgd.compiler import cache, load, parts


@dataclass
class Holder:
    value: float


def evaluate(function):
    return load.compiled(function, (0,))((0,))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPGD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(load, "_loaded", {})
    return tmp_path / "cache"


EDITS = {
    "body": ("def f(a): return 1.0", "def f(a): return 2.0"),
    "global": ("c = 1.0\ndef f(a): return c", "c = 2.0"),
    "helper": ("def g(): return 1.0\ndef f(a): return g()", "def g(): return 2.0"),
    "closure": ("f = (lambda c: lambda a: c)(1.0)", "f.__closure__[0].cell_contents = 2.0"),
    "array": ("c = np.ones(2000)\ndef f(a): return c[1000]", "c[1000] = 2"),
    "list": ("c = [1.0]\ndef f(a): return c[0]", "c[0] = 2.0"),
    "dict": ("c = {'k': 1.0}\ndef f(a): return c['k']", "c['k'] = 2.0"),
    "dataclass": ("c = Holder(1.0)\ndef f(a): return c.value", "c.value = 2.0"),
    "module": ("m = types.ModuleType('m')\nm.c = 1.0\ndef f(a): return m.c", "m.c = 2.0"),
    "default": ("def g(c=1.0): return c\ndef f(a): return g()", "g.__defaults__ = (2.0,)"),
    "partial": ("g = partial(lambda c: c, c=1.0)\ndef f(a): return g()", "g.keywords['c'] = 2.0"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_takes_effect_in_the_same_process(name):
    scope = {"np": np, "types": types, "Holder": Holder, "partial": functools.partial}
    for source, expected in zip(EDITS[name], (1, 2), strict=True):
        exec(source, scope)
        assert evaluate(scope["f"]) == expected


def test_a_game_follows_its_constants_and_parameters():
    shift = np.array([1.0])

    def final(level):
        game = opgd.Game(
            [opgd.Box(0, 9)],
            response=lambda i, x, p: p.level + shift[0],
            loss=lambda i, x, z, p: (x[0] - z) ** 2,
            parameters={"level": level},
        )
        return opgd.simulate(game, opgd.RSGM(), 1000).final.item()

    assert final(1.0) == pytest.approx(2)
    loaded = len(load._loaded)
    assert final(3.0) == pytest.approx(4)
    assert len(load._loaded) == loaded
    shift[0] = 2
    assert final(3.0) == pytest.approx(5)


SCRIPT = """
import sys
import model
from opgd.compiler import load

for factor in map(int, sys.argv[1:]):
    value = load.compiled(lambda a: factor * model.rate(), (0,))((0,))
    print(value, "loaded" if load._owners[-1].stats.cache_hits else "compiled")
"""


def test_across_processes(own_cache, tmp_path):
    def run(rate, *factors):
        (tmp_path / "model.py").write_text(f"def rate(): return {rate}")
        os.utime(tmp_path / "model.py", (0, 0))
        command = [sys.executable, "-B", "-c", SCRIPT, *factors]
        return subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()

    assert run(1, "1") == ["1 compiled"]
    assert run(2, "1") == ["2 compiled"]
    assert run(1, "3", "1") == ["3 compiled", "1 loaded"]


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi", "checksums"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:40] + data[40:][::-1]],
    ids=["truncated", "scrambled"],
)
def test_a_damaged_entry_is_compiled_again(own_cache, pattern, damage):
    def hits():
        load._loaded.clear()
        assert evaluate(lambda a: 7) == 7
        return len(load._owners[-1].stats.cache_hits)

    assert (hits(), hits()) == (0, 1)
    (file,) = own_cache.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert (hits(), hits()) == (0, 1)


def test_a_cache_that_cannot_be_written(own_cache):
    own_cache.write_text("a file where the folder should be, which stops even root")
    assert evaluate(lambda a: 7) == 7


def test_the_oldest_entries_are_dropped(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_ENTRIES", 2)
    for value in range(4):
        assert evaluate(lambda a, value=value: value) == value
    assert len(list((own_cache / "compiled").iterdir())) == 2


def test_code_from_no_importable_module_loads_from_the_cache(tmp_path):
    script = (
        "import numpy as np\n"
        "from opgd.compiler.load import compiled\n"
        "names = {'np': np, '__name__': '<a notebook>'}\n"
        "exec('def total(arguments): return np.arange(arguments[0]).sum()', names)\n"
        "assert compiled(names['total'], (0,))((4,)) == 6\n"
    )
    environment = os.environ | {"OPGD_CACHE": str(tmp_path)}
    for _ in ("compiles", "loads"):
        assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


@pytest.fixture
def lowered(own_cache, monkeypatch):
    """The names of the functions that Numba has had to compile."""
    names, lower = [], parts.PartLowering.run_pass

    def run_pass(self, state):
        names.append(state.func_id.func.__name__)
        return lower(self, state)

    monkeypatch.setattr(parts.PartLowering, "run_pass", run_pass)
    return names


CALLER = "def f(a): return 2 * g(x=3)"
CALLEES = {
    "body": ("def g(x, y=1.0): return x - y", ["g"]),
    "type": ("def g(x, y=1.0): return x", ["g", "f"]),
    "default": ("def g(x, y=2.0): return x + y", ["g", "f"]),
    "order": ("def g(y=1.0, x=1.0): return x / y", ["g", "f"]),
}


@pytest.mark.parametrize("name", CALLEES)
def test_a_caller_is_compiled_again_only_if_its_callee_looks_different(lowered, name):
    scope = {}
    exec(f"def g(x, y=1.0): return x + y\n{CALLER}", scope)
    assert evaluate(scope["f"]) == 8
    lowered.clear()
    edit, expected = CALLEES[name]
    exec(edit, scope)
    assert evaluate(scope["f"]) == scope["f"](0)
    assert lowered == expected


def test_equal_callers_keep_their_own_callees(own_cache):
    def doubled(inner):
        return lambda: 2 * inner()

    first, second = doubled(lambda: 1.0), doubled(doubled(lambda: 10.0))
    assert evaluate(lambda a: first() + second()) == 42
    assert evaluate(lambda a: second() - first()) == 38  # from the kept parts


@pytest.mark.parametrize(
    "caller",
    [
        "def apply(h): return h()\ndef f(a): return apply(g)",
        "def apply(h): return h()\ndef f(a): return apply(lambda: g())",
        "def apply(h=g): return h()\ndef f(a): return apply()",
    ],
)
def test_an_edit_reaches_a_function_that_is_passed_on(own_cache, caller):
    for value in (1.0, 2.0):
        scope = {}
        exec(f"def g(): return {value}\n{caller}", scope)
        assert evaluate(scope["f"]) == value


def test_a_damaged_part_is_compiled_again(own_cache, lowered):
    def helper():
        return 7

    assert evaluate(lambda a: helper()) == 7
    for file in (own_cache / "parts").iterdir():
        file.write_bytes(file.read_bytes()[:-50])
    assert evaluate(lambda a: helper() + 1) == 8
    assert lowered.count("helper") == 2


def test_a_part_may_print(own_cache, capsys):
    def helper(value):
        print("at", value)

    evaluate(lambda a: helper(1.0))
    evaluate(lambda a: helper(2.0))
    assert capsys.readouterr().out == "at 1.0\nat 2.0\n"


def test_a_run_has_the_same_bits_from_fresh_and_from_kept_parts(own_cache, lowered):
    def final():
        learner = opgd.KernelOPGD(features=opgd.Nystrom(8))
        return opgd.simulate(opgd.games.sine(), learner, 300).final.tobytes()

    fresh = final()
    lowered.clear()
    load._loaded.clear()
    shutil.rmtree(own_cache / "compiled")
    assert final() == fresh
    assert not lowered


def test_a_scripts_own_exception_is_caught_in_every_process(own_cache):
    script = (
        "from opgd.compiler.load import compiled\n"
        "class Stop(Exception): pass\n"
        "def stop(a): raise Stop\n"
        "try: compiled(stop, (0,))((0,))\n"
        "except Stop: print('caught')\n"
    )
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "caught\n"
