"""The constants and schedules that the theorems prescribe."""

import numpy as np
import pytest

import opgd
from opgd import PowerLaw


def coupled(effects, weights):
    """fᵢ = ⟨effects[i], x⟩ and ℓᵢ = 5xᵢ² − weights[i] z xᵢ, so S = 10."""
    return opgd.Game(
        [opgd.Box(-1, 1)] * len(weights),
        response=lambda i, x: np.dot(effects[i], x),
        loss=lambda i, x, z: 5 * x[i] ** 2 - weights[i] * z * x[i],
    )


def test_proposition_4_5_is_tight_for_one_agent():
    measured = opgd.monotonicity(coupled([[1.5]], [2])).modulus
    assert opgd.proposition_4_5(10, [1.5], [2]) == pytest.approx(measured, rel=1e-4)


def test_proposition_4_5_bounds_the_monotonicity_of_two_agents():
    effects, weights = np.array([[0.6, 0.45], [0.6, 0.8]]), [2, 2]
    promised = opgd.proposition_4_5(10, np.linalg.norm(effects, axis=1), weights)
    assert promised == pytest.approx(5)
    assert promised <= opgd.monotonicity(coupled(effects, weights)).modulus


@pytest.mark.parametrize(
    ("rates", "scale"), [((0.25,), 1.5), ((0.5,), 2), ((3, 4), 2), ((0.25, 1 / 6), 4 / 3)]
)
def test_theorem_4_6_follows_the_slowest_rate(rates, scale):
    step_size = opgd.theorem_4_6(4, *rates, offset=7)["step_size"]
    assert step_size(3) == pytest.approx(scale / (4 * 10))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: opgd.proposition_4_5(6, [1.5], [2]), "above 6 here"),
        (lambda: opgd.proposition_4_5(6, [1, 1], [1]), "for each agent"),
        (lambda: opgd.proposition_4_5(6, 1, 1), "for each agent"),
        (lambda: opgd.proposition_4_5(6, [-1], [1]), "at least 0"),
        (lambda: opgd.theorem_4_6(1, 0.5, loss_rate=0), "loss_rate must be above 0"),
        (lambda: opgd.theorem_4_6(1, 0.5, offset=0), "offset must be a whole number"),
    ],
)
def test_constants_outside_a_theorem_are_refused(call, message):
    with pytest.raises(opgd.InputError, match=message):
        call()


def test_the_theorems_schedules():
    assert opgd.theorem_4_9(2, 0.25, 1, 2) == {
        "step_size": PowerLaw(1, 64),
        "model_step": PowerLaw(8, 64),
    }
    t, schedules = 10, opgd.theorem_4_22(2, a=4, smoothness=2, loss_smoothness=2)
    assert {name: schedule(t) for name, schedule in schedules.items()} == pytest.approx(
        {
            "step_size": 1 / (2 * 35),
            "model_step": 4 * 35 ** (-3 / 4),
            "ridge": 35 ** (-1 / 4) / 4,
            "loss_step": 4 * 35 ** (-2 / 3),
            "loss_ridge": 35 ** (-1 / 3) / 4,
        }
    )
