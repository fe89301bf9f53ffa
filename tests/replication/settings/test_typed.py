"""Settings as people type them give the meant value, or an error that names the key."""

import math

import numpy as np
import pytest

from opgd import InputError
from opgd.replication.commands.crate import write_settings
from opgd.replication.provenance.records import write_json
from opgd.replication.settings.layers import as_layer, read_layer
from opgd.replication.settings.resolve import Settings
from opgd.replication.settings.typed import read_typed

GAME = "experiments: {{mine: {{game: {{file: a.py, base: {}}}}}}}"
STEP = "experiments: {{figure1a: {{series: {{linear_opgd: {{step_size: {}}}}}}}}}"


def last_value(text):
    value = as_layer(read_typed(text, "mine.yaml"))
    while isinstance(value, dict):
        value = list(value.values())[-1]
    return value


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("seed: 010", 10),
        ("seed: 1_000", 1000),
        ("seed: 1e4", 10_000),
        ("seed: '7'", 7),
        ("seed: 12345678901234567890", 12345678901234567890),
        ("sample_scale: 1/8", 0.125),
        ("demand: {ridge: 1e-5}", 1e-5),
        ("market: {source: 8}", "8"),
        ("market: {source: 02134}", "02134"),
        ("market: {source: NO}", "NO"),
        ("market: {source: 1.10}", "1.10"),
        ("market: {source: 12:30}", "12:30"),
        ("market: {source: 2024-01-01}", "2024-01-01"),
        ("market: {companies: [007, Yes]}", ["007", "Yes"]),
        ("rides: 2019", "2019"),
        ("ride_file: {columns: {id: null}}", None),
        ("experiments: {2024: {reference: no}}", False),
        ("experiments: {a: {series: {b: {label: 0.50}}}}", "0.50"),
        (STEP.format("{scale: 6.0}"), 6),
        (STEP.format("{<<: {scale: 1}, scale: 2}"), 2),
        (GAME.format("2.0"), 2.0),
        (GAME.format("2"), 2),
        (GAME.format("'02134'"), "02134"),
        (GAME.format("'true'"), "true"),
        (GAME.format("True"), True),
        (GAME.format("1/4"), 0.25),
        (GAME.format("-.inf"), -math.inf),
        (GAME.format("[1, 2.0, '3']"), [1, 2.0, "3"]),
        (GAME.format("{inner: '1e3'}"), "1e3"),
    ],
)
def test_the_meant_value(text, meant):
    assert repr(last_value(text)) == repr(meant)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("experiments: {}\nseed: 1\nexperiments: {}", "experiments is given twice.* line 3"),
        ("experiments: {a: {series: {b: {}, b: {}}}}", "experiments.a.series.b is given twice"),
        (STEP.format("{scale: 0.5, offset: 100,000}"), "step_size.offset is 100,000"),
        (STEP.format("{scale: 0,5}"), "step_size.scale is 0,5"),
        (STEP.format("{scale: .nan}"), "step_size.scale is .nan"),
        (STEP.format("{offset: 100.000}"), "step_size.offset is 100.000"),
        ("fit_quality: {ridges: [1,000]}", "fit_quality.ridges is 1,000"),
        ("resamples: 2,000", "resamples is 2,000"),
        ("resamples: 2 000", "resamples is 2 000"),
        ("resamples: 2.500", "resamples is not valid"),
        ("resamples: 1.000.000", "resamples is 1.000.000"),
        ("experiments: {figure1a: {steps: 10.000}}", "figure1a.steps is 10.000"),
        ("demand: {ridge: .NaN}", "demand.ridge"),
        ("demand: {ridge: .inf}", "demand.ridge"),
        ("demand: {ridge: 1e999}", "demand.ridge"),
        ("demand: {ridge: 1/0}", "demand.ridge"),
        ("seed: 0x10", "seed is not valid"),
        ("seed: true", "seed is not valid"),
        (GAME.format("02134"), "game.base is 02134"),
        (STEP.format("{scale: 5, offset:100}"), "step_size.offset:100 has no value"),
        (GAME.format("{1: 2.5}"), "game.base has the number 1 as a key"),
        (GAME.format("NO"), "game.base is NO"),
        ("batch_size: 1\nexperiments: {figure1a: {seeds: 1e6}}", "limit of 10,000.*figure1a"),
        ("experiments: {figure1a: {steps: 1e12}}", "figure1a.series.linear_opgd has .* limit"),
    ],
)
def test_an_error_names_the_key(text, message):
    with pytest.raises(InputError, match=message):
        Settings(as_layer(read_typed(text, "mine.yaml")))


def test_values_from_a_python_program():
    given = {"seed": np.int64(3), "market": {"source": 8}, "fit_quality": {"ridges": np.ones(1)}}
    meant = {"seed": 3, "market": {"source": "8"}, "fit_quality": {"ridges": [1]}}
    assert repr(as_layer(given)) == repr(meant)


@pytest.mark.parametrize("write", [write_json, write_settings])
def test_settings_that_we_write_read_back_the_same(write, tmp_path):
    rng = np.random.default_rng(0)
    pieces = np.array([*"0179.,e-/_ é😀:#", "no", "inf", "null", "True", "000"])
    texts = ["".join(rng.choice(pieces, rng.integers(1, 5))) for _ in range(500)]
    numbers = [2, 2.0, 1e-7, 1e22, -math.inf, True, None, *rng.normal(size=20).tolist()]
    game = {"file": "a.py", "texts": texts, "numbers": numbers}
    config = Settings().config
    config["experiments"]["figure1a"]["game"] = game
    write(tmp_path / "settings.yaml", config)
    assert repr(read_layer(tmp_path / "settings.yaml")) == repr(config)
