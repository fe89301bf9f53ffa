"""One file for each method, on the contract in `contract` or, in plain Python, in `batch`."""

import importlib
import inspect
import pkgutil
import re

from opgd.errors import InputError
from opgd.learners.contract import Learner

DEFAULT = "AdaptiveOPGD"


def default_learner() -> Learner:
    return learner_class(DEFAULT)()


def learner_class(name: str) -> type[Learner]:
    """The learner of that name, from the file named after it: `LinearOPGD` in `linear_opgd`."""
    module = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    if module in (found.name for found in pkgutil.iter_modules(__path__)):
        known = _defined_in(module)
        if name in known:
            return known[name]
    raise InputError(f"there is no learner {name!r}; there are {', '.join(all_learners())}")


def all_learners() -> dict[str, type[Learner]]:
    modules = (found.name for found in pkgutil.iter_modules(__path__))
    return {name: cls for module in modules for name, cls in _defined_in(module).items()}


def _defined_in(module: str) -> dict[str, type[Learner]]:
    loaded = importlib.import_module(f"{__name__}.{module}")
    return {
        name: value
        for name, value in vars(loaded).items()
        if isinstance(value, type)
        and issubclass(value, Learner)
        and not inspect.isabstract(value)
        and value.__module__ == loaded.__name__
    }
