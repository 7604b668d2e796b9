"""A file of labels for a pool's rows, such as one that Halfwise exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from halfwise.app.pools.answers import spellings
from halfwise.app.pools.classes import parse_label
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.names import fold, listed
from halfwise.app.tables.options import LIMITS, Reading, ReadOptions
from halfwise.app.tables.read import read_table
from halfwise.core.errors import InvalidInput

LABEL_LIMITS = replace(LIMITS, bytes=2**29, rows=2_000_000)


@dataclass(frozen=True)
class LabelFile:
    """One entry in each list for each row that has a label."""

    ids: list[str]
    labels: list[int]
    annotators: list[str | None]
    notes: list[str]


def read_labels(
    path: Path, filename: str | None, classes: Sequence[str], id_column: str | None = None
) -> LabelFile:
    """From the columns `item_id` (or `id`, or the pool's), `label` (or `vote`) and perhaps `annotator`."""
    reading = Reading(ReadOptions(header=True), LABEL_LIMITS)
    frames = []
    for frame in read_table(path, filename, reading):
        cells = {fold(column.name): as_text(column) for column in frame}
        ids = next(
            (cells[name] for name in ("item_id", fold(id_column or "id"), "id") if name in cells), None
        )
        labels = cells.get("label", cells.get("vote"))
        if ids is None or labels is None:
            raise InvalidInput(
                f"A file of labels needs the columns id and label. This has {listed(frame.columns)}."
            )
        annotators = cells.get("annotator", labels.clear(frame.height)).str.strip_chars().replace("", None)
        frames.append(pl.DataFrame({"id": ids, "label": labels, "annotator": annotators}))
    table = pl.concat(frames).with_row_index("row", 1)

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
    return LabelFile(labelled["id"].to_list(), signed, labelled["annotator"].to_list(), reading.notes)
