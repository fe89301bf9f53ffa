"""The errors that opgd raises on purpose. Each message names its cause."""


class OpgdError(Exception):
    """Base class of the errors below."""


class InputError(OpgdError, ValueError):
    """A game, setting, observation or file that cannot be used."""


class LearnerError(InputError):
    """A learner raised an error, returned a wrong shape or left its action sets."""


class DivergenceError(OpgdError, ArithmeticError):
    """A run produced NaN or infinity."""


class ConvergenceWarning(RuntimeWarning):
    """A run stayed finite, but its result is not to be trusted."""


class RepeatabilityWarning(RuntimeWarning):
    """A game draws from something that its seed does not set, so a rerun gives other results."""


class NoEquilibriumError(OpgdError, RuntimeError):
    """A solver found no point that passes its certificate."""


class MissingFontWarning(UserWarning):
    """No installed font has the letters of a label, so a figure shows another."""
