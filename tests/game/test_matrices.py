"""A game with matrix data runs as its twin with flat data does."""

import numpy as np
import pytest

import opgd
from opgd import Box
from opgd.run.observations import as_table

PATTERN = np.arange(6.0).reshape(2, 3)
TABLE = np.random.default_rng(0).random((7, 2, 3))
STEPS = {"step_size": opgd.PowerLaw(0.05)}


def mean(i, x):
    return PATTERN * x[i] - x[1 - i]


def loss(i, x, z):
    return (z[1, 0] - 1) ** 2 - z[0, 2] + x[i] ** 2


def gradient(i, x, z):
    return 2 * x[i], ((0, 0, -1), (2 * (z[1, 0] - 1), 0.0, 0.0))


def game(**parts):
    return opgd.Game([Box(0, 1)] * 2, **{"loss": loss} | parts)


def flat_game(**parts):
    return game(loss=lambda i, x, z: loss(i, x, z.reshape(2, 3)), **parts)


@pytest.mark.parametrize("source", ["noise", "table", "transition"])
def test_each_source_of_matrices_compiles_and_runs_as_flat_data_does(source):
    both = {
        "noise": lambda shape: {
            "response": lambda i, x: mean(i, x).reshape(shape),
            "noise": [0.1 * PATTERN.reshape(shape), 0.2],
        },
        "table": lambda shape: {
            "table": TABLE.reshape(-1, *shape),
            "reaction": lambda i, x, row: row + mean(i, x).reshape(shape),
        },
        "transition": lambda shape: {
            "response": lambda i, x: mean(i, x).reshape(shape),
            "transition": lambda i, x, z, rng: (z + mean(i, x).reshape(shape) + rng.normal()) / 2,
            "initial_data": [PATTERN.reshape(shape)] * 2,
        },
    }[source]
    matrices = game(**both((2, 3)), loss_gradient=gradient if source == "noise" else None)
    result = opgd.simulate(matrices, opgd.SGM(**STEPS), steps=30)
    expected = opgd.simulate(flat_game(**both((6,))), opgd.SGM(**STEPS), steps=30, compile=False)
    assert result.path == "compiled", result.why_python
    assert result.actions == pytest.approx(expected.actions, abs=1e-7)


def test_the_solvers_average_over_a_table_of_matrices():
    matrices = game(table=TABLE, reaction=lambda i, x, row: row + mean(i, x))
    x = np.array([0.3, 0.6])
    expected = [np.mean([loss(i, x, row + mean(i, x)) for row in TABLE]) for i in range(2)]
    assert opgd.expected_loss(matrices, x) == pytest.approx(expected)


def test_a_live_system_is_told_matrices():
    live = opgd.Online(game(data_size=[(2, 3)] * 2), opgd.RSGM(**STEPS))
    before = live.ask()[0]
    live.tell(np.array([[PATTERN, PATTERN]]))
    live.ask()
    live.tell([[PATTERN.tolist(), None]])
    assert live.action == pytest.approx(before * [0.9 * 0.95, 0.9])
    assert as_table([[PATTERN.T.copy().T]], "data", 1, [6]).tolist() == [[[0, 1, 2, 3, 4, 5]]]
    with pytest.raises(opgd.InputError, match=r"must have the shape \(2, 3\), not \(3, 2\)"):
        as_table([[PATTERN.T]], "data", 1, [6], [(2, 3)])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"sample": lambda i, x, rng: mean(i, x).T}, "returned 2 × 3 values .* has 3 × 2"),
        ({"noise": [PATTERN.T] * 2}, "one for each of its 2 × 3 data values"),
        ({"loss_gradient": lambda i, x, z: (2 * x[i], z.T)}, "which needs 2 × 3 values"),
        ({"loss_gradient": lambda i, x, z: (2 * x[i], z)}, "differences of the loss give"),
        ({"data_size": [(3, 2)] * 2}, r"have the shapes \[\(2, 3\), \(2, 3\)\]"),
        ({"response": lambda i, x: PATTERN if i else x}, "every agent's must be"),
    ],
)
def test_a_wrong_matrix_is_refused(parts, message):
    with pytest.raises(opgd.InputError, match=message):
        game(**{"response": mean} | parts)


def test_a_matrix_that_turns_over_during_a_run_is_refused():
    turning = game(response=lambda i, x: PATTERN.T if x[0] == 0 else PATTERN, start=[0, 0])
    with pytest.raises(opgd.InputError, match="than when it was built"):
        opgd.simulate(turning, opgd.RSGM(), steps=3)
