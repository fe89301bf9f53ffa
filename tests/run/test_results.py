"""Results and their statistics."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from market import market

import opgd
from opgd.run.statistics import bootstrap

TIMES = np.array([1, 10, 100, 1000])


@pytest.mark.parametrize("seeds", [150, 730])
def test_the_band_is_that_of_the_standard_error(seeds):
    # Sorted rows make the chunks differ, which a bootstrap within each chunk would miss.
    rows = np.sort(np.random.default_rng(0).normal(5, 2, (seeds, 4)), axis=0)
    curve = bootstrap(TIMES, iter(rows), seeds, resamples=4000)
    lower, upper = curve.band()
    np.testing.assert_allclose(curve.mean, rows.mean(axis=0))
    np.testing.assert_allclose(upper - lower, 3.92 * rows.std(axis=0) / seeds**0.5, rtol=0.07)


def test_the_slope_of_a_power_law():
    curve = bootstrap(TIMES, np.outer([1, 2, 3], np.minimum(TIMES**-0.75, 0.5)), 3)
    slope, resamples = curve.slope(10, 1000)
    np.testing.assert_allclose([slope, *resamples], -0.75)
    with pytest.raises(opgd.InputError, match="fewer than two"):
        curve.slope(11, 999)


def test_missing_seeds_are_noticed():
    with pytest.raises(opgd.InputError, match="expected 5 seeds, but found 3"):
        bootstrap(TIMES, np.ones((3, 4)), 5)


def test_tables_and_plot_hold_the_recorded_numbers():
    result = opgd.simulate(market(), opgd.LinearOPGD(), 50, [7, 2], record=[20, 0])
    assert result.iterations.tolist() == [0, 20, 50]
    frame = result.to_frame().set_index(["seed", "iteration", "agent", "coordinate"])
    assert frame.action[2, 20, 1, 0] == result.actions[1, 1, 1]
    errors = np.sum((result.actions - opgd.nash(market())) ** 2, axis=-1).mean(axis=0)
    np.testing.assert_allclose(result.bands()["mean"], errors)
    np.testing.assert_allclose(result.plot().lines[0].get_ydata(), errors)
    plt.close()


def test_measures_are_taken_at_the_recorded_iterations():
    result = opgd.simulate(market(), opgd.LinearOPGD(), 5000, 3, measure=lambda state: state.x)
    assert np.array_equal(result.measures, result.actions)
    assert np.array_equal(result.final, opgd.simulate(market(), opgd.LinearOPGD(), 5000, 3).final)


def test_the_master_seed_and_the_name_each_change_the_draws():
    options = [{}, {"seed": 1}, {"name": "a"}, {"name": "b"}]
    finals = {opgd.simulate(market(), opgd.RSGM(), 5, **each).final.tobytes() for each in options}
    assert len(finals) == len(options)
