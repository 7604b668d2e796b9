"""One sheet of an xlsx workbook."""

import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import fastexcel
import numpy as np
import polars as pl

from halfwise.app.tables.layout import HEAD_ROWS, find_layout
from halfwise.app.tables.names import listed, quoted
from halfwise.app.tables.options import Limits, Reading
from halfwise.core.errors import InvalidInput, TooLarge

# A sheet is read whole, as a grid from its first cell to its last, so its limits are lower than a file's.
MAX_GRID = 50_000_000
MAX_BYTES = 2**30

logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of every empty column


def read_workbook(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    _check_size(path, Limits(bytes=min(reading.limits.bytes, MAX_BYTES)))
    book = fastexcel.read_excel(path.read_bytes())
    wanted = reading.options.sheet
    if wanted is not None and wanted not in book.sheet_names:
        raise InvalidInput(f"There is no sheet {quoted(wanted)}. The sheets are {listed(book.sheet_names)}.")
    heads = (
        book.load_sheet(name, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string")
        for name in (book.sheet_names if wanted is None else [wanted])
    )
    head = max(heads, key=lambda sheet: (sheet.visible == "visible", sheet.total_height))
    name = head.name
    if wanted is None and len(book.sheet_names) > 1:
        reading.note(
            f"Of the sheets {listed(book.sheet_names)}, {quoted(name)} was read. Set sheet for another."
        )

    layout = find_layout(head.to_polars().fill_null("").rows(), reading)
    if layout.first_row < head.total_height:
        body = book.load_sheet(name, header_row=None, skip_rows=layout.first_row, schema_sample_rows=None)
        yield pl.DataFrame(dict(zip(layout.names, map(_as_shown, body.to_polars()), strict=True)))


def _as_shown(column: pl.Series) -> pl.Series:
    """A sheet stores the number 7 as 7.0, and a date as its midnight."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime and (column.dt.truncate("1d") == column).all():
        return column.cast(pl.Date)
    return column


def _check_size(path: Path, limits: Limits) -> None:
    """Refuse a small workbook that would fill the memory by packing, a far cell or a much-repeated text."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise InvalidInput(
                "The file is a zip archive, but no xlsx workbook. Unpack it, or save it as xlsx or CSV."
            )
        limits.check_bytes(sum(part.file_size for part in parts))
        shared = b"".join(archive.read(part) for part in parts if "sharedstrings" in part.filename.lower())
        lengths = np.array([*map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:]), 0])
        for part in parts:
            rows = columns = text = 0
            with archive.open(part) as file:  # reading also proves that the stated size is true
                while block := file.read(2**22):
                    xml = pl.Series([block.decode("latin-1")])
                    cells = _matches(xml, r'\br="[A-Z]{1,3}\d{1,9}"[^>/]*><[^/]')  # those with a value
                    letters = cells.str.extract("([A-Z]+)").unique().drop_nulls()
                    columns = max([columns, *map(_column_number, letters)])
                    rows = max(rows, _numbers(cells, r"(\d+)").max(initial=0))
                    uses = _numbers(_matches(xml, r't="s"[^>]*><(?:\w+:)?v>\d{1,9}'), r"(\d+)$")
                    text += int(lengths.take(uses, mode="clip").sum())
                    limits.check_bytes(text)
                    if rows * columns > MAX_GRID:
                        raise TooLarge(
                            f"A sheet reaches to row {rows:,} and column {columns:,}, past the limit of "
                            f"{MAX_GRID:,} cells for a workbook. Clear stray cells, or save it as CSV."
                        )


def _matches(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def _numbers(texts: pl.Series, pattern: str) -> np.ndarray:
    return texts.str.extract(pattern).cast(pl.Int64).to_numpy()


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
