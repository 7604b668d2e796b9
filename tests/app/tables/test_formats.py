import gzip
import io
import json
import zipfile
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from halfwise.app.tables.options import LIMITS, Limits, Reading, ReadOptions
from halfwise.app.tables.read import read_table
from halfwise.core.errors import InvalidInput, TooLarge


@pytest.fixture
def read(tmp_path):
    def read(data, name="upload", limits=LIMITS, **options):
        (tmp_path / "upload").write_bytes(data)
        return pl.concat(read_table(tmp_path / "upload", name, Reading(ReadOptions(**options), limits)))

    return read


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def with_part(data, name, change):
    """A zip archive with one part changed or added."""

    def write(file):
        with (
            zipfile.ZipFile(io.BytesIO(data)) as old,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            parts = {part: old.read(part) for part in old.namelist()}
            for part, content in (parts | {name: change(parts.get(name))}).items():
                new.writestr(part, content)

    return written(write)


TABLE = pl.DataFrame({"a": [1, 2, 3], "b": ["x", "y", "z"]})
SAMPLES = {
    "csv": TABLE.write_csv().encode(),
    "gz": gzip.compress(TABLE.write_csv().encode()),
    "jsonl": TABLE.write_ndjson().encode(),
    "json": json.dumps(TABLE.to_dicts(), indent=1).encode(),
    "parquet": written(TABLE.write_parquet),
    "xlsx": workbook(data=[TABLE.columns, *TABLE.rows()]),
    "npy": written(lambda file: np.save(file, np.arange(6.0).reshape(3, 2))),
    "libsvm": b"+1 1:0.5 2:1\n-1 2:2\n+1 1:3\n",
}


@pytest.mark.parametrize("format", ["csv", "gz", "jsonl", "json", "parquet", "xlsx"])
def test_the_format_is_found_from_the_contents(read, format):
    assert read(SAMPLES[format]).cast(pl.String).equals(TABLE.cast(pl.String))


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("limits", [Limits(rows=2), Limits(columns=1), Limits(cells=5), Limits(bytes=10)])
def test_every_format_keeps_to_the_limits(read, format, limits):
    assert read(SAMPLES[format]).height == 3
    with pytest.raises(TooLarge, match="limit"):
        read(SAMPLES[format], limits=limits)


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, format):
    rng, data, refused = np.random.default_rng(0), SAMPLES[format], 0
    for trial in range(30):
        damaged = bytearray(data[: rng.integers(1, len(data))] if trial % 3 == 0 else data)
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        try:
            read(bytes(damaged))
        except InvalidInput:
            refused += 1
    assert refused


def test_a_workbook_keeps_its_values(read):
    rows = [
        ["id", "tiny", "day", "mixed"],
        ["007", 1.5e-12, date(2024, 2, 1), 1],
        ["NA", 2.0, date(2024, 2, 2), "two"],
    ]
    data = workbook(cover=[["Read me"]], data=[["Report"], [], *rows])
    assert read(data).rows() == [
        ("007", 1.5e-12, date(2024, 2, 1), "1"),
        ("NA", 2.0, date(2024, 2, 2), "two"),
    ]
    assert read(data, sheet="cover", header=False).rows() == [("Read me",)]
    with pytest.raises(InvalidInput, match="The sheets are 'cover', 'data'"):
        read(data, sheet="other")


def test_json_lines_may_nest_mix_types_and_bring_late_keys(read):
    lines = [{"id": 12345678901234567890, "user": {"age": 39}}, {"id": "007", "tags": ["a", "b"], "ok": True}]
    assert read("\n\n".join(map(json.dumps, lines)).encode()).to_dicts() == [
        {"id": "12345678901234567890", "user.age": "39", "tags": None, "ok": None},
        {"id": "007", "user.age": None, "tags": "a, b", "ok": "true"},
    ]


def test_parquet_of_any_type_becomes_plain(read):
    table = pa.table(
        {
            "user": [{"age": 39}],
            "kind": pa.array(["a"]).dictionary_encode(),
            "vector": pa.array([[1.0, 2.0]], pa.list_(pa.float32(), 2)),
            "tags": [["a", "b"]],
            "key": [b"\x01\xff"],
            "photo": [b"\0" * 100],
            "price": [Decimal("1.50")],
            "wait": [timedelta(minutes=1)],
            "at": [time(9, 30)],
            "nothing": [None],
        }
    )
    frame = read(written(lambda file: pq.write_table(table, file)))
    assert frame.columns[0] == "user.age"
    assert frame.row(0) == (
        39,
        "a",
        [1, 2],
        "a, b",
        "01ff",
        "100 bytes",
        Decimal("1.50"),
        60,
        "09:30:00",
        None,
    )


def test_matrices(read):
    assert read(SAMPLES["libsvm"]).to_dict(as_series=False) == {
        "label": [1, -1, 1],
        "feature_1": [0.5, 0, 3],
        "feature_2": [1, 2, 0],
    }
    matrix = np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3))
    assert read(written(lambda file: np.save(file, matrix))).rows() == [(0, 1, 2), (3, 4, 5)]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b'{"a": 1}\n{"a": 2,}\n', "x", "Line 2 is not valid JSON"),
        (b'{"a": 1}\n3\n', "x", "Line 2 is not an object"),
        (b'// note\n{"a": 1}\n', "x.jsonl", "Line 1 is not valid JSON"),
        (b'{"a": "\\ud800"}\n', "x", "surrogate"),
        (b"1 1:1 2:1\n1 1:x\n1 1:2\n", "x", "Line 2 is not `label index:value"),
        (b"1 1:1 2000000000:1\n", "x", "10,000 columns"),
        (written(lambda file: np.save(file, np.array([{}]))), "x.npy", "'x.npy' cannot be read"),
        (written(lambda file: np.save(file, np.zeros((2, 2, 2)))), "x", r"shape \(2, 2, 2\)"),
        (written(lambda file: np.savez(file, np.zeros(2))), "x", "no xlsx workbook"),
        (b"%PDF-1.7", "x", "no table"),
        (b"a,b\n1,2\n", "x.parquet", "no parquet file"),
        (b"a,b\n1," + b"x" * 1_000_001, "x", "1,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_name_their_cause(read, data, name, message):
    with pytest.raises(InvalidInput, match=message):
        read(data, name)


SHEET = "xl/worksheets/sheet1.xml"
REPEATED = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 900_000])
BOMBS = {
    "gzip": lambda: gzip.compress(b"1,2\n" * 20_000_000, 6),
    "parquet rows": lambda: written(pl.DataFrame({"a": np.zeros(LIMITS.rows + 1, np.int8)}).write_parquet),
    "parquet text": lambda: written(
        lambda file: pq.write_table(pa.table({"a": REPEATED}), file, store_schema=False)
    ),
    "parquet nested text": lambda: written(
        lambda file: pq.write_table(pa.table({"a": pa.StructArray.from_arrays([REPEATED], ["b"])}), file)
    ),
    "xlsx far cell": lambda: with_part(
        SAMPLES["xlsx"], SHEET, lambda xml: xml.replace(b'"A4"', b'"XFD1048576"')
    ),
    "xlsx shared text": lambda: with_part(
        with_part(
            SAMPLES["xlsx"],
            "xl/sharedStrings.xml",
            lambda _: b"<sst><si><t>" + b"x" * 900_000 + b"</t></si></sst>",
        ),
        SHEET,
        lambda xml: xml.replace(b"</row>", b'<c t="s"><v>0</v></c>' * 1000 + b"</row>"),
    ),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(read, bomb):
    data = BOMBS[bomb]()
    assert len(data) < 200_000
    with pytest.raises(TooLarge):
        read(data)
