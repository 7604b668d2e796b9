"""Finds the role of each column from a sample of its cells, in the file's order."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from halfwise.app.encoding.cells import (
    decimal_mark,
    is_blank,
    tidy,
    to_dates,
    to_levels,
    to_lists,
    to_numbers,
)
from halfwise.app.encoding.columns import Column, Kind
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.names import listed, quoted
from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|index|idx|row([\W_]?(no|num|number))?|#|unnamed: 0)|.*[a-z]I[dD]"
)
_OWN_NUMBERS = re.compile(r"__index_level_\d+__")
_FEWEST_EMBEDDING_COLUMNS = 32


def describe_columns(sample: pl.DataFrame, given: Mapping[str, Kind], reading: Reading) -> list[Column]:
    """A `Column` for each of the sample's. `given` has the roles that the user chose."""
    texts = [cells for cells in sample if cells.dtype == pl.String]
    marks = {
        cells.name: decimal_mark(cells.head(2000).filter(cells.head(2000).str.len_bytes() < 30))
        for cells in texts
    }
    # A column of 1.234 and 5.678 alone is read as the other columns are.
    numeric = [
        mark for name, mark in marks.items() if mark and _mostly(to_numbers(sample[name].head(200), mark))
    ]
    usual = "," if numeric.count(",") > numeric.count(".") else "."
    columns = [
        _describe(
            cells, given.get(cells.name), reading.options.decimal or marks.get(cells.name) or usual, reading
        )
        for cells in sample
    ]
    if not any(column.is_feature for column in columns):  # a list of names or addresses is text after all
        spare = {each.name for each in columns if each.kind == "id" and each.name not in given}
        words = {
            cells.name for cells in texts if cells.name in spare and cells.str.contains(r"\p{L}{2}").any()
        }
        columns = [
            _as(each, "text") if each.name in words and not _ID_NAME.fullmatch(each.name) else each
            for each in columns
        ]
    columns = _with_embedding(sample, columns, given, reading)

    if names := [each.name for each in columns if each.kind == "id" and each.name not in given]:
        reading.note(f"Not used as features, since they look like ids or row numbers: {listed(names)}.")
    if names := [each.name for each in columns if each.kind == "ignored" != given.get(each.name)]:
        reading.note(f"Ignored, since they are empty: {listed(names)}.")
    if names := [
        each.name
        for each in columns
        if each.kind == "number" and each.decimal == "," and marks.get(each.name)
    ]:
        reading.note(f"Read with decimal commas: {listed(names)}.")
    for each in columns:
        if (
            each.kind == "number"
            and each.name in marks
            and not (numeric or marks[each.name] or reading.options.decimal)
        ):
            _note_ambiguous(sample[each.name], reading)
    return columns


def _note_ambiguous(cells: pl.Series, reading: Reading) -> None:
    if len(commas := cells.filter(cells.str.contains(r"\d,\d{3}"))):
        reading.note(
            f"The comma in {quoted(commas[0])} (column {quoted(cells.name)}) was read as a thousands mark. "
            "Set decimal to ',' if it is a decimal comma."
        )


def _as(column: Column, kind: Kind) -> Column:
    return column.model_copy(update={"kind": kind})


def _mostly(values: pl.Series) -> bool:
    return 2 * values.count() > len(values)


def _describe(cells: pl.Series, role: Kind | None, decimal: str, reading: Reading) -> Column:
    if role == "label":
        return Column(name=cells.name, kind="label")
    plain = cells.cast(pl.Float64, strict=False) if cells.dtype == pl.String else cells
    values = cells.filter(~is_blank(plain if plain.null_count() == cells.null_count() else cells))
    samples = as_text(values.head(50)).str.head(80).unique(maintain_order=True).head(3).to_list()
    if role in ("id", "ignored", "category") or (role == "text" and samples):
        return Column(name=cells.name, kind=role, samples=samples)
    if values.is_empty():
        # Levels such as "none" and "unknown" are no numbers, but they are values.
        kind = (
            role
            if role in ("number", "date")
            else "category"
            if (to_levels(cells) != "").any()
            else "ignored"
        )
        return Column(name=cells.name, kind=kind)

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


def _is_readable(parsed: pl.Series, role: Kind | None) -> bool:
    """A few stray cells do not change what a column is."""
    if role:
        return parsed.count() > 0
    return parsed.null_count() <= max(0.1 * len(parsed), 1 if len(parsed) > 3 else 0)


def _as_lists(values: pl.Series) -> dict[str, Any] | None:
    if values.dtype != pl.List and (values.dtype != pl.String or not values.str.contains(r"^\s*\[").all()):
        return None
    lists = to_lists(values.head(1000))
    lists = lists.filter(lists.list.len() > 0)
    if lists.is_empty() or not _mostly(lists.explode()):
        return None
    places = lists.list.len().mode().max()
    return (
        {"kind": "embedding", "places": places}
        if (lists.list.len() == places).to_numpy().mean() > 0.9
        else None
    )


def _as_numbers(values: pl.Series, role: Kind | None, decimal: str) -> dict[str, Any] | None:
    if values.dtype == pl.Boolean and not role:
        return None
    unit, numbers = "", to_numbers(values, decimal)
    if values.dtype == pl.String and not _mostly(numbers):
        units = tidy(values).str.extract(r"^[-+]?[\d.,]*\d( [\p{L}°/]{1,6}\d?|[km]?[gm]|cm|°[CF])$")
        unit = units.drop_nulls().mode().sort()[0].strip() if _mostly(units) else ""
        numbers = to_numbers(values, decimal, unit) if unit else numbers
    if not _is_readable(numbers, role):
        return None
    if not role and (numbers == numbers.floor()).all():
        is_code = values.dtype == pl.String and values.str.contains(r"^0\d+$").any()
        if is_code or _ID_NAME.fullmatch(values.name) or _OWN_NUMBERS.fullmatch(values.name):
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
    given = reading.options.day_first
    month, day = (to_dates(values, first if given is None else given) for first in (False, True))
    dotted = as_text(values).str.contains(r"^\d+\.").any()
    day_first = given if given is not None else (day.count(), dotted) > (month.count(), False)
    if not _is_readable(day if day_first else month, role):
        return None
    if day.count() == month.count() and not day.equals(month):
        reading.note(
            f"The dates in column {quoted(values.name)} were read "
            f"with the {'day' if day_first else 'month'} first. "
            f"Set day_first to {str(not day_first).lower()} if that is wrong."
        )
    return {"kind": "date", "day_first": day_first}


def _kind_of_codes(values: pl.Series) -> Kind:
    """The id of a shop recurs and tells something. The id of a row does not."""
    distinct = values.n_unique() / len(values)
    return "id" if distinct > (0.5 if _ID_NAME.fullmatch(values.name) else 0.95) else "category"


def _kind_of_words(values: pl.Series) -> Kind:
    text = tidy(values)
    # Scripts without spaces count by the character.
    words = (
        text.head(2000).str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\S+").to_numpy().mean()
    )
    levels = text.n_unique()
    distinct = levels / len(text)
    if not _ID_NAME.fullmatch(values.name):
        if words >= 3 and (distinct > 0.5 or (levels > 50 and (words >= 6 or distinct > 0.2))):
            return "text"
        if len(text) < 20:
            return "category"
        if words > 1.3 and distinct > 0.8:
            return "text"
    return _kind_of_codes(text)


def _with_embedding(
    sample: pl.DataFrame, columns: list[Column], given: Mapping[str, Kind], reading: Reading
) -> list[Column]:
    """Many columns of one name and a number, in which every row has the same length, are one embedding."""
    families: dict[str, list[Column]] = {}
    for column in columns:
        if column.kind == "number" and column.name not in given:
            families.setdefault(column.name.rstrip("0123456789"), []).append(column)
    embedded = set()
    for family in families.values():
        if len(family) >= _FEWEST_EMBEDDING_COLUMNS:
            head = sample.head(200)
            x = np.column_stack([to_numbers(head[each.name], each.decimal).to_numpy() for each in family])
            if (
                np.all(np.abs(x) <= 1)
                and np.all(np.abs(np.linalg.norm(x, axis=1) - 1) < 0.02)
                and (x != 0).mean() > 0.5
            ):
                embedded |= {each.name for each in family}
                reading.note(
                    f"{quoted(family[0].name)} to {quoted(family[-1].name)} are used as one embedding."
                )
    return [_as(column, "embedding") if column.name in embedded else column for column in columns]
