"""The errors that opgd raises on purpose. Each message names its cause."""

from collections.abc import Sequence


class OpgdError(Exception):
    """The base class of every error that opgd raises on purpose.

    >>> import opgd
    >>> try:
    ...     opgd.Box(1, 0)
    ... except opgd.OpgdError as error:
    ...     print(str(error)[:28])
    the Box from 1 to 0 is empty
    """


class InputError(OpgdError, ValueError):
    """A game, setting, observation or file that cannot be used.

    >>> import opgd
    >>> try:
    ...     opgd.PowerLaw(-1)
    ... except opgd.InputError as error:
    ...     print(str(error)[:37])
    a schedule's scale must be at least 0
    """


class LearnerError(InputError):
    """A learner raised an error, returned a wrong shape or left its action sets.

    >>> import opgd
    >>> class Lost(opgd.BatchLearner):
    ...     def ask(self, run):
    ...         return [[7.0, 7.0]]
    ...
    ...     def tell(self, run, actions, data): ...
    >>> try:
    ...     opgd.simulate(opgd.games.linear(), Lost(), samples=10)
    ... except opgd.LearnerError as error:
    ...     print(str(error)[:56])
    Lost.ask returned [7. 7.] in round 1, which lies outside
    """


class DivergenceError(OpgdError, ArithmeticError):
    """A run produced NaN or infinity.

    >>> import opgd
    >>> try:
    ...     opgd.simulate(opgd.games.linear(), opgd.LinearOPGD(model_step=1e9), 1000)
    ... except opgd.DivergenceError as error:
    ...     print(str(error)[:19])
    LinearOPGD diverged
    """


class ConvergenceWarning(RuntimeWarning):
    """A run stayed finite, but its result is not to be trusted. `Result.warnings` keeps the text.

    >>> import opgd, warnings
    >>> with warnings.catch_warnings(action="ignore", category=opgd.ConvergenceWarning):
    ...     result = opgd.simulate(opgd.games.linear(), opgd.RSGM(step_size=1e-6), 10_000)
    >>> result.warnings[0][:16]
    'RSGM is creeping'
    """


class RepeatabilityWarning(RuntimeWarning):
    """A game draws from something that its seed does not set, so a rerun gives other results."""


class NoEquilibriumError(OpgdError, RuntimeError):
    """A solver found no point that passes its certificate.

    >>> import opgd
    >>> chase = opgd.Game(  # agent 0 seeks agent 1, who flees
    ...     [opgd.Box(0, 1)] * 2,
    ...     response=lambda i, x: (x[0] - x[1]) ** 2,
    ...     loss=lambda i, x, z: z if i == 0 else -z,
    ... )
    >>> try:
    ...     opgd.nash(chase, starts=2)
    ... except opgd.NoEquilibriumError:
    ...     print("none is certified")
    none is certified
    """


class MissingFontWarning(UserWarning):
    """No installed font has the letters of a label, so a figure shows another."""


def abridged(items: Sequence[str], most: int, separator: str) -> str:
    """For a message, the first of them and the number of the rest.

    >>> abridged(["a", "b", "c", "d"], 2, ", ")
    'a, b, and 2 more'
    """
    return separator.join([*items[:most], *[f"and {len(items) - most} more"] * (len(items) > most)])
