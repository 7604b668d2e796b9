"""Reads cells as numbers, dates, levels and vectors. A pool's rows and new rows both go through here."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from halfwise.app.encoding.columns import Column
from halfwise.app.encoding.dates import date_order, to_dates
from halfwise.app.tables.frames import as_text, tidy
from halfwise.app.tables.names import quoted
from halfwise.core.arrays import Floats
from halfwise.core.errors import InvalidInput

BLANKS = ["", "?", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n"]
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # scripts in which a character counts as a word
_NO_NUMBER = [*BLANKS, "none", "nat", "-", "--", "–", "—", ".", "n.a.", "missing", "unknown"]
_PROOF = r"\d{mark}(\d{{1,2}}|\d{{4,}})(\D|$)|(^|[^\d.,])(0|\d{{4,}}){mark}\d|\d{other}\d{{3}}[.,]\d"


def is_blank(cells: pl.Series) -> pl.Series:
    """Whether each cell is empty, or says that there is no number."""
    if cells.dtype != pl.String:
        return _without_nan(cells).is_null()
    return tidy(cells).str.to_lowercase().is_in(_NO_NUMBER).fill_null(True)


def to_levels(cells: pl.Series) -> pl.Series:
    """The level of a category, or "" if missing. 7, 7.0 and "7.0" are one level, and "007" is another."""
    text = tidy(cells).str.replace(r"^(-?\d+)\.0+$|^(-?\d+\.\d*[1-9])0+$", "${1}${2}").str.head(200)
    return text.set(text.str.to_lowercase().is_in(BLANKS).fill_null(True), "")


def decimal_mark(cells: pl.Series) -> Literal[".", ","] | None:
    """The mark that the cells prove: 1,5 does, and 1,234 does not."""
    point = cells.str.contains(_PROOF.format(mark=r"\.", other=",")).any()
    comma = cells.str.contains(_PROOF.format(mark=",", other=r"\.")).any()
    return None if point == comma else "." if point else ","


def to_numbers(cells: pl.Series, decimal: str = ".", unit: str = "") -> pl.Series:
    """Null where a cell is no number."""
    if cells.dtype != pl.String:
        readable = cells.dtype.is_numeric() or cells.dtype == pl.Boolean
        return _without_nan((cells if readable else as_text(cells)).cast(pl.Float64, strict=False))
    numbers = (cells if decimal == "." else cells.str.replace(",", ".", literal=True)).cast(
        pl.Float64, strict=False
    )
    if decimal == "." and numbers.null_count() == cells.null_count():
        return _without_nan(numbers)
    odd = numbers.is_null() & cells.is_not_null()
    if decimal == ",":
        odd |= cells.str.contains(".", literal=True).fill_null(False)
    if odd.any():
        # New rows may be written the other way than the pool's were.
        if decimal_mark(cells.filter(odd)) not in (None, decimal) and (proven := decimal_mark(cells)):
            return to_numbers(cells, proven, unit)
        numbers = numbers.scatter(odd.arg_true(), _formatted_numbers(cells.filter(odd), decimal, unit))
    return _without_nan(numbers)


def _without_nan(cells: pl.Series) -> pl.Series:
    """Looking is far quicker than replacing, which counts where a table has thousands of columns."""
    return cells.fill_nan(None) if cells.dtype.is_float() and cells.is_nan().any() else cells


def _formatted_numbers(cells: pl.Series, decimal: str, unit: str) -> pl.Series:
    """Such as `$1,200.50`, `1 234,5`, `45%`, `(12)`, `12-` or `70 kg`."""
    other = "," if decimal == "." else "."
    text = (
        tidy(cells)
        .str.strip_suffix(unit)
        .str.replace_all(r"\s*[\p{Sc}%]\s*|\s+$", "")
        .str.replace(r"^−(.*)|^\((.*)\)$|^(.*\d)-$", "-${1}${2}${3}")
    )
    grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}(,\d\d)*([{other} '’]\d{{3}})+([{decimal}]\d*)?$")
    text = text.str.replace_all(f"[{other} '’]", "").zip_with(grouped, text)
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def to_lists(cells: pl.Series) -> pl.Series:
    """Lists of numbers, which may be written as `[0.1, 0.2]`. An item is null where it is no number."""
    if cells.dtype == pl.List:
        return cells.cast(pl.List(pl.Float64))
    text = as_text(cells)
    items = text.set(is_blank(text), None).str.extract_all(r"[^\s,\[\]]+")
    return items.cast(pl.List(pl.Float64), strict=False)


def read_numbers(frame: pl.DataFrame, columns: Sequence[Column], first_row: int = 0) -> Floats:
    """Shape (rows, columns), with NaN for a missing value and a date as its seconds.

    A cell that cannot be read is an error, unless the pool had such cells in that column.
    """
    numbers, unreadable = parse_numbers(frame, columns, first_row)
    for column in columns:
        if column.name in unreadable and not column.unreadable:
            row = unreadable[column.name][0]
            raise _fault(
                frame[column.name], row, first_row, f"is no {column.kind}. Correct it, or leave it empty."
            )
    return numbers


def parse_numbers(
    frame: pl.DataFrame, columns: Sequence[Column], first_row: int = 0
) -> tuple[Floats, dict[str, pl.Series]]:
    """The numbers, and for each column that has any, the rows that could not be read."""
    cells = {column.name: column for column in frame}
    # One cast for all the columns that may need no more.
    simple = [
        column.name
        for column in columns
        if column.kind != "date" and (cells[column.name].dtype.is_numeric() or _is_point_text(cells, column))
    ]
    cast = {column.name: column for column in frame.select(pl.col(simple).cast(pl.Float64, strict=False))}
    numbers, unreadable = np.empty((frame.height, len(columns)), order="F"), {}
    for place, column in enumerate(columns):
        raw, values = cells[column.name], cast.get(column.name)
        if values is None or values.null_count() > raw.null_count():
            is_date = column.kind == "date"
            values = (
                _dates(raw, column, first_row) if is_date else to_numbers(raw, column.decimal, column.unit)
            )
            gaps = values.is_null().arg_true()
            if len(rows := gaps.filter(~is_blank(raw.gather(gaps)))):
                unreadable[column.name] = rows
        numbers[:, place] = values.to_numpy()
    if np.isinf(numbers).any():
        row, place = np.argwhere(np.isinf(numbers))[0].tolist()
        raise _fault(
            cells[columns[place].name], row, first_row, "is infinite. Correct it, or leave it empty."
        )
    return numbers, unreadable


def _dates(cells: pl.Series, column: Column, first_row: int) -> pl.Series:
    day_first = column.day_first
    if day_first is None:
        day_first, doubtful = date_order(cells)
        if day_first is None and len(doubtful):
            remedy = "Write it as 2024-01-31, or set day_first."
            raise _fault(cells, doubtful[0], first_row, f"may have the day or the month first. {remedy}")
    return to_dates(cells, bool(day_first))


def _is_point_text(cells: dict[str, pl.Series], column: Column) -> bool:
    return cells[column.name].dtype == pl.String and column.decimal == "."


def read_vectors(cells: pl.Series, places: int, first_row: int = 0) -> Floats:
    """Shape (rows, places), with zeros for an empty cell."""
    lists = to_lists(cells)
    lengths = lists.list.len().fill_null(0).to_numpy()
    wrong = (lengths != places) & (lengths != 0)
    vectors = np.zeros((len(cells), places))
    if not wrong.any() and lengths.any():
        vectors[lengths > 0] = lists.filter(lengths > 0).explode().to_numpy().reshape(-1, places)
        wrong = ~(np.abs(vectors) < 1e30).all(axis=1)
    if wrong.any():
        raise _fault(
            cells, int(wrong.argmax()), first_row, f"is not a list of {places} finite numbers. Correct it."
        )
    return vectors


def _fault(cells: pl.Series, row: int, first_row: int, what: str) -> InvalidInput:
    value = as_text(cells.slice(row, 1)).item()
    return InvalidInput(
        f"{quoted(value)} in row {first_row + row + 1:,} of column {quoted(cells.name)} {what}"
    )
