"""Learners and their parts from the plain data of the settings."""

import contextlib
import difflib
import importlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from opgd.comparison.grids import with_settings
from opgd.errors import InputError, OpgdError
from opgd.learners import learner_class
from opgd.schedules import PowerLaw

KERNELS = ("Constant", "Gaussian", "Matern", "Polynomial", "Product", "Sum")
PARTS = dict.fromkeys(KERNELS, "opgd.estimators.kernels") | {
    "PeriodicSpline": "opgd.estimators.periodic_spline",
    "Fourier": "opgd.estimators.fourier",
    "Nystrom": "opgd.estimators.expansion",
}


def build(spec: Any) -> Any:
    """The object for a mapping: a `learner`, a `kind` of part, or else a `PowerLaw`.

    A `learner` is a name or a class. A dotted key, as from a grid, sets a part of its setting.

    >>> build({"learner": "RSGM", "step_size": {"scale": 5, "offset": 10}})
    RSGM(step_size=PowerLaw(scale=5, offset=10, power=1.0), batch=1)
    """
    if not isinstance(spec, Mapping):
        return spec
    options = {name: build(value) for name, value in spec.items()}
    if "learner" in options:
        named, dotted = options.pop("learner"), [name for name in options if "." in name]
        parts = {name: options.pop(name) for name in dotted}
        learner = named if isinstance(named, type) else learner_class(str(named))
        return with_settings(call_checked(learner, options), parts)
    if "kind" not in options:
        return call_checked(PowerLaw, options)
    kind = str(options.pop("kind"))
    if kind not in PARTS:
        raise InputError(f"there is no kind {kind!r}; there are {', '.join(PARTS)}")
    return call_checked(getattr(importlib.import_module(PARTS[kind]), kind), options)


def call_checked(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """`function(**options)` without the Nones, and a clear error for a misspelt or missing name."""
    parameters = inspect.signature(function).parameters
    known = {n: p for n, p in parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    for name, value in () if takes_any else options.items():
        # A None may drop a setting that only the learner it replaces had.
        if name not in known and (value is not None or "did you mean" in hint(name, known, 0.85)):
            raise InputError(f"{function.__name__} has no setting {name!r}{hint(name, known)}")
    options = {name: value for name, value in options.items() if value is not None}
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in options:
            raise InputError(f"{function.__name__} needs the setting {name!r}")
    return function(**options)


def arguments_of(spec: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a game or a measure, without those that say which it is."""
    return {key: value for key, value in spec.items() if key not in ("name", "file", "reads")}


def hint(name: Any, known: Any, cutoff: float = 0.6) -> str:
    """The end of a message about an unknown name."""
    close = difflib.get_close_matches(str(name), list(known), n=1, cutoff=cutoff)
    return f"; did you mean {close[0]!r}?" if close else f"; there are {', '.join(known) or 'none'}"


def place(run: str) -> str:
    """The key under which the run "experiment/series" is set."""
    return "experiments." + run.replace("/", ".series.")


@contextlib.contextmanager
def located(where: str) -> Iterator[None]:
    """Start the message of each of our errors with that key."""
    try:
        yield
    except OpgdError as error:
        raise type(error)(f"{where}: {error}") from error
