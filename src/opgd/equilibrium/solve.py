"""Nash equilibria and stable points, each certified by a global best-response search."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from opgd.arrays import Array, require_count
from opgd.equilibrium.candidates import NEAR, Attempt, attempts
from opgd.equilibrium.certificate import Verdict, examine
from opgd.equilibrium.expectation import DRAWS
from opgd.equilibrium.model import Model, modelled
from opgd.errors import NoEquilibriumError
from opgd.game import Game

STARTS = 16
SAME = 1e-7  # a distance, as a share of the points' sizes
CLEAR_EXCESS = 1e5  # a gain this far over the limit rules out the points right beside it too
ADVICE = {
    "": "There may be none, or more starts= may find one.",
    "rounding": "Rounding hides the gains, because a loss is huge beside its variation: "
    "remove its constant part.",
    "sampling": "Sampling error hides the gains: raise draws=, or give the data as table=.",
}


class Search:
    """Runs the attempts, and remembers enough to say why none succeeded."""

    def __init__(self, model: Model, starts: int) -> None:
        require_count(starts, "starts")
        self.model, self.starts = model, starts
        self.found: list[Array] = []
        #: Certified, but for that many agents nothing matters there.
        self.flat: list[tuple[int, Array]] = []
        self.tried: Counter[str] = Counter()
        self.rejected: list[tuple[float, Array]] = []
        self.blurred_by = ""

    def equilibria(self) -> Iterator[Array]:
        """Those on a plateau come last: where no one sells anything, every point is one."""
        yield from self.among(attempts(self.model, self.starts), keep_flat=True)
        for _, x in sorted(self.flat, key=lambda each: each[0]):
            if self._is_new(x):
                yield x

    def among(
        self, tries: Iterable[Attempt], first_only: bool = False, keep_flat: bool = False
    ) -> Iterator[Array]:
        """The new equilibria that the attempts lead to; if `first_only`, until one leads to any."""
        for name, candidates in tries:
            self.tried[name] += 1
            for x in candidates:
                known = [*self.found, *(point for _, point in self.flat if keep_flat)]
                if all(self.model.region.apart(x, point) >= SAME for point in known):
                    if (verdict := self._examine(x)).excess or verdict.blurred_by:
                        continue
                    if verdict.flat and keep_flat:
                        self.flat.append((verdict.flat, x))
                    elif self._is_new(x):
                        yield x
                if first_only:
                    return
                break

    def first(self) -> Array:
        for x in self.equilibria():
            return x
        raise self.failure()

    def failure(self) -> NoEquilibriumError:
        model = self.model
        what = "performatively stable point" if model.frozen else "pure Nash equilibrium"
        tried = "; ".join(f"{name} ({count} tried)" for name, count in self.tried.items())
        _, x = min(self.rejected, key=lambda each: each[0])
        gains = model.losses_at(x) - [model.respond(i, x)[0] for i in model.agents]
        return NoEquilibriumError(
            f"found no {what} by {tried}. The smallest best-response gain was {gains} at x = {x}. "
            + ADVICE[self.blurred_by]
        )

    def _examine(self, x: Array) -> Verdict:
        model = self.model
        clear_failures = (point for excess, point in self.rejected if excess > CLEAR_EXCESS)
        if any(model.region.apart(x, point) < SAME for point in clear_failures):
            return Verdict(np.inf)
        verdict = examine(model, x)
        if not verdict.excess and model.look_at(x):  # its rule of averaging did not hold here
            verdict = examine(model, x)
        if not (verdict.excess or verdict.flat):
            model.region.require_within_horizon(x, "an agent's expected loss")
        if verdict.excess or verdict.blurred_by:
            self.rejected.append((verdict.excess, x))
            self.blurred_by = verdict.blurred_by or self.blurred_by
        return verdict

    def _is_new(self, x: Array) -> bool:
        """Where losses are very flat, one equilibrium is found at slightly different points."""
        near = NEAR * (10 if any(loss.inexact for loss in self.model.losses) else 1)
        lengths = self.model.around(x).region if self.found else self.model.region
        for known in self.found:
            if (
                lengths.distance(x, known) < near
                and not examine(self.model, (x + known) / 2).excess
            ):
                return False
        self.found.append(x)
        return True


def nash(
    game: Game, *, starts: int = STARTS, draws: int = DRAWS, progress: bool | None = None
) -> Array:
    """A certified Nash equilibrium: the first that the search finds.

    xᵢ = argmin Lᵢ(y, x₋ᵢ) over y, for every agent i; equation (2.2).

    Args:
        game: A game with a `response`.
        starts: How many starting points to try before giving up.
        draws: As in `expected_loss`.
        progress: Whether to show a bar on a long search; by default, on a terminal.

    Raises:
        NoEquilibriumError: If some agent gains by deviating from every point found.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> opgd.nash(game).round(6)
    array([2., 2.])
    """
    with modelled(game, draws, progress=progress) as model:
        return Search(model, starts).first()


def nash_equilibria(
    game: Game, starts: int = STARTS, *, draws: int = DRAWS, progress: bool | None = None
) -> Array:
    """All the distinct certified Nash equilibria found: one in each row, sorted, possibly none.

    Args:
        game: A game with a `response`.
        starts: How many starting points to try.
        draws: As in `expected_loss`.
        progress: Whether to show a bar on a long search; by default, on a terminal.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(-1, 1)] * 2, response=lambda i, x: x[1 - i], loss=loss)
    >>> opgd.nash_equilibria(game).round(6) + 0
    array([[-1., -1.],
           [ 0.,  0.],
           [ 1.,  1.]])
    """
    with modelled(game, draws, progress=progress) as model:
        found = sorted(Search(model, starts).equilibria(), key=tuple)
    return np.reshape(found, (len(found), game.size))


def stable_point(
    game: Game, *, starts: int = STARTS, draws: int = DRAWS, progress: bool | None = None
) -> Array:
    """A certified performatively stable point: an equilibrium for the data that it brings about.

    xᵢ = argmin E ℓᵢ((y, x₋ᵢ), zᵢ) over y, with zᵢ ~ Dᵢ(x) held fixed, for every agent i.

    Args:
        game: A game with a `response`.
        starts: How many starting points to try before giving up.
        draws: As in `expected_loss`.
        progress: Whether to show a bar on a long search; by default, on a terminal.

    Raises:
        NoEquilibriumError: If some agent gains by deviating from every point found.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[0] + x[0] ** 2
    >>> game = opgd.Game([opgd.Box(0, 5)], response=lambda i, x: 6 - x[0], loss=loss)
    >>> opgd.stable_point(game).round(6), opgd.nash(game).round(6)
    (array([2.]), array([1.5]))
    """
    with modelled(game, draws, progress=progress, frozen=True) as model:
        return Search(model, starts).first()
