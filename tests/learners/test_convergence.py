import numpy as np
import pytest

import opgd
from opgd import Ball, Box, Gaussian, Nystrom, PowerLaw, Simplex

LAYOUTS = {
    2: [Ball([0, 0], 1), Box(-1, 1, size=3)],
    3: [Simplex(3), Box(-1, 1), Ball([1, 0, 0], 1)],
    5: [Box(0, 1), Simplex(2), Ball([0, 1], 1), Box(-1, 1, size=2), Simplex(4, total=2)],
}


def response(i, x, p):
    total = p.intercepts[i]
    for k in range(len(x)):
        total += p.slopes[i, k] * x[k]
    return total


def loss(i, x, z, p):
    total = 0.0
    for k in range(p.edges[i], p.edges[i + 1]):
        total += x[k] * (x[k] + p.pull[k] - p.weights[k] * z)
    return total


def on_boundary(region, rng):
    """A boundary point and an outward normal there."""
    far = (region.low + region.high) / 2
    far[rng.integers(region.size)] -= 0.6 * np.ptp([region.low, region.high])
    nearest = region.project(far)
    return nearest, (far - nearest) / np.linalg.norm(far - nearest)


def random_game(actions, seed):
    """The field is Mx + c, with c chosen so that a drawn point meets the optimality conditions."""
    rng, sizes = np.random.default_rng(seed), [each.size for each in actions]
    owner = np.repeat(range(len(actions)), sizes)
    slopes = rng.uniform(-1, 1, (len(actions), len(owner))) / np.sqrt(len(owner))
    weights, intercepts = rng.uniform(-0.6, 0.6, len(owner)), rng.normal(size=len(actions))
    matrix = 2 * np.eye(len(owner)) - weights[:, None] * slopes[owner]
    matrix -= (owner[:, None] == owner) * slopes[owner].T * weights
    assert np.linalg.eigvalsh(matrix + matrix.T)[0] > 1
    parts = [on_boundary(each, rng) for each in actions]
    free = seed % len(actions)
    centre = actions[free].project((actions[free].low + actions[free].high) / 2)
    parts[free] = centre, 0 * centre
    point, normal = map(np.concatenate, zip(*parts, strict=True))
    pull = weights * intercepts[owner] - matrix @ point - normal / 2
    drawn = {"slopes": slopes, "weights": weights, "intercepts": intercepts, "pull": pull}
    parameters = {**drawn, "edges": np.cumsum([0, *sizes])}
    return opgd.Game(
        actions, response=response, noise=0.3, loss=loss, parameters=parameters, equilibrium=point
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("agents", LAYOUTS)
def test_rate_one_over_t_on_random_monotone_games(agents, seed):
    result = opgd.simulate(random_game(LAYOUTS[agents], seed), opgd.AffineOPGD(), 10_000, 100)
    assert result.path == "compiled"
    assert result.rate().exponent == pytest.approx(-1, abs=0.15)
    assert result.errors()[:, -1].mean() < 1e-3


def bandit(first_order, a, offset, features):
    return opgd.BanditOPGD(
        first_order=first_order,
        loss_kernel=Gaussian([0.7, 0.7, 1.4]),
        loss_features=features,
        loss_step=PowerLaw(a, offset, 2 / 3),
        loss_ridge=PowerLaw(1 / a, offset, 1 / 3),
    )


@pytest.mark.parametrize("features", [None, Nystrom()], ids=["exact", "nystrom"])
def test_bandit_on_the_linear_game(features):
    first_order = opgd.LinearOPGD(step_size=PowerLaw(6, 10), model_step=PowerLaw(24, 100))
    result = opgd.simulate(opgd.games.linear(), bandit(first_order, 40, 1681, features), 10_000, 4)
    assert result.errors()[:, -1].mean() < 1e-3


@pytest.mark.parametrize("features", [None, Nystrom()], ids=["exact", "nystrom"])
def test_bandit_on_the_sine_game(features):
    first_order = opgd.KernelOPGD(
        kernel=Gaussian(0.5),
        features=features,
        step_size=PowerLaw(6, 10),
        model_step=PowerLaw(20, 441, 3 / 4),
        ridge=PowerLaw(1 / 20, 441, 1 / 4),
    )
    result = opgd.simulate(opgd.games.sine(), bandit(first_order, 20, 441, features), 10_000, 4)
    assert result.errors()[:, -1].mean() < 2e-3


@pytest.mark.parametrize("name", ["linear", "price_war"])
def test_default_perf_gd_does_not_stick_at_a_bound(name):
    game = getattr(opgd.games, name)()
    ends = opgd.simulate(game, opgd.PerfGD(), samples=20_000, seeds=40).final
    assert np.abs((ends - game.equilibrium) / (game.high - game.low)).max() < 0.1
