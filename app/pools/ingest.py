"""Reads and checks an upload. Whatever is wrong with the file or the options is found here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from halfwise.app.encoding.archive import pack
from halfwise.app.encoding.cells import parse_numbers, read_vectors
from halfwise.app.encoding.columns import Column, Kind
from halfwise.app.encoding.describe import describe_columns
from halfwise.app.pools.answers import class_values, flag_answers
from halfwise.app.pools.folder import INGESTED, ITEMS, ROWS, SUMMARY, read_summary, row_batches, sample_rows
from halfwise.app.pools.options import PoolOptions, PoolSummary
from halfwise.app.tables.frames import as_frame, as_text
from halfwise.app.tables.names import find_columns, quoted
from halfwise.app.tables.options import LIMITS, Limits, Reading
from halfwise.app.tables.read import checked, read_table
from halfwise.app.tables.write import save_table
from halfwise.core.errors import Conflict, InvalidInput


def ingest(
    upload: Path | str | Any,
    filename: str | None,
    options: PoolOptions,
    folder: Path,
    *,
    limits: Limits = LIMITS,
) -> PoolSummary:
    """Write the `INGESTED` files of a new pool, from a file or a data frame. A failure leaves none behind."""
    named = [options.id_column, options.label_column, options.truth_column, *options.text_columns]
    reading = Reading(options, limits, expected=[*filter(None, named), *options.ignore_columns])
    if isinstance(upload, str | os.PathLike):
        return _ingest(read_table(Path(upload), filename, reading), options, reading, folder)
    return _ingest(checked(iter([as_frame(upload)]), reading), options, reading, folder)


def reingest(source: Path, options: PoolOptions, folder: Path) -> PoolSummary:
    """A new pool from the rows of another, with other roles. The file is not split anew."""
    reading = Reading(options, notes=list(read_summary(source).file_notes))
    return _ingest((frame for _, frame in row_batches(source)), options, reading, folder)


def _ingest(
    frames: Iterator[pl.DataFrame], options: PoolOptions, reading: Reading, folder: Path
) -> PoolSummary:
    with _new_pool(folder):
        rows = 0
        given: dict[str, Kind] = {}

        def counted() -> Iterator[pl.DataFrame]:
            nonlocal rows, given, options
            for frame in frames:
                if not rows:  # a wrong name is refused before the rest is read
                    options, given = _resolve(options, frame.columns)
                rows += frame.height
                yield frame

        save_table(counted(), folder / ROWS)
        file_notes = list(reading.notes)
        sample = sample_rows(folder, np.arange(rows))
        columns = flag_answers(sample, describe_columns(sample, given, reading), given, reading)
        if not any(column.is_feature for column in columns):
            raise InvalidInput(
                " ".join(["No column is left to learn from. Give one a role.", *reading.notes])
            )
        if options.id_column:
            _check_ids(_whole_column(folder, options.id_column))
        label_values, truth_values = (
            class_values(_whole_column(folder, name)) if name else []
            for name in (options.label_column, options.truth_column)
        )
        columns, hashes = _check_cells(folder, columns, reading)
        items = _write_items(folder, hashes, reading)
        summary = PoolSummary(
            rows=rows,
            items=items,
            columns=columns,
            notes=reading.notes,
            file_notes=file_notes,
            label_values=label_values,
            truth_values=truth_values,
            **options.model_dump(include={"id_column", "label_column", "truth_column"}),
        )
        (folder / SUMMARY).write_bytes(summary.model_dump_json().encode())
        return summary


@contextmanager
def _new_pool(folder: Path) -> Iterator[None]:
    if (folder / SUMMARY).exists():
        raise Conflict("That folder holds a pool already. Give an empty one.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for name in INGESTED:
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # it holds the caller's own files
            folder.rmdir()
        raise


def _resolve(options: PoolOptions, names: list[str]) -> tuple[PoolOptions, dict[str, Kind]]:
    """The options with names as the file spells them, and the role that they give to each column."""
    single: dict[str, Kind] = {"id_column": "id", "label_column": "label", "truth_column": "label"}
    spelled = {key: find_columns([name], names)[0] for key in single if (name := getattr(options, key))}
    asked: list[tuple[str, Kind]] = [(name, single[key]) for key, name in spelled.items()]
    asked += [(name, "text") for name in options.text_columns] + [
        (name, "ignored") for name in options.ignore_columns
    ]
    given: dict[str, Kind] = {}
    patterns = {
        name: role for name, role in options.roles.items() if name.endswith("*") and name not in names
    }
    for wanted, role in [*asked, *(each for each in options.roles.items() if each[0] not in patterns)]:
        name = find_columns([wanted], names)[0]
        if given.setdefault(name, role) != role:
            raise InvalidInput(
                f"Column {quoted(name)} is given two roles, {given[name]} and {role}. Keep one."
            )
    for pattern, role in patterns.items():
        for name in [name for name in names if name.startswith(pattern[:-1])] or find_columns(
            [pattern], names
        ):
            given.setdefault(name, role)
    return options.model_copy(update=spelled), given


def _whole_column(folder: Path, name: str) -> pl.Series:
    return pl.concat(frame.to_series() for _, frame in row_batches(folder, [name]))


def _check_ids(cells: pl.Series) -> None:
    ids, remedy = as_text(cells), "Give each row its own id, or leave out id_column to number the rows."
    if (blank := ids.str.strip_chars().fill_null("") == "").any():
        raise InvalidInput(
            f"Row {blank.arg_true()[0] + 1:,} has no id in column {quoted(ids.name)}. {remedy}"
        )
    if ids.n_unique() < len(ids):
        twice = ids.filter(ids.is_duplicated())[0]
        first, second = (ids == twice).arg_true().head(2) + 1
        raise InvalidInput(f"Rows {first:,} and {second:,} have the same id {quoted(twice)}. {remedy}")


def _check_cells(folder: Path, columns: list[Column], reading: Reading) -> tuple[list[Column], np.ndarray]:
    """Reads every cell as the encoder will. Returns the columns with their counts, and a hash of each row."""
    features = [column for column in columns if column.is_feature]
    numeric = [each for each in features if each.kind not in ("category", "text") and each.places == 1]
    unreadable: dict[str, int] = {}
    examples: dict[str, str] = {}
    hashes = []
    for start, frame in row_batches(folder, [column.name for column in features]):
        for name, rows in parse_numbers(frame, numeric, start)[1].items():
            unreadable[name] = unreadable.get(name, 0) + len(rows)
            examples.setdefault(name, f"{quoted(frame[name][rows[0]])} in row {start + rows[0] + 1:,}")
        for column in features:
            if column.places > 1:
                read_vectors(frame[column.name], column.places, start)
        # 128 bits, so that no two different rows are ever taken for one.
        hashes.append(np.column_stack([frame.hash_rows(seed).to_numpy() for seed in (1, 2)]))
    for column in [column for column in numeric if column.name in unreadable][:20]:
        reading.note(
            f"In column {quoted(column.name)}, {unreadable[column.name]:,} cell(s) are no {column.kind} "
            f"and count as missing, such as {examples[column.name]}."
        )
    counted = [each.model_copy(update={"unreadable": unreadable.get(each.name, 0)}) for each in columns]
    return counted, np.vstack(hashes)


def _write_items(folder: Path, hashes: np.ndarray, reading: Reading) -> int:
    order = np.lexsort(hashes.T)  # stable, so that each run of equal rows starts with the first
    starts = np.r_[True, np.diff(hashes[order], axis=0).any(axis=1)]
    first = np.empty_like(order)
    first[order] = order[starts][np.cumsum(starts) - 1]
    is_first = first == np.arange(len(first))
    items = int(is_first.sum())
    if items < 2:
        raise InvalidInput("A pool needs at least two rows that differ in a feature column.")
    if items < len(first):
        reading.note(
            f"{len(first) - items:,} row(s) repeat another in every feature column. "
            "Such rows are asked once, and share the answer."
        )
    item_of_copy = (np.cumsum(is_first) - 1)[first[~is_first]]
    state = {"rows": np.array(len(first)), "is_first": np.packbits(is_first), "item_of_copy": item_of_copy}
    (folder / ITEMS).write_bytes(pack(state))
    return items
