"""A pool that is ready to be labelled. It is read from its folder as needed, and little stays in memory."""

import math
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from halfwise.app.pools import folder as files
from halfwise.app.pools.answers import spellings
from halfwise.app.pools.classes import check_classes, parse_label
from halfwise.app.pools.ingest import ingest
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepare import CARD_ROWS, Progress, prepare, read_encoder
from halfwise.app.pools.search import Search
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.options import BATCH_CELLS
from halfwise.core.arrays import Indices, Labels

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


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
        self.source = files.map_features(folder, self.encoder.kinds)
        self.search = Search(folder, self.source, self.item_of_row)

        self._ids = pl.DataFrame(pa.ipc.open_file(pa.memory_map(str(folder / files.IDS))).read_all())
        # Read, not mapped: each row that was ever shown would keep its neighbours in memory.
        options = pa.ipc.IpcReadOptions(use_threads=False)
        self._cards = pa.ipc.open_file(pa.OSFile(str(folder / files.CARDS)), options=options)
        self._cards_lock = threading.Lock()
        self._shown = [
            (column.name, column.decimal if column.kind in ("number", "embedding") else None)
            for column in self.summary.columns
            if column.kind != "label"
        ]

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
        cards = []
        for row in rows:
            block, place = divmod(int(row), CARD_ROWS)
            with self._cards_lock:
                batch = self._cards.get_batch(block)
            cells = zip(self._shown, batch.to_struct_array()[place].as_py().values(), strict=True)
            cards.append({name: _json_value(cell, decimal) for (name, decimal), cell in cells})
        return cards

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
        names = [name for name, _ in self._shown] if columns is None else columns
        most_rows = max(1, BATCH_CELLS // self.source.dimension)  # the caller will fetch their features
        for start, batch in files.row_batches(self.folder, names):
            for offset in range(0, batch.height, most_rows):
                frame = batch.slice(offset, most_rows)
                yield start + offset + np.arange(frame.height), frame


def _json_value(cell: Any, decimal: str | None) -> Any:
    """`decimal` is None unless the column holds numbers."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, str):
        number = _JSON_NUMBER.fullmatch(cell.strip()) if decimal else None
        if number is None or (number[2] and decimal == ","):
            return cell
        return float(cell) if number[2] or number[3] else int(cell)
    if isinstance(cell, int):  # a browser would round a longer one
        return cell if abs(cell) < 2**53 else str(cell)
    if isinstance(cell, list):
        return [_json_value(item, None) for item in cell]
    if isinstance(cell, date):
        return cell.isoformat()
    return None if cell is None else _json_value(str(cell), decimal)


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
