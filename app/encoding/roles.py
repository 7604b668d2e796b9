"""Finds the role of one column from a sample of its cells, in the file's order."""

import re
from typing import Any

import numpy as np
import polars as pl

from halfwise.app.encoding import cells as read
from halfwise.app.encoding.columns import Column, Kind
from halfwise.app.encoding.dates import date_order, to_dates
from halfwise.app.tables.frames import as_text, tidy
from halfwise.app.tables.names import listed, quoted
from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput

ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|index|idx|row([\W_]?(no|num|number))?|#|unnamed: 0)"
    r"|.*[a-z]I[dD]|__index_level_\d+__"
)
_CODE_NAME = re.compile(r"(?i)(.*[\W_])?((zip|post|postal)[\W_]?code|zip|(tele)?phone)")
_UNIT = r"^[-+]?[\d.,]*\d( [\p{L}°/]{1,6}\d?|[km]?[gm]|cm|°[CF])$"
_WORD = rf"[{read.UNSPACED}]|\S+"


def describe_column(cells: pl.Series, role: Kind | None, decimal: str, reading: Reading) -> Column:
    """`role` is the one that the user chose, if any. It must fit the cells."""
    if role == "label":
        return Column(name=cells.name, kind="label")
    plain = cells.cast(pl.Float64, strict=False) if cells.dtype == pl.String else cells
    values = cells.filter(~read.is_blank(plain if plain.null_count() == cells.null_count() else cells))
    samples = as_text(values.head(50)).str.head(80).unique(maintain_order=True).head(3).to_list()
    if role in ("id", "ignored", "category") or role == ("text" if samples else "number"):
        return Column(name=cells.name, kind=role, samples=samples)
    if not samples:
        # Levels such as "none" and "unknown" are no numbers, but they are values.
        return Column(name=cells.name, kind="category" if (read.to_levels(cells) != "").any() else "ignored")

    found = (
        (role in (None, "embedding") and _as_lists(values))
        or (role in (None, "number", "embedding") and _as_numbers(values, role, decimal))
        or (role in (None, "date") and _as_dates(values, role, reading))
    )
    if role and not found:
        raise InvalidInput(
            f"Column {quoted(cells.name)} cannot have the role {role}: "
            f"it holds {listed(samples)}. Choose another."
        )
    return Column(name=cells.name, samples=samples, **(found or {"kind": _kind_of_words(values)}))


def is_mostly_read(parsed: pl.Series) -> bool:
    return 2 * parsed.count() > len(parsed)


def _is_readable(values: pl.Series, parsed: pl.Series, role: Kind | None) -> bool:
    """A few stray cells do not change what a column is, nor does a remark such as "refused" in many."""
    strays = values.filter(parsed.is_null())
    if role or len(strays) == len(values):
        return len(strays) < len(values)
    few = max(0.1 * len(values), 1 if len(values) > 3 else 0)
    return len(strays) <= few or strays.n_unique() <= 0.1 * parsed.n_unique()


def _as_lists(values: pl.Series) -> dict[str, Any] | None:
    if values.dtype != pl.List and (values.dtype != pl.String or not values.str.contains(r"^\s*\[").all()):
        return None
    lists = read.to_lists(values.head(1000))
    lists = lists.filter(lists.list.len() > 0)
    if lists.is_empty() or not is_mostly_read(lists.explode()):
        return None
    places = lists.list.len().mode().max()
    alike = (lists.list.len() == places).sum() > 0.9 * len(lists)
    return {"kind": "embedding", "places": places} if alike and places != 1 else None


def _as_numbers(values: pl.Series, role: Kind | None, decimal: str) -> dict[str, Any] | None:
    if values.dtype == pl.Boolean and not role:
        return None
    unit, numbers = "", read.to_numbers(values, decimal)
    if values.dtype == pl.String and not is_mostly_read(numbers):
        units = tidy(values).str.extract(_UNIT)
        unit = units.drop_nulls().mode().sort()[0].strip() if is_mostly_read(units) else ""
        numbers = read.to_numbers(values, decimal, unit) if unit else numbers
    if not _is_readable(values, numbers, role):
        return None
    if not role and (numbers == numbers.floor()).all():
        is_code = values.dtype == pl.String and values.str.contains(r"^(0\d+|\+\d{9,})$").any()
        if is_code or ID_NAME.fullmatch(values.name) or _CODE_NAME.fullmatch(values.name):
            return {"kind": _kind_of_codes(values)}
        if _counts_rows(numbers.drop_nulls().to_numpy()):
            return {"kind": "id"}
    return {"kind": role or "number", "decimal": decimal if values.dtype == pl.String else ".", "unit": unit}


def _counts_rows(numbers: np.ndarray) -> bool:
    """Whether whole numbers are all different where chance would have repeated some."""
    count = len(numbers)
    if count < 3 or len(np.unique(numbers)) < count or not np.isfinite(numbers).all():
        return False
    steps = np.diff(numbers)
    in_order = bool((steps > 0).all() or (steps < 0).all())
    expected_repeats = count**2 / 2 / (np.ptp(numbers) + 1)
    return expected_repeats > 10 or (in_order and (count >= 50 or bool((steps == 1).all())))


def _as_dates(values: pl.Series, role: Kind | None, reading: Reading) -> dict[str, Any] | None:
    if values.dtype.is_numeric() or values.dtype == pl.List:
        return None
    shown, doubtful = date_order(values)
    day_first = shown if reading.options.day_first is None else reading.options.day_first
    if not _is_readable(values, to_dates(values, bool(day_first)), role):
        return None
    if day_first is None and len(doubtful):
        day_first = False
        reading.note(
            f"The dates in column {quoted(values.name)} were read with the month first. "
            "Set day_first to true if that is wrong."
        )
    return {"kind": "date", "day_first": day_first}


def _kind_of_codes(values: pl.Series) -> Kind:
    """The id of a shop recurs and tells something. The id of a row does not."""
    distinct = values.n_unique() / len(values)
    return "id" if distinct > (0.5 if ID_NAME.fullmatch(values.name) else 0.95) else "category"


def _kind_of_words(values: pl.Series) -> Kind:
    text = tidy(values)
    words = text.head(2000).str.count_matches(_WORD).to_numpy().mean()
    levels = text.n_unique()
    distinct = levels / len(text)
    if not ID_NAME.fullmatch(values.name):
        if words >= 3 and (distinct > 0.5 or (levels > 50 and (words >= 6 or distinct > 0.2))):
            return "text"
        if len(text) < 20:
            return "category"
        if words > 1.3 and distinct > 0.8:
            return "text"
    return _kind_of_codes(text)
