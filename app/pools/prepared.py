"""A pool that is ready to be labelled. It is read from its folder as needed, and little stays in memory."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from halfwise.app.pools import folder as files
from halfwise.app.pools.answers import spellings
from halfwise.app.pools.cards import Cards, shown_columns
from halfwise.app.pools.classes import check_classes, parse_label
from halfwise.app.pools.ingest import ingest
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepare import Progress, prepare, read_encoder
from halfwise.app.pools.search import Search
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.options import BATCH_CELLS
from halfwise.core.arrays import Indices, Labels


class PreparedPool:
    """Rows are the file's, and items the learner's: identical rows share one. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        if not files.is_sealed(folder):
            raise files.StaleCache("The pool's caches are missing or damaged. Prepare it again.")
        self.folder = folder
        self.summary = files.read_summary(folder)
        self.classes = self.summary.classes
        self.encoder = read_encoder(folder)
        self.item_of_row, self.first_row = files.read_items(folder)
        copies = np.bincount(self.item_of_row) if self.summary.items < self.summary.rows else None
        self.source = files.map_features(folder, self.encoder.kinds, copies)
        self.search = Search(folder, self.source, self.item_of_row)

        self._ids = pl.DataFrame(pa.ipc.open_file(pa.memory_map(str(folder / files.IDS))).read_all())
        self._cards = Cards(folder, self.summary)

    def row_ids(self, rows: Iterable[int]) -> list[str]:
        if not self.summary.id_column:
            return [str(row) for row in rows]
        return self._ids["id"].gather(np.fromiter(rows, dtype=np.int64)).to_list()

    def find_rows(self, ids: Sequence[str]) -> Indices:
        """The row of each id, and -1 for an id that the pool does not have."""
        wanted = pl.Series([each.encode(errors="backslashreplace").decode() for each in ids], dtype=pl.String)
        if self.summary.id_column:
            places = self._ids["sorted"].search_sorted(wanted).clip(upper_bound=self.summary.rows - 1)
            rows, found = self._ids["row"].gather(places), self._ids["sorted"].gather(places) == wanted
        else:
            rows = wanted.cast(pl.UInt32, strict=False).fill_null(0)
            found = (rows.cast(pl.String) == wanted) & (rows < self.summary.rows)
        return np.where(found.to_numpy(), rows.to_numpy().astype(np.int64), -1)

    def data(self, rows: Iterable[int]) -> list[dict[str, Any]]:
        """Each row as typed, with plain numbers as numbers, and without the label and truth columns."""
        return [self._cards.of(int(row)) for row in rows]

    def labels(self, classes: Sequence[str] | None = None) -> Labels:
        """For each row, the label column's 1 or -1, or else 0."""
        return self._signs(self.summary.label_column, self.summary.label_values, classes or self.classes)

    def truth(self, classes: Sequence[str] | None = None) -> Labels:
        """For each row, the truth column's 1 or -1, or else 0."""
        return self._signs(self.summary.truth_column, self.summary.truth_values, classes or self.classes)

    def _signs(self, name: str | None, values: list[str], classes: Sequence[str]) -> Labels:
        if name is None:
            return np.zeros(self.summary.rows, dtype=np.int8)
        check_classes(name, values, classes)
        signs = []
        for _, frame in files.row_batches(self.folder, [name]):
            cells = frame.to_series()
            known = {cell: parse_label(cell, classes) for cell in spellings(cells)}
            signs.append(as_text(cells).replace_strict(known, default=0, return_dtype=pl.Int8).to_numpy())
        return np.concatenate(signs)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[tuple[Indices, pl.DataFrame]]:
        """The numbers and the cells of all rows, for an export. By default, the columns that are shown."""
        names = [column.name for column in shown_columns(self.summary)] if columns is None else columns
        most_rows = max(1, BATCH_CELLS // self.source.dimension)  # the caller will fetch their features
        for start, batch in files.row_batches(self.folder, names):
            for offset in range(0, batch.height, most_rows):
                frame = batch.slice(offset, most_rows)
                yield start + offset + np.arange(frame.height), frame


def load_pool(
    rows: Path | str | Any,
    options: PoolOptions | None = None,
    *,
    text_model: str | None = None,
    progress: Progress = lambda share, step: None,
) -> PreparedPool:
    """A pool from a file or a data frame, with no server. Its temporary folder lasts as long as it does."""
    folder = Path(tempfile.mkdtemp(prefix="halfwise-"))
    try:
        ingest(rows, None, options or PoolOptions(), folder)
        prepare(folder, progress, text_model=text_model)
        pool = PreparedPool(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(pool, shutil.rmtree, folder, ignore_errors=True)
    return pool
