"""A file of labels for a pool's rows, such as one that Halfwise exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from halfwise.app.pools.answers import spellings
from halfwise.app.pools.classes import parse_label
from halfwise.app.tables.frames import as_text, tidy
from halfwise.app.tables.names import fold, listed, quoted
from halfwise.app.tables.options import LIMITS, Reading, ReadOptions
from halfwise.app.tables.read import read_table
from halfwise.app.tables.write import without_apostrophes
from halfwise.core.errors import InvalidInput

LABEL_LIMITS = replace(LIMITS, bytes=2**29, rows=2_000_000)


@dataclass(frozen=True)
class LabelFile:
    """One entry in each list for each row that has a label."""

    ids: list[str]
    labels: list[int]
    annotators: list[str | None]
    trusted: list[bool]
    notes: list[str]


def read_labels(
    path: Path, filename: str | None, classes: Sequence[str], id_column: str | None = None
) -> LabelFile:
    """From `item_id` (or `id`, or the pool's) and `label` (or `vote`, or the only other column)."""
    reading = Reading(ReadOptions(header=True), LABEL_LIMITS)
    frames = read_table(path, filename, reading)
    table = pl.concat(_label_columns(frame, id_column, reading) for frame in frames).with_row_index("row", 1)
    if excluded := table["excluded"].sum():
        reading.note(f"{excluded:,} label(s) are marked as excluded, and were skipped.")
        table = table.filter(~pl.col("excluded"))

    signs: dict[str, int] = {}
    for cell in spellings(table["label"]):
        try:
            signs[cell] = parse_label(cell, classes)
        except InvalidInput as error:
            raise InvalidInput(f"Row {table.filter(label=cell)['row'][0]:,}: {error}") from None
    labelled = table.filter(pl.col("label").is_in(list(signs)))
    if labelled["id"].has_nulls():
        raise InvalidInput(
            f"Row {labelled.filter(pl.col('id').is_null())['row'][0]:,} has a label, but no id."
        )
    if blank := table.height - labelled.height:
        reading.note(f"{blank:,} row(s) have no label, and were skipped.")
    signed = [signs[cell] for cell in labelled["label"]]
    ids, annotators, trusted = (labelled[name].to_list() for name in ("id", "annotator", "trusted"))
    return LabelFile(ids, signed, annotators, trusted, reading.notes)


def _label_columns(frame: pl.DataFrame, id_column: str | None, reading: Reading) -> pl.DataFrame:
    cells = {fold(column.name): as_text(column) for column in frame}
    if "label_id" in cells and frame.schema.get("created_at") == pl.String:  # our own export, as CSV
        cells = {name: without_apostrophes(column) for name, column in cells.items()}
    id_name = next((name for name in ("item_id", fold(id_column or "id"), "id") if name in cells), None)
    others = [name for name in cells if name not in (id_name, "annotator", "trusted", "excluded")]
    labels = cells.get("label", cells.get("vote", cells[others[0]] if len(others) == 1 else None))
    if id_name is None or labels is None:
        raise InvalidInput(
            f"A file of labels needs the columns id and label. This has {listed(frame.columns)}."
        )
    if fold(labels.name) not in ("label", "vote"):
        reading.note(f"The labels were taken from column {quoted(labels.name)}.")
    annotators, trusted, excluded = (
        tidy(cells.get(name, labels.clear(frame.height))) for name in ("annotator", "trusted", "excluded")
    )
    return pl.DataFrame(
        {
            "id": cells[id_name],
            "label": labels,
            "annotator": annotators.replace("", None),
            "trusted": _is_yes(trusted),
            "excluded": _is_yes(excluded),
        }
    )


def _is_yes(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(["true", "yes", "1"]).fill_null(False)
