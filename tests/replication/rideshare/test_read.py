"""Files as people save them give the clean file's counts, or a message with cause and line."""

import bz2
import gzip
import io
import lzma
import uuid
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from kaggle_stand_in import zip_bytes
from ride_files import MARKET

from opgd.errors import InputError
from opgd.replication.rideshare import delimited, tables, unpack
from opgd.replication.rideshare.count import count_rides
from opgd.replication.rideshare.ids import find_repeats
from opgd.replication.rideshare.prices import parse_prices
from opgd.replication.settings.resolve import Settings

CLEAN = """\
id,source,destination,cab_type,price,note
1,Back Bay,Boston University,Lyft,7.5,x
2,Back Bay,Boston University,Uber,12,x
3,Back Bay,Boston University,Uber,,x
4,Café Zürich,Back Bay,Lyft,10.25,x
5,Back Bay,Boston University,Lyft,7.5,x
"""
UTF8 = CLEAN.encode()
HEADER, BODY = CLEAN.split("\n", 1)
COUNTS = [
    ["Back Bay", "Boston University", "Lyft", 7.5, 2],
    ["Back Bay", "Boston University", "Uber", 12.0, 1],
    ["Café Zürich", "Back Bay", "Lyft", 10.25, 1],
]
SUMMARY = [3, 1, 1, 0, 0, 0]


def parquet(**types):
    return pd.read_csv(io.StringIO(CLEAN), dtype=types).to_parquet()


def parquet_with(**columns):
    table = pa.Table.from_pandas(pd.read_csv(io.StringIO(CLEAN))).to_pydict() | columns
    pyarrow.parquet.write_table(pa.table(table), buffer := io.BytesIO())
    return buffer.getvalue()


SAME_RIDES = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "letter case": HEADER.upper() + "\n" + BODY.replace("Uber", "UBER").replace("Bay", "bay"),
    "full stop": CLEAN.replace("Uber,12", "Uber.,12"),
    "full-width forms": CLEAN.replace("Uber,12", "Ｕｂｅｒ,１２.０"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",Lyft", ', "Lyft"'),
    "dollars": CLEAN.replace("7.5", "$7.50"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "blank rows": CLEAN.replace("\n2", "\n\n,,,,,\n2"),
    "row of spaces": CLEAN.replace("\n2", "\n  \n2"),
    "title": 'Rides; by "source", price\n\n' + CLEAN,
    "header again": CLEAN.replace("\n3", f"\n{HEADER}\n3"),
    "separator after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after one row": CLEAN.replace("12,x", "12,x,,"),
    "padded quotes around a separator": CLEAN.replace("12,x", '12, "x, y"'),
    "title with a lone quote": 'Rides in 5" of snow, "cold\n' + CLEAN,
    "quoted header after a BOM": CLEAN.replace("id,", '"id",').encode("utf-8-sig"),
    "line break in quotes": CLEAN.replace(",x", ',"one,\n""two"""'),
    "inch mark": CLEAN.replace("12,x", '12,5" of snow'),
    "no id column": CLEAN.replace("id,", "number,").replace("\n5", "\n1"),
    "missing ids": CLEAN.replace("\n1,", "\n,").replace("\n5,", "\n,"),
    "NA ids": CLEAN.replace("\n1,", "\nNA,").replace("\n5,", "\nNA,"),
    "gzip": gzip.compress(UTF8),
    "bzip2": bz2.compress(UTF8),
    "xz": lzma.compress(UTF8),
    "Zstandard": pa.compress(UTF8, "zstd", asbytes=True),
    "zip with other tables": zip_bytes(
        {"weather.csv": b"temp,rain\n1,2\n", "a/rides.csv": UTF8, "__MACOSX/._rides.csv": b"\0"}
    ),
    "zip in a zip": zip_bytes({"rides.csv.zip": zip_bytes({"rides.csv": UTF8})}),
    "Parquet": parquet(),
    "Parquet with other types": parquet(price="float32", source="category"),
    "zipped Parquet": zip_bytes({"rides.parquet": parquet(price=str)}),
}
REFUSED = {
    "line 3: the price 'twelve' is not a number": CLEAN.replace("12", "twelve"),
    "line 3: the price '1,250' could be 1.25 or 1250": (
        CLEAN.replace(",", ";").replace("12", "1,250").replace("7.5", "7").replace(".25", "")
    ),
    "line 3: the price '€12' is not in": CLEAN.replace("7.5", "$7.5").replace("12", "€12"),
    "line 7: the price 'free'": "Title\n"
    + CLEAN.replace("12,x", '12,"a\nb"').replace("10.25", "free"),
    "line 6: the price 'inf'": CLEAN.replace("\n2", "\n\n2").replace("10.25", "inf"),
    "line 5 has 7 cells where the header has 6": CLEAN.replace("10.25", "10,25"),
    "line 5 has 7 cells where the header has 6. ": (
        HEADER + "\n" + BODY.replace("\n", ",\n").replace("10.25,x,", "10,25,x")
    ),
    "line 2 has 7 cells": CLEAN.replace("7.5", "7,5"),
    "line 6 has 5 cells": CLEAN[:-5],
    "line 3: a quotation mark": CLEAN.replace("12,x", '12,"x'),
    "line 2 and .*line 3 share the id '1'": CLEAN.replace("\n2", "\n1"),
    "no column 'cab_type'. Its columns are: id, source, destination, firm": (
        "Title\n" + CLEAN.replace("cab_type", "firm")
    ),
    r"\(b.csv\) has no column 'price'": zip_bytes(
        {"a.csv": UTF8, "b.csv": UTF8.replace(b"price", b"fare")}
    ),
    "more than one column 'price'": CLEAN.replace("note", "Price"),
    "header but no rides": HEADER,
    "no column .* columns are: none": b"",
    "no price for any Uber ride": CLEAN.replace("12", ""),
    "damaged, cut short": gzip.compress(UTF8)[:-20],
    "damaged": parquet()[:-20],
    "Save the sheet": zip_bytes({"[Content_Types].xml": b""}),
    "empty archive": zip_bytes({".hidden": b""}),
    "line 7: .*too long": UTF8 + b"x" * 3_000_000,
    "has no column": b"x" * 3_000_000,
    "line 2: a quotation mark": CLEAN.replace("7.5,x", '7.5,"x'),
    "line 8 has 7 cells": "Title\n" + CLEAN.replace("12,x", '12,"a\nb"').rstrip() + ",x",
    "line 5: '1.70318E.11' has lost digits": CLEAN.replace("Café Zürich", "1.70318E+11"),
}


@pytest.fixture
def count(tmp_path):
    def count_content(content, market=MARKET, **ride_file):
        contents = content if isinstance(content, list) else [content]
        paths = [tmp_path / f"rides{index}" for index in range(len(contents))]
        for path, each in zip(paths, contents, strict=True):
            path.write_bytes(each.encode() if isinstance(each, str) else each)
        counts, summary = count_rides("file", paths, market, ride_file)
        return counts.to_numpy().tolist(), summary["rows"].tolist()

    return count_content


@pytest.mark.parametrize("form", SAME_RIDES)
def test_same_counts_as_the_clean_file(form, count):
    assert count(SAME_RIDES[form]) == (COUNTS, SUMMARY)


@pytest.mark.parametrize("message", REFUSED)
def test_refused_with_the_cause(message, count):
    with pytest.raises(InputError, match=message):
        count(REFUSED[message])


@pytest.mark.parametrize("form", ["Windows line ends", "old Mac line ends", "line break in quotes"])
def test_blocks_may_end_anywhere(form, count, monkeypatch):
    for size in range(64, 112, 3):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        assert count(SAME_RIDES[form]) == (COUNTS, SUMMARY)


def test_encoding_that_shows_late_is_reported_and_can_be_set(count, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    with pytest.raises(InputError, match=r"line 5.*ride_file.encoding"):
        count(SAME_RIDES["cp1252"])
    assert count(SAME_RIDES["cp1252"], encoding="cp1252") == (COUNTS, SUMMARY)


def test_another_city(count):
    content = "Из:В:Фирма:Цена\n=Арбат:Сокол:Ёж:1.250\n=Арбат:Сокол:Уж:900\n".encode("cp1251")
    market = MARKET | {"source": "=Арбат", "destination": "Сокол", "companies": ["Уж", "Ёж"]}
    columns = {"source": "из", "destination": "в", "company": "фирма", "price": "цена"}
    counts, _ = count(
        content,
        market | {"price_high": 2000, "price_step": 5},
        columns=columns,
        encoding="cp1251",
        separator=":",
        decimal=",",
    )
    assert counts == [["=Арбат", "Сокол", "Ёж", 1250, 1], ["=Арбат", "Сокол", "Уж", 900, 1]]


@pytest.mark.parametrize("padding", [" ", "\t", "\xa0"])
def test_a_padded_id_is_the_same_id(padding, count):
    padded = CLEAN.replace("\n2,", f"\n2{padding},")
    assert count([CLEAN, padded]) == (COUNTS, [*SUMMARY[:-1], 5])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # Arrow's own
@pytest.mark.parametrize("row", [b"\xe9,a,b,Lyft,7,x\n", b"6,a,b,Lyft,7,\xe9,\n"])
def test_a_late_byte_of_another_encoding_is_not_called_damage(row, count, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    with pytest.raises(InputError, match=r"ride_file\.encoding"):
        count(UTF8 + row)


def test_ids_can_be_ignored(count):
    assert count(CLEAN.replace("\n2", "\n1"), columns={"id": None}) == (COUNTS, SUMMARY)


@pytest.mark.parametrize(
    ("ride_file", "message"),
    [
        ({"encoding": "utf-9"}, "ride_file.encoding"),
        ({"columns": {"price": ["price", "note"]}}, "more than one column 'price' or 'note'"),
        ({"decimal": ","}, "line 2: the price '7.5' is not a number with the decimal mark ','"),
        ({"columns": {"id": "ride"}}, "no column 'ride'"),
        ({"columns": {"source": "price"}}, "one column twice"),
    ],
)
def test_wrong_setting(ride_file, message, count):
    with pytest.raises(InputError, match=message):
        count(CLEAN, **ride_file)


@pytest.mark.parametrize(
    ("texts", "prices"),
    [
        (["7,50 €", "1.250", "1.250,5", "1 250"], [7.5, 1250, 1250.5, 1250]),
        (["USD 7.50", "1.250", "1,250", "1'250"], [7.5, 1.25, 1250, 1250]),
        (["0.125", ".5", "-$3", "1.25E+01", "'7"], [0.125, 0.5, -3, 12.5, 7]),
    ],
)
def test_price_spellings(texts, prices):
    assert parse_prices(texts, None, str) == prices


@pytest.mark.parametrize("content", [UTF8, parquet()], ids=["CSV", "Parquet"])
def test_row_limit(content, count, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 4)
    with pytest.raises(InputError, match="limit of 4 rows"):
        count(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: zip_bytes({"a.csv": text})])
def test_size_limit_applies_to_the_unpacked_text(pack, count, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_BYTES", 2000)
    with pytest.raises(InputError, match="more than the limit"):
        count(pack(UTF8 * 20))


def test_repeats_are_exact_for_ids_that_look_alike():
    one, other = "same start 1 same end", "same start 2 same end"
    ids = pa.chunked_array(
        [[one, "7", None], [], [other, None, "é", "7", other, "77", "7"]], pa.string()
    )
    repeats, originals = find_repeats(ids)
    assert (repeats.tolist(), originals.tolist()) == ([6, 7, 9], [1, 3, 1])


def test_accents_are_detected_wherever_the_first_block_ends(count, monkeypatch):
    accent = UTF8.index("é".encode())
    for size in range(accent - 2, accent + 8):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        assert count(CLEAN) == (COUNTS, SUMMARY)


def in_zone(zone):
    return CLEAN.replace("Boston University", zone)


@pytest.mark.parametrize(
    ("zone", "other"),
    [
        ("8", in_zone("8.0")),
        ("8", in_zone("8.00")),
        ("8", in_zone('"8,0"')),
        ("8.0", in_zone("8")),
        ("02134", in_zone("2134.0")),
        ("17031839100", in_zone("1.70318391e+10")),
        ("17031839100", in_zone("1.70318391E10")),
        ("17031839100", parquet_with(destination=[17031839100.0] * 5)),
        ("17031839100", parquet_with(destination=[17031839100] * 5)),
        ("8", parquet_with(destination=pa.array([8, 8, 8, None, 8], pa.float32()))),
        ("8", parquet_with(destination=[Decimal("8.000")] * 5)),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_numbered_zone_is_one_place_however_it_was_saved(zone, other, count):
    market = MARKET | {"destination": zone}
    counts, _ = count([in_zone(zone), other], market, columns={"id": None})
    assert counts[:2] == [["Back Bay", zone, "Lyft", 7.5, 4], ["Back Bay", zone, "Uber", 12, 2]]


@pytest.mark.parametrize("names", [("8.1", "8.10"), ("1E5", "100000"), ("1", '"1,000"')])
def test_codes_that_only_look_like_one_number_stay_apart(names, count):
    market = MARKET | {"destination": names[0]}
    assert count(list(map(in_zone, names)), market, columns={"id": None})[1][0] == SUMMARY[0]


UUIDS = [uuid.UUID(int=2**127 + row) for row in range(5)]
RAW = [each.bytes for each in UUIDS]


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (pa.array(RAW, pa.uuid()), UUIDS),
        (pa.array(RAW, pa.binary(16)), UUIDS),
        (pa.array(RAW, pa.large_binary()), UUIDS),
        (pa.array(RAW).dictionary_encode(), UUIDS),
        (pa.array([uuid.UUID(int=row).bytes for row in range(5)], pa.uuid()), None),
        ([bytes([255, row]) for row in range(5)], [f"ff0{row}" for row in range(5)]),
        ([b"a", b"b", b"c", b"d", b"e"], "abcde"),
        ([1e10 + row for row in range(5)], range(10**10, 10**10 + 5)),
        (list(range(5)), [f"{row}.0" for row in range(5)]),
    ],
)
def test_an_id_of_any_parquet_type_matches_its_text(stored, written, count):
    written = written or [uuid.UUID(int=row) for row in range(5)]
    text = pd.read_csv(io.StringIO(CLEAN)).assign(id=list(map(str, written))).to_csv(index=False)
    assert count([parquet_with(id=stored), text]) == (COUNTS, [*SUMMARY[:-1], 5])


def test_a_column_may_have_another_heading_in_each_file(count):
    rows = BODY.splitlines(keepends=True)
    files = [
        HEADER.replace("price", f"{company} Price")
        + "\n"
        + "".join(r for r in rows if company in r)
        for company in ("Lyft", "Uber")
    ]
    given = {"columns": {"price": ["Lyft Price", "uber_price"]}}
    assert count(files, **Settings({"ride_file": given}).config["ride_file"]) == (COUNTS, SUMMARY)
    assert count("".join(files), **given) == (COUNTS, SUMMARY)


@pytest.mark.parametrize("setting", [{"separator": "tab"}, {"separator": "§"}, {"decimal": ";"}])
def test_an_impossible_setting_is_refused_before_any_file_is_read(setting):
    with pytest.raises(InputError, match=f"ride_file.{next(iter(setting))}"):
        Settings({"ride_file": setting})
