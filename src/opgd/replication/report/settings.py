"""A figure's settings as a reader wants them, from the records of the jobs that made it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from markupsafe import Markup, escape

from opgd.replication.provenance.records import Record
from opgd.replication.report.typeset import typeset
from opgd.replication.settings.user_files import users_learner

#: These only pass on what the runs already say.
REPEATED = {"panels", "learners", "labels", "games", "companies", "share", "figure3"}


def shown_steps(chain: list[Record]) -> list[Record]:
    """Without the runs that a shared table holds for other figures.

    A figure that draws only some runs names them in its setting `learners`.
    """
    drawn = set(_keys(chain[0]["settings"].get("learners") or {}))
    unseen = {run for run in map(_run_of, chain) if run and drawn and run not in drawn}
    return [step for step in chain if _run_of(step) not in unseen]


def _keys(value: Any) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, Mapping) else ():
        yield from (key, *_keys(inner))


def _run_of(step: Record) -> str:
    kind, *parts = step["job"].split("/")
    return "/".join(parts[:2]) if kind in ("simulate", "summarise") else ""


def runs(steps: list[Record]) -> dict[str, dict[str, Any]]:
    """By run, its game, learner, length and seeds."""
    found: dict[str, dict[str, Any]] = {}
    for step in steps:
        given = step["settings"] | ({"learner": step["tuned"]} if "tuned" in step else {})
        found |= given.get("figure3", {})  # a study that repeats the figure's procedure
        if "run" in given:
            seeds = max(given["seeds"][1] + 1, found.get(given["run"], {}).get("seeds", 0))
            found[given["run"]] = given | {"seeds": seeds}
    return {
        run: {"game": written(given["game"]), "learner": written(given["learner"])}
        | {"length": _length(given), "seeds": f"{given['seeds']:,}"}
        for run, given in found.items()
    }


def _length(run: Mapping[str, Any]) -> str:
    return f"{run['steps']:,} steps" if run["steps"] else f"{run['samples']:,} samples"


def others(steps: list[Record]) -> dict[str, Markup]:
    """The settings outside the runs, by key."""
    found: dict[str, Markup] = {}
    for given in (step["settings"] for step in steps):
        keys = ["seed"] if "run" in given else [key for key in given if key not in REPEATED]
        found |= {key: written(given[key]) for key in keys if given[key] is not None}
    return dict(sorted(found.items()))


def written(value: Any, is_inner: bool = False) -> Markup:
    """A setting in words, with a schedule as its formula.

    >>> print(written({"learner": "AGM", "step_size": {"scale": 1 / 7, "power": 0.75}}))
    AGM, <code>step_size</code> (1/7)/<i>t</i><sup>3/4</sup>
    """
    if isinstance(value, Mapping):
        if users := users_learner(value):
            value = {**value, "learner": f"{users.get('name')} in {users.get('file')}"}
        if "scale" in value and value.keys() <= {"scale", "offset", "power"}:
            return _schedule(**value)
        names = [key for key in ("learner", "kind", "name") if isinstance(value.get(key), str)]
        parts = [escape(value[key]) for key in names] + [
            Markup("<code>{}</code> {}").format(key, written(inner, True))
            for key, inner in value.items()
            if key not in names and inner is not None
        ]
        return Markup("({})" if is_inner and len(parts) > 1 else "{}").format(
            Markup(", ").join(parts)
        )
    if isinstance(value, list):
        return Markup("[{}]").format(Markup(", ").join(written(each, True) for each in value))
    if isinstance(value, bool):
        return Markup(str(value).lower())
    return typeset(_exact(value)) if isinstance(value, int | float) else escape(value)


def _exact(value: float) -> str:
    """As it was probably typed: 1/7 and 0.32."""
    fraction = Fraction(value).limit_denominator(100_000) if abs(value) < 1e15 else Fraction(0)
    is_short = float(f"{value:.8g}") == value
    if not is_short and fraction.denominator > 1 and float(fraction) == value:
        return str(fraction)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.8g}"


def _schedule(scale: Any, offset: Any = 0, power: Any = 1) -> Markup:
    if not all(isinstance(part, int | float) for part in (scale, offset, power)):
        return written([scale, offset, power])
    top, exponent = _exact(scale), Fraction(power).limit_denominator(12)
    if power == 0:
        return typeset(top)
    base = f"(t\xa0+\xa0{_exact(offset)})" if offset else "t"
    raised = "" if power == 1 else f"^({exponent if float(exponent) == power else _exact(power)})"
    return typeset(f"({top})/{base}{raised}" if "/" in top else f"{top}/{base}{raised}")
