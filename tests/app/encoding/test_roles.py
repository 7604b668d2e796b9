import numpy as np
import polars as pl
import pytest

from halfwise.app.encoding.cells import to_numbers
from halfwise.app.encoding.dates import to_dates
from halfwise.app.encoding.describe import describe_columns
from halfwise.app.tables.options import Reading, ReadOptions
from halfwise.core.errors import InvalidInput

RNG = np.random.default_rng(0)
ROWS = 300


def describe(columns, given=None, **options):
    reading = Reading(ReadOptions(**options))
    frame = pl.DataFrame(columns)
    frame = frame.with_columns(other=pl.Series(RNG.normal(size=frame.height)))
    return describe_columns(frame, given or {}, reading)[0], " ".join(reading.notes)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("age", RNG.integers(18, 90, ROWS), "number"),
        ("income", RNG.choice(10**6, ROWS, replace=False), "number"),
        ("rising", np.sort(RNG.normal(size=ROWS)), "number"),
        ("paid", ["1", "?", "NA", "", "0"] * 60, "number"),
        ("paid", ["12.5"] * 299 + ["#DIV/0!"], "number"),
        ("pay", [f"{pay:.2f}" for pay in RNG.random(200)] + ["refused"] * 100, "number"),
        ("weight", [f"{kilos} kg" for kilos in RNG.integers(50, 99, ROWS)], "number"),
        ("n", np.arange(ROWS), "id"),
        ("n", RNG.permutation(ROWS) + 1000, "id"),
        ("n", np.sort(RNG.choice(10**6, ROWS, replace=False)), "id"),
        ("customerId", RNG.choice(10**9, ROWS), "id"),
        ("mail", [f"user{number}@example.org" for number in range(ROWS)], "id"),
        ("shop_id", RNG.integers(5, size=ROWS), "category"),
        ("zip", ["02134", "10115", "00501"] * 100, "category"),
        ("Post code", [80331, 10115] * 150, "category"),
        ("code", ["A11", "A12", "A14"] * 100, "category"),
        ("status", ["no checking account", "less than 200 marks"] * 150, "category"),
        ("extra", ["none", "unknown"] * 150, "category"),
        ("flag", [True, False] * 150, "category"),
        ("review", [f"the film number {number} was fine" for number in range(ROWS)], "text"),
        ("review", [f"这个产品质量很好{number}" for number in range(ROWS)], "text"),
        ("day", ["2024-01-31", "2023-12-01T10:00:00Z", None] * 100, "date"),
        ("review", [f"{number} reasons to stay home" for number in range(ROWS)], "text"),
        ("review", [f"2024-01-31 pump {number} has failed" for number in range(ROWS)], "text"),
        ("review", [f"{number}" if number % 3 else f"we left at {number}" for number in range(ROWS)], "text"),
        ("version", ["1.2.3", "1.10.2", "2.0.1"] * 100, "category"),
        ("ages", ["18-24", "25-34", "65+"] * 100, "category"),
        ("size", ["1", "2", "3", "4+"] * 75, "category"),
        ("gene", ["1E5", "2E3", "7B1", "9C2"] * 75, "category"),
        ("phone", [f"+4930{number}" for number in RNG.choice(10**7, ROWS) + 10**7], "id"),
        ("vector", RNG.normal(size=(ROWS, 4)).tolist(), "embedding"),
        ("vector", [str(row) for row in RNG.normal(size=(ROWS, 4)).tolist()], "embedding"),
        ("nothing", pl.Series([None, " "] * 150), "ignored"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_role_is_inferred(name, cells, kind):
    assert describe({name: cells})[0].kind == kind


def test_a_role_can_be_given_if_the_cells_allow_it():
    assert describe({"n": np.arange(ROWS)}, {"n": "number"})[0].kind == "number"
    assert describe({"n": [1, 2, 3]}, {"n": "category"})[0].kind == "category"
    with pytest.raises(InvalidInput, match="'job' cannot have the role number: it holds 'clerk'"):
        describe({"job": ["clerk", "nurse"]}, {"job": "number"})


def test_columns_whose_rows_have_unit_length_are_one_embedding():
    x = RNG.normal(size=(50, 40))
    for matrix, kind in [(x, "number"), (x / np.linalg.norm(x, axis=1, keepdims=True), "embedding")]:
        assert {each.kind for each in describe_columns(pl.DataFrame(matrix), {}, Reading())} == {kind}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (
            ["1,234.5", "$1,200", " 7 ", "45%", "(12)", "−3", "１２", "1e3"],
            [1234.5, 1200, 7, 45, -12, -3, 12, 1000],
        ),
        (["1.234,5", "2,6", "1.234", "1,234", "1\u00a0234,5 €"], [1234.5, 2.6, 1234, 1.234, 1234.5]),
        (["0.19-", "1,200.5-", "3"], [-0.19, -1200.5, 3]),
        (["1,5 kg", "1,250 kg"], [1.5, 1.25]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,234", "12,345"], [1234, 12345]),
        (["1.234", "12.345"], [1.234, 12.345]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["12,34,567", "1'234.5"], [1234567, 1234.5]),
    ],
)
def test_numbers_are_read_as_their_column_writes_them(cells, numbers):
    column, _ = describe({"price": cells})
    assert to_numbers(pl.Series(cells), column.decimal, column.unit).to_list() == numbers


def test_an_ambiguous_number_follows_the_other_columns_or_is_pointed_out():
    assert describe({"a": ["1.234", "5.678"], "b": ["2,5", "3,5"]})[0].decimal == ","
    assert "thousands mark" in describe({"a": ["1,234", "5,678"]})[1]
    assert describe({"a": ["1,234", "5,678"]}, decimal=",")[0].decimal == ","


@pytest.mark.parametrize(
    "cell",
    [
        *[
            "2024-01-31",
            "2024/01/31",
            "31/01/2024",
            "1/31/2024",
            "31.01.24",
            "31 Jan 2024",
            "January 31, 2024",
        ],
        *["2024-01-31 00:00", "2024-01-31T01:00:00+01:00", "2024-01-31T00:00:00.000Z", "1/31/2024 12:00 AM"],
        *["Wed, 31 Jan 2024 01:00:00 +0100", "Wed Jan 31 00:00:00 +0000 2024", "Jan. 31st, 2024"],
        *["31.01.2024, 00:00", "Wednesday, 31 January 2024", "2024-01-31 00:00:00 GMT"],
    ],
)
def test_dates_are_read_in_their_usual_spellings(cell):
    column, notes = describe({"day": [cell] * 3})
    assert (column.kind, notes) == ("date", "")
    assert to_dates(pl.Series([cell]), bool(column.day_first)).item() == 1_706_659_200


def test_an_ambiguous_date_is_pointed_out():
    cells = {"day": ["01/02/2024", "03/04/2024"]}
    column, notes = describe(cells)
    assert not column.day_first
    assert "month first" in notes
    assert describe(cells, day_first=True) == (column.model_copy(update={"day_first": True}), "")


@pytest.mark.parametrize(
    ("names", "given", "kind"),
    [
        (["size", "column_2"], {}, "ignored"),
        (["size", "remark"], {}, "category"),
        (["column_1", "column_2"], {}, "category"),
        (["size", "column_2"], {"column_2": "category"}, "category"),
    ],
)
def test_stray_cells_beside_a_table_are_no_feature(names, given, kind):
    frame = pl.DataFrame([RNG.normal(size=ROWS), [None] * (ROWS - 3) + ["check"] * 3], names)
    reading = Reading(ReadOptions())
    assert describe_columns(frame, given, reading)[1].kind == kind
    assert any("almost empty" in note for note in reading.notes) == (kind == "ignored")
