"""Whether any agent can gain at a point, judged by how its loss behaves near that point."""

from dataclasses import dataclass

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.differences import EPSILON, typical_size
from opgd.equilibrium.model import Model

TOLERANCE = 1e-8  # the largest certified gain, as a share of the agent's loss scale
ROUNDING = 4  # units of a loss's last digit that a gain cannot be told from
ERRORS = 3  # standard errors that an estimated gain cannot be told from
COARSEST = 1e-3  # the share of the loss scale beyond which rounding voids a certificate
NOISIEST = 0.1  # and the share of a typical change beyond which sampling error does
SMALLEST_RADIUS = 1e-4  # as a share of the action's own size
LAST_DIGITS = 1e-8  # likewise
PAIRS = 6


@dataclass(frozen=True)
class Verdict:
    """`excess` is the first gain that is too large, over what is allowed, or 0 if there is none."""

    excess: float = 0.0
    blurred_by: str = ""  #: "rounding" or "sampling", if gains could hide in it
    flat: int = 0  #: the number of agents to whom their own action makes no difference nearby


def examine(model: Model, x: Array) -> Verdict:
    losses = model.losses_at(x)
    if not np.isfinite(losses).all():
        return Verdict(np.inf)
    local, blurred_by, flat = model.around(x), "", 0
    for i in model.agents:
        if not model.regions[i].width.any():
            continue
        least, action = model.respond(i, x)
        rounding = _rounding(local, i, x, losses[i])
        allowed = TOLERANCE * loss_scale(local, i, x, rounding) + rounding
        if losses[i] - least > allowed:
            allowed += ERRORS * model.error(i, x, action) + _sensitivity(local, i, x, action)
        if losses[i] - least > allowed:
            return Verdict((losses[i] - least) / (allowed or 1e-300))
        nearby = local.region.neighbours(x, local.region.sizes(x) / 10, 2 * PAIRS)
        flat += not model.rough.changes(i, nearby).any()
        if local.scales[i] and rounding > COARSEST * _variation(local, i, x, losses[i]):
            blurred_by = "rounding"
        elif _is_noisy(local, i, x):
            blurred_by = "sampling"
    return Verdict(0.0, blurred_by, flat)


def loss_scale(local: Model, i: int, x: Array, rounding: float) -> float:
    """The least slope of agent i's loss at any distance from x, times its action's size.

    So neither generous bounds nor a steep wall nearby make a real gain look small.
    """
    region, scale = local.region, local.scales[i]
    if local.losses[i].inexact or local.game.precision > EPSILON:
        return scale
    smallest, share = SMALLEST_RADIUS * region.sizes(x), 1.0
    while (share * region.unit > smallest).any():
        share /= 10
        pairs = region.neighbours(x, share * region.unit / 2, 2 * PAIRS)
        if (change := typical_size(local.rough.changes(i, pairs))) > 100 * rounding:
            scale = min(scale, change / share) if scale else change / share
        elif change or scale:
            break
    return scale


def _variation(local: Model, i: int, x: Array, loss: float) -> float:
    """How much the loss changes near x. Around a narrow well, only changes from x itself show."""
    own, loss_of = local.game.slices[i], local.deviation(i, x)
    if local.scales[i] > abs(loss) * 1e-6:
        return local.scales[i]
    actions = local.region.neighbours(x, local.region.unit / 2, PAIRS)[:, own]
    return max(local.scales[i], typical_size([loss_of(action) - loss for action in actions]))


def _rounding(local: Model, i: int, x: Array, loss: float) -> float:
    """Terms that cancel round more than the loss's value shows, so it is also measured."""
    precision, spreads = local.game.precision, []
    if local.losses[i].inexact:
        return ROUNDING * precision * abs(loss)
    region, loss_of, own = local.regions[i], local.rough.deviation(i, x), x[local.game.slices[i]]
    direction = region.neighbours(own, region.sizes(own), 1)[0] - own
    for side in (1, -1):  # one side may be a wall, or lie beyond a bound
        steps = side * precision * np.array([3, 7, 12, 18, 25])
        spreads.append(np.ptp([loss_of(region.project(own + step * direction)) for step in steps]))
    return ROUNDING * precision * abs(loss) + 2 * np.nan_to_num(spreads, nan=0, posinf=0).min()


def _sensitivity(local: Model, i: int, x: Array, action: Array) -> float:
    """How far the gain from that action moves with the last digits of the others' actions.

    In a mixed equilibrium an agent is indifferent, so any error in those digits is a gain.
    """
    own, region, spreads = local.game.slices[i], local.region, []
    for point in region.neighbours(x, region.unit / 2, 3):
        gains = []
        for share in (LAST_DIGITS, 2 * LAST_DIGITS):  # both on one side of any jump at x
            loss_of = local.rough.deviation(i, x + share * (point - x))
            gains.append(loss_of(x[own]) - loss_of(action))
        spreads.append(abs(gains[1] - gains[0]))
    return float(np.nan_to_num(np.median(spreads), nan=0, posinf=0))


def _is_noisy(local: Model, i: int, x: Array) -> bool:
    if not local.losses[i].inexact:
        return False
    own = local.game.slices[i]
    actions = local.region.neighbours(x, local.region.unit / 2, 3)[:, own]
    loss_of = local.deviation(i, x)
    changes = [abs(loss_of(action) - loss_of(x[own])) for action in actions]
    return sum(local.error(i, x, action) for action in actions) > NOISIEST * sum(changes)
