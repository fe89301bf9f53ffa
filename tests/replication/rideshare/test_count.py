"""Price counts, the data summary and the price grid."""

from pathlib import Path

import pandas as pd
import pytest
from ride_files import LAYOUTS, MARKET, write_rides

from opgd.errors import InputError
from opgd.replication.rideshare.count import COUNT_KEYS, count_rides, grid_counts, price_grid
from opgd.replication.rideshare.fetch import SAMPLE_COUNTS

REAL_RIDES = Path(__file__).parents[4] / "shared" / "rides"
EVERY_OUTCOME = """\
id,source,destination,cab_type,price
a,Back Bay,Boston University,Lyft,5
b,back bay,BOSTON UNIVERSITY,uber,25
c,Back Bay,Boston University,Uber,7.26
d,Back Bay,Boston University,Uber,
e,Boston University,Back Bay,Lyft,9
f,Fenway,Back Bay,Taxi,
g,,Back Bay,Lyft,9
h,Back Bay,Boston University,Taxi,
i,Back Bay,Boston University,Lyft,25.1
a,Back Bay,Boston University,Lyft,5.00
d,Back Bay,Boston University,Uber,NA
"""


@pytest.fixture
def every_outcome(tmp_path):
    path = tmp_path / "rides.csv"
    path.write_text(EVERY_OUTCOME)
    return path


def test_every_row_has_one_outcome(every_outcome):
    counts, summary = count_rides("file", [every_outcome], MARKET, {})
    assert summary.to_csv(index=False).splitlines() == [
        "outcome,rows",
        "used,3",
        "no price,1",
        "other route,3",
        "other company,1",
        "outside the window,1",
        "duplicate,2",
    ]
    assert counts.to_csv(index=False).splitlines() == [
        "source,destination,company,price,rides",
        "Back Bay,Boston University,Lyft,5.0,1",
        "Back Bay,Boston University,Lyft,25.1,1",
        "Back Bay,Boston University,Uber,7.26,1",
        "Back Bay,Boston University,Uber,25.0,1",
        "Boston University,Back Bay,Lyft,9.0,1",
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_counts_equal_a_plain_group_by(layout, tmp_path):
    rides = write_rides(tmp_path / "rides.csv", 12_000, layout)
    counts, summary = count_rides("file", [tmp_path / "rides.csv"], MARKET, {})
    pd.testing.assert_frame_equal(
        counts, rides.groupby(COUNT_KEYS).size().reset_index(name="rides")
    )
    assert summary["rows"].sum() == len(rides)
    assert summary["rows"][0] == grid_counts(counts, MARKET).sum()


def test_overlapping_files_count_once_in_any_order(tmp_path):
    paths = [tmp_path / f"{layout}.csv" for layout in LAYOUTS]
    for path in paths:
        write_rides(path, 3000, path.stem)
    alone, _ = count_rides("file", paths[:1], MARKET, {})
    for order in (paths, paths[::-1]):
        counts, summary = count_rides("file", order, MARKET, {})
        assert counts.equals(alone)
        assert summary.set_index("outcome")["rows"]["duplicate"] == 3000


def test_sample():
    market = MARKET | {"source": "back bay", "companies": ["UBER", "Lyft"]}
    counts, summary = count_rides("sample", [SAMPLE_COUNTS], market, {})
    assert summary["rows"].tolist() == [736, 0, 64_433 - 889, 0, 153, 0]
    assert "back bay" in set(counts["source"])
    assert counts.groupby(["source", "destination"], observed=True).ngroups == 72
    assert grid_counts(counts, market).sum() == 736


@pytest.mark.skipif(not REAL_RIDES.is_dir(), reason="the real excerpts are not distributed")
def test_real_excerpts_are_among_the_bundled_counts():
    names = ["rideshare_kaggle_sample.csv", "cab_rides_lyft.csv", "cab_rides_uber.csv"]
    counts, summary = count_rides("file", [REAL_RIDES / name for name in names], MARKET, {})
    bundled, _ = count_rides("sample", [SAMPLE_COUNTS], MARKET, {})
    both = counts.merge(bundled, "left", ["source", "destination", "company", "price"])
    assert (both["rides_x"] <= both["rides_y"]).all()
    assert summary["rows"].tolist() == [179, 26, 16_890 - 241, 0, 36, 109]
    assert counts.groupby(["source", "destination"]).ngroups == 72


@pytest.mark.parametrize("kind", ["file", "sample"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "Soho"}, "no ride from Soho.*routes are:.* Back Bay to Boston University"),
        ({"companies": ["Lyft", "Bolt"]}, "no Bolt ride.*that route are: Lyft, .*Uber"),
        ({"price_low": 60, "price_high": 70}, "no Lyft ride.*its prices run from"),
        ({"companies": ["Lyft", "LYFT"]}, "two different companies"),
        ({"price_step": 0.3}, "price_step"),
        ({"price_step": 0}, "price_step"),
        ({"price_step": 1e-9}, "price_step"),
        ({"price_step": 0.04}, "1 to 400"),
        ({"price_low": 25}, "price_low"),
    ],
)
def test_impossible_market(kind, change, message, every_outcome):
    path = SAMPLE_COUNTS if kind == "sample" else every_outcome
    with pytest.raises(InputError, match=message):
        count_rides(kind, [path], MARKET | change, {})


def test_prices_go_to_the_nearest_grid_point_and_ties_up():
    market = MARKET | {"price_low": 0.1, "price_high": 0.4, "price_step": 0.1}
    prices = [0.09, 0.1, 0.14, 0.15, 0.3, 0.35, 0.4, 0.41]
    counts = pd.DataFrame(
        [("Back Bay", "Boston University", "Uber", price, 2) for price in prices],
        columns=[*COUNT_KEYS, "rides"],
    )
    assert price_grid(market).tolist() == [0.1, 0.2, 0.3, 0.4]
    assert grid_counts(counts, market).tolist() == [[0, 0, 0, 0], [4, 2, 2, 4]]
    assert grid_counts(counts, market | {"source": "Soho"}).tolist() == [[0] * 4] * 2
