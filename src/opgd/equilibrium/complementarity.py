"""Equilibria on simplices, where the hard part is which strategies are played at all.

Around a point, each agent's gradient is affine in the joint action, and exactly so in a matrix
game of two agents. An equilibrium of that affine game solves a small mixed-integer program
(Sandholm, Gilpin and Conitzer, 2005), which SciPy hands to HiGHS.
"""

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.model import Model
from opgd.game.sets import Simplex

MOST_STRATEGIES = 60  # of all the agents together
MOST_NODES = 20_000


def applies(model: Model) -> bool:
    game = model.game
    return all(isinstance(each, Simplex) for each in game.actions) and game.size <= MOST_STRATEGIES


def affine_equilibrium(model: Model, x: Array) -> Array | None:
    from scipy.optimize import Bounds, LinearConstraint, milp

    size, agents, totals = model.game.size, model.game.agents, model.game.high
    slopes = model.jacobian(x) * totals
    level = model.field(x) - slopes @ (x / totals)
    if not np.isfinite(slopes.sum() + level.sum()):
        return None
    owner = np.repeat(np.eye(agents), np.diff(model.game.edges), axis=0)
    # In shares of each total, and with each agent's gradient between −1 and 1.
    bound = np.abs(level) + sum(np.abs(slopes[:, own]).max(axis=1) for own in model.game.slices)
    bound = model.by_coordinate(np.array([bound[own].max() or 1.0 for own in model.game.slices]))
    slopes, level = slopes / bound[:, None], level / bound
    # The unknowns: the shares, whether each strategy is played, and each agent's least gradient.
    eye, none, no_agents = np.eye(size), np.zeros((size, size)), np.zeros((size, agents))
    constraints = [
        LinearConstraint(np.hstack([owner.T, 0 * owner.T, np.zeros((agents, agents))]), 1, 1),
        LinearConstraint(np.hstack([eye, -eye, no_agents]), ub=0),
        LinearConstraint(np.hstack([slopes, none, -owner]), lb=-level),
        LinearConstraint(np.hstack([slopes, 2 * eye, -owner]), ub=2 - level),
    ]
    solution = milp(
        np.zeros(2 * size + agents),
        constraints=constraints,
        integrality=np.repeat([0, 1, 0], [size, size, agents]),
        bounds=Bounds(np.repeat([0, -1], [2 * size, agents]), 1),
        options={"node_limit": MOST_NODES},
    )
    return None if solution.x is None else model.region.project(solution.x[:size] * totals)
