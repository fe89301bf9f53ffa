"""Two firms set prices. Each sees its own noisy sales, and does not know the demand behind them."""

import opgd


def sales(i, x):
    """Firm i's mean sales at the prices x. No learner sees this function."""
    return 10 - 2 * x[i] + x[1 - i]


def loss(i, x, z):
    """Minus firm i's profit when it sells z, at a cost of 1 for each unit."""
    return -(x[i] - 1) * z


def game(noise=1.0):
    return opgd.Game([opgd.Box(2, 8)] * 2, response=sales, noise=noise, loss=loss)
