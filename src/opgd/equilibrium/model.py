"""The deterministic game of expected losses, on which every solver works."""

import copy
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np

from opgd.arrays import Array, require_count
from opgd.equilibrium import differences
from opgd.equilibrium.batched import Batched
from opgd.equilibrium.differences import Objective
from opgd.equilibrium.expectation import JUMPS, Data, expectation
from opgd.equilibrium.region import Region
from opgd.equilibrium.search import Found, minimise
from opgd.errors import InputError
from opgd.game import Game
from opgd.progress import Progress

PROBES = 6
SCALE_PAIRS = 12
MOST_RIVALS = 3  # whose actions a search looks closely at, since matching them often matters


@contextmanager
def modelled(
    game: Game, draws: int, x: Any = None, progress: bool | None = None, frozen: bool = False
) -> Iterator["Model"]:
    """A `Model`, with a progress bar while it works."""
    with ExitStack() as solving, np.errstate(all="ignore"):
        bar = solving.enter_context(Progress(progress, " evaluations"))
        yield Model(game, draws, x, bar, frozen, solving)


class Model:
    """A game's expected losses, best responses and derivatives.

    Args:
        game: A game with a loss and a response.
        draws: How many draws of `sample` stand in for its distribution.
        x: A joint action of special interest. The losses' shape is tested there too.
        frozen: Whether agents take the data as given, ignoring that their action moves it.
        solving: It is left when the work with this model ends.
    """

    def __init__(
        self, game: Game, draws: int, x: Any, bar: Progress, frozen: bool, solving: ExitStack
    ) -> None:
        if not isinstance(game, Game):
            raise InputError(f"game must be a Game, not {game!r}")
        if game.response is None or game.loss is None:
            raise InputError(
                "this needs the game's loss and mean response: give Game(loss=..., response=...)"
            )
        require_count(draws, "draws", least=2)
        self.game, self.frozen, self.draws, self.bar = game, frozen, draws, bar
        self.agents, self.batched = range(game.agents), Batched(game, solving)
        self.evaluations = [0]  # in a list, which copies of the model share
        self.region = Region(game, self.agents)
        self.regions = [Region(game, [i]) for i in self.agents]
        given = game.start if x is None else game.feasible(x)
        #: x if given, and otherwise the point from which a search sets out.
        self.point = self.region.center if given is None else np.clip(given, game.low, game.high)
        self.probes = np.vstack([self.region.uniform(PROBES), self.region.shrunk(1)[1::3]])
        self.look_at(self.point, confirm=x is not None)

    def look_at(self, x: Array, confirm: bool = True) -> bool:
        """Test the losses' shape at x too. True if that changes how they are averaged."""
        earlier = [
            (each.inexact, np.size(each.data(x)[0]))
            for each in getattr(self, "losses", ())
            if not self.game.table
        ]
        self.probes = np.vstack([x, self.probes])
        usable = np.array([p for p in self.probes if self._is_defined(p)] or [x])
        self.losses = [expectation(self.batched, i, usable, self.draws) for i in self.agents]
        if confirm and not self.game.table:
            self.game.check_mean(x, draws=512)
        for region, loss in zip(self.regions, self.losses, strict=True):
            region.precision = JUMPS[loss.inexact] if loss.inexact else self.game.precision
        for name in ("rough", "scales"):
            vars(self).pop(name, None)
        self.region.precision = max(region.precision for region in self.regions)
        now = [(each.inexact, np.size(each.data(x)[0])) for each in self.losses if earlier]
        return now != earlier

    def _is_defined(self, x: Array) -> bool:
        if self.game.table:
            return True
        with suppress(ArithmeticError, ValueError):
            means = [self.game.mean(i, x) for i in self.agents]
            return all(
                math.isfinite(z.sum() + self.game.loss_at(i, x, z)) for i, z in enumerate(means)
            )
        return False

    @cached_property
    def rough(self) -> "Model":
        """The same with fewer points in each average, if that is much cheaper."""
        if all(loss.rough is loss for loss in self.losses):
            return self
        model = copy.copy(self)
        model.losses, model.rough = [loss.rough for loss in self.losses], model
        return model

    def around(self, x: Array) -> "Model":
        """The same, with the lengths and the loss scales that hold near x."""
        model, rough = copy.copy(self), self.rough
        for name in ("rough", "scales"):
            vars(model).pop(name, None)
        model.regions = [
            differences.framed(rough.deviation(i, x), self.regions[i], x[own])
            for i, own in enumerate(self.game.slices)
        ]
        model.region = copy.copy(self.region)
        model.region.unit = np.concatenate([region.unit for region in model.regions])
        pairs = model.region.neighbours(x, model.region.unit / 2, 2 * SCALE_PAIRS)
        model.scales = np.array(
            [differences.typical_size(rough.changes(i, pairs)) for i in self.agents]
        )
        return model

    def loss(self, i: int, x: Array, data: Data | None = None) -> float:
        """Lᵢ(x). It counts as infinite where it overflows, or is undefined on the boundary."""
        self.evaluations[0] += 1
        self.bar.show(self.evaluations[0])
        try:
            value = self.losses[i](x, data)
            if value > -math.inf:
                return value
            problem = f"is {value}"
        except (ArithmeticError, ValueError) as error:
            problem = f"raises {error!r}"
        if np.isnan(x).any():  # a step of a search that has lost its way
            return math.inf
        if problem != "is -inf" and (self.region.is_on_edge(x) or self._overflows(i, x, data)):
            return math.inf
        raise InputError(
            f"agent {i}'s expected loss {problem} at x = {x}. It must be finite inside the "
            "action sets"
        )

    def _overflows(self, i: int, x: Array, data: Data | None) -> bool:
        try:
            with np.errstate(over="raise", under="raise"):
                self.losses[i].rough(
                    x, data and (data[0][:8], None if data[1] is None else data[1][:8])
                )
        except (OverflowError, FloatingPointError):
            return True
        except (ArithmeticError, ValueError):
            pass
        return False

    def losses_at(self, x: Array) -> Array:
        return np.array([self.loss(i, x) for i in self.agents])

    def moved(self, i: int, x: Array, action: Array) -> Array:
        joint = x.copy()
        joint[self.game.slices[i]] = action
        return joint

    def deviation(self, i: int, x: Array) -> Objective:
        """Agent i's expected loss as a function of its own action, while the others play x."""
        data = self.losses[i].data(x) if self.frozen else None
        return lambda action: self.loss(i, self.moved(i, x, action), data)

    def respond(self, i: int, x: Array) -> Found:
        """Agent i's least loss against x, and the action that gives it."""
        own, is_costly = self.game.slices[i], self.losses[i].rough is not self.losses[i]
        rivals = np.unique(np.delete(x, own))[:MOST_RIVALS]
        rough = self.rough.deviation(i, x) if is_costly else None
        return minimise(self.deviation(i, x), self.regions[i], [x[own]], rough, rivals)

    def error(self, i: int, x: Array, action: Array) -> float:
        """The standard error of what agent i gains by changing to that action."""
        return self.losses[i].error(x, self.moved(i, x, action), self.frozen)

    def changes(self, i: int, points: Array) -> Array:
        """For each pair of the points, the change in agent i's loss if it alone moves between."""
        own, changes = self.game.slices[i], []
        for x, other in zip(points[::2], points[1::2], strict=True):
            loss_of = self.deviation(i, x)
            changes.append(loss_of(other[own]) - loss_of(x[own]))
        return np.array(changes)

    @cached_property
    def scales(self) -> Array:
        """How much each agent typically changes its loss by changing its own action."""
        pairs = self.region.uniform(4 * SCALE_PAIRS)
        return np.array(
            [differences.typical_size(self.rough.changes(i, pairs)) for i in self.agents]
        )

    def by_coordinate(self, values: Array) -> Array:
        """Each agent's value, repeated for each of its coordinates."""
        return np.repeat(values, np.diff(self.game.edges))

    def field(self, x: Array) -> Array:
        """H(x): each agent's gradient in its own action."""
        parts = zip(self.agents, self.regions, self.game.slices, self.scales, strict=True)
        return np.concatenate(
            [
                differences.gradient(self.deviation(i, x), region, x[own], scale)
                for i, region, own, scale in parts
            ]
        )

    def jacobian(self, x: Array) -> Array:
        """∂H/∂x."""
        parts = zip(self.regions, self.game.slices, self.losses_at(x), self.scales, strict=True)
        steps = np.concatenate(
            [differences.steps(each, x[own], loss, scale, 2) for each, own, loss, scale in parts]
        )
        return differences.derivative(self.field, self.region, x, steps).T
