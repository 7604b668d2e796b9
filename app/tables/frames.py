"""Brings data frames of any library and type to the few column types that the rest of Halfwise knows."""

from typing import Any

import numpy as np
import polars as pl

from halfwise.app.tables.matrices import frame_of_matrix
from halfwise.app.tables.names import distinct_names
from halfwise.app.tables.records import flatten, frame_of_records
from halfwise.core.errors import InvalidInput


def as_frame(rows: Any) -> pl.DataFrame:
    """From a Polars, pandas or Arrow table, a matrix, or a list of records."""
    if isinstance(rows, pl.DataFrame):
        return plain(rows)
    if hasattr(rows, "iloc"):
        columns = rows.to_frame() if rows.ndim == 1 else rows
        names = distinct_names(map(str, columns.columns))
        return plain(pl.DataFrame([_from_pandas(name, columns.iloc[:, at]) for at, name in enumerate(names)]))
    if hasattr(rows, "__arrow_c_stream__"):
        return plain(pl.DataFrame(rows))
    if isinstance(rows, np.ndarray):
        return plain(frame_of_matrix(rows))
    if isinstance(rows, list | tuple) and all(isinstance(row, dict) for row in rows):
        records = [flatten(row) for row in rows]
        return plain(frame_of_records(records, list({key: None for record in records for key in record})))
    raise InvalidInput("Give the rows as a data frame, a NumPy matrix or a list of {column: value}.")


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype != object:
        return pl.Series(name, column)
    # A column of objects may mix types, as records do.
    return frame_of_records([{name: value} for value in column.where(column.notna(), None)], [name])[name]


def plain(frame: pl.DataFrame) -> pl.DataFrame:
    """With distinct names, and only text, numbers, truth values, dates and lists of numbers."""
    columns = [part for column in frame for part in _plain_columns(column)]
    names = distinct_names(column.name for column in columns)
    return pl.DataFrame([column.alias(name) for name, column in zip(names, columns, strict=True)])


def _plain_columns(column: pl.Series) -> list[pl.Series]:
    dtype = column.dtype
    if dtype.is_numeric() or isinstance(dtype, pl.String | pl.Boolean | pl.Date | pl.Datetime):
        return [column]
    if isinstance(dtype, pl.Struct):
        fields = column.struct.unnest()
        return [
            part for field in fields for part in _plain_columns(field.alias(f"{column.name}.{field.name}"))
        ]
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
        return [column.cast(pl.List(dtype.inner))]
    if isinstance(dtype, pl.Duration):
        return [column.dt.total_milliseconds() / 1000]
    if isinstance(dtype, pl.Binary):  # short ones are ids, and long ones pictures or the like
        size = column.bin.size()
        return [column.bin.encode("hex").zip_with(size <= 64, size.cast(pl.String) + " bytes")]
    if dtype.is_nested() or dtype.is_object():
        return [
            frame_of_records([{column.name: value} for value in column.to_list()], [column.name]).to_series()
        ]
    return [column.cast(pl.String)]


def as_text(column: pl.Series) -> pl.Series:
    """The cells as they would be typed: 7.0, which is how pandas holds a 7 beside a gap, is "7"."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.List:
        return ("[" + column.cast(pl.List(pl.String)).list.join(", ") + "]").alias(column.name)
    return column.cast(pl.String)


def tidy(cells: pl.Series) -> pl.Series:
    """As text in one Unicode form, with no space around it."""
    text = as_text(cells)
    if text.str.len_bytes().sum() > text.str.len_chars().sum():  # ASCII, which is usual, has one form
        text = text.str.normalize("NFKC")
    return text.str.strip_chars(" \t\r\n\0")
