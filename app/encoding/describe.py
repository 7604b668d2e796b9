"""Describes the columns of a table, and tells the user what was assumed."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl

from halfwise.app.encoding.cells import decimal_mark, is_blank, to_numbers
from halfwise.app.encoding.columns import Column, Kind
from halfwise.app.encoding.dates import date_order
from halfwise.app.encoding.roles import ID_NAME, describe_column, is_mostly_read
from halfwise.app.tables.names import find_columns, listed, name_by_place, quoted
from halfwise.app.tables.options import Reading, ReadOptions

_FEWEST_EMBEDDING_COLUMNS = 32


def describe_columns(sample: pl.DataFrame, given: Mapping[str, Kind], reading: Reading) -> list[Column]:
    """A `Column` for each of the sample's. `given` has the roles that the user chose."""
    proven = _proven_marks(sample)
    # A column of only such as 1.234 and 5.678 is read as the others are.
    usual = max(".,", key=list(proven.values()).count)
    marks = {name: reading.options.decimal or proven.get(name, usual) for name in sample.columns}
    columns = [describe_column(cells, given.get(cells.name), marks[cells.name], reading) for cells in sample]

    inferred = [column for column in columns if column.name not in given]
    better: dict[str, Kind] = dict.fromkeys(_embedding_columns(sample, inferred, reading), "embedding")
    if not any(column.is_feature for column in columns):
        better = {each.name: "text" for each in inferred if _could_be_text(each)}
    overflow = _overflow(sample, inferred)
    better |= dict.fromkeys(overflow, "ignored")
    empty = [each.name for each in columns if each.kind == "ignored" != given.get(each.name)]
    columns = [each.model_copy(update={"kind": better.get(each.name, each.kind)}) for each in columns]

    ids = [each.name for each in columns if each.kind == "id" != given.get(each.name)]
    numbers = [each.name for each in columns if each.kind == "number"]
    _note(reading, "Not used as features, since they look like ids or row numbers", ids)
    _note(reading, "Ignored, since they are empty", empty)
    _note(reading, "Ignored, since they have no name and are almost empty", overflow)
    _note(
        reading,
        "Read with decimal commas",
        [name for name in numbers if marks[name] == proven.get(name) == ","],
    )
    if not proven and not reading.options.decimal:
        typed = sample.select(pl.selectors.by_name(numbers) & pl.selectors.string())
        commas = [cells.name for cells in typed if cells.str.contains(r"\d,\d{3}").any()]
        _note(reading, "A comma, as in 1,234, was read as a thousands mark (or else set decimal) in", commas)
    return columns


def as_written_in(sample: pl.DataFrame, columns: Sequence[Column], options: ReadOptions) -> list[Column]:
    """A model's columns, with the decimal marks and the order of dates that a new file has."""
    named = dict(zip(find_columns([each.name for each in columns], sample.columns), columns, strict=True))
    proven = _proven_marks(sample.select(name for name, each in named.items() if each.kind != "category"))
    # Where one column shows that the mark has changed, those that show nothing follow it.
    changed = next((mark for name, mark in proven.items() if mark != named[name].decimal), None)
    written = []
    for name, column in named.items():
        decimal = options.decimal or proven.get(name) or changed or column.decimal
        shown = date_order(sample[name])[0] if column.kind == "date" else None
        orders = [order for order in (options.day_first, shown, column.day_first) if order is not None]
        written.append(column.model_copy(update={"decimal": decimal, "day_first": next(iter(orders), None)}))
    return written


def _note(reading: Reading, what: str, names: Collection[str]) -> None:
    if names:
        reading.note(f"{what}: {listed(names)}.")


def _proven_marks(sample: pl.DataFrame) -> dict[str, str]:
    """The decimal mark of each column of typed numbers that shows which it is."""
    typed = sample.head(2000).select(pl.selectors.string())
    marks = ((cells, decimal_mark(cells)) for cells in typed)
    return {cells.name: mark for cells, mark in marks if mark and _holds_numbers(cells, mark)}


def _holds_numbers(cells: pl.Series, mark: str) -> bool:
    """Or numbers with a unit. Dates such as 31.01.2024 and sentences say nothing about the other columns."""
    if cells.cast(pl.Float64, strict=False).null_count() == cells.null_count():
        return True
    bare = cells.drop_nulls().head(200).str.replace(r"\s?\p{L}{1,6}$", "")
    return is_mostly_read(to_numbers(bare.filter(~is_blank(bare)), mark))


def _overflow(sample: pl.DataFrame, columns: Sequence[Column]) -> list[str]:
    """Stray cells beside a table with a header. As features, new rows would have to have them too."""
    unnamed = {name for place, name in enumerate(sample.columns, 1) if name == name_by_place(place)}
    if len(unnamed) == sample.width:
        return []
    candidates = [each.name for each in columns if each.is_feature and each.name in unnamed]
    return [name for name in candidates if is_blank(sample[name]).sum() >= 0.98 * sample.height]


def _could_be_text(column: Column) -> bool:
    """Names or web addresses look like ids, but are all that some files have."""
    has_letters = any(map(str.isalpha, "".join(column.samples)))
    return column.kind == "id" and has_letters and not ID_NAME.fullmatch(column.name)


def _embedding_columns(sample: pl.DataFrame, columns: list[Column], reading: Reading) -> list[str]:
    """Many columns with one name and a number, in which every row has unit length, are one embedding."""
    families: dict[str, list[Column]] = {}
    for column in columns:
        if column.kind == "number":
            families.setdefault(column.name.rstrip("0123456789"), []).append(column)
    names, head = [], sample.head(200)
    for family in families.values():
        if len(family) >= _FEWEST_EMBEDDING_COLUMNS:
            x = np.column_stack([to_numbers(head[each.name], each.decimal).to_numpy() for each in family])
            lengths = np.linalg.norm(x.clip(-2, 2), axis=1)
            if np.all(np.abs(lengths - 1) < 0.02) and np.mean(x != 0) > 0.5:  # and so no one-hot code
                names += [each.name for each in family]
                reading.note(f"{quoted(family[0].name)} to {quoted(family[-1].name)} are one embedding.")
    return names
