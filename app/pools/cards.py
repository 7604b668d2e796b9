"""A cache from which one row of a pool is quick to read, however many rows and columns there are."""

import json
import math
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from halfwise.app.encoding.columns import Column
from halfwise.app.pools import folder as files
from halfwise.app.pools.options import PoolSummary
from halfwise.app.tables.write import replacing

_BLOCK_ROWS = 64  # to show one row, this many are read
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


def shown_columns(summary: PoolSummary) -> list[Column]:
    return [column for column in summary.columns if column.kind != "label"]


def write_cards(folder: Path, summary: PoolSummary, report: Callable[[float], None]) -> None:
    with replacing(folder / files.CARDS) as draft, ExitStack() as stack:
        file = stack.enter_context(pa.output_stream(draft, compression=None, buffer_size=2**20))
        writer, left = None, None
        for start, batch in files.row_batches(folder, [column.name for column in shown_columns(summary)]):
            report(start / summary.rows)
            rows = _packed(batch.to_arrow())
            rows = pa.concat_tables([left, rows]).combine_chunks() if left else rows
            is_last = start + batch.height == summary.rows
            whole = len(rows) if is_last else len(rows) // _BLOCK_ROWS * _BLOCK_ROWS
            writer = writer or stack.enter_context(pa.ipc.new_file(file, rows.schema))
            writer.write_table(rows.slice(0, whole), max_chunksize=_BLOCK_ROWS)
            left = rows.slice(whole)


def _packed(table: pa.Table) -> pa.Table:
    """Arrow takes its time for each column, so those of one type become one list, named by their places."""
    groups, lists = defaultdict(list), {}
    for place, field in enumerate(table.schema):
        groups[field.type].append(place)
    for places in groups.values():
        cells = pa.concat_arrays([chunk for place in places for chunk in table.column(place).chunks])
        by_row = np.arange(len(cells), dtype=np.int32).reshape(len(places), -1).T.ravel()
        lists[json.dumps(places)] = pa.FixedSizeListArray.from_arrays(cells.take(by_row), len(places))
    return pa.table(lists)


class Cards:
    def __init__(self, folder: Path, summary: PoolSummary) -> None:
        # Read, not mapped: each row that was ever shown would keep its neighbours in memory.
        options = pa.ipc.IpcReadOptions(use_threads=False)
        self._file = pa.ipc.open_file(pa.OSFile(str(folder / files.CARDS)), options=options)
        self._lock = threading.Lock()
        places = np.argsort([place for name in self._file.schema.names for place in json.loads(name)])
        self._columns = [
            (column.name, place, column.decimal if column.kind in ("number", "embedding") else None)
            for column, place in zip(shown_columns(summary), places.tolist(), strict=True)
        ]

    def of(self, row: int) -> dict[str, Any]:
        block, within = divmod(row, _BLOCK_ROWS)
        with self._lock:
            batch = self._file.get_batch(block)
        cells = [cell for lists in batch.columns for cell in lists[within].as_py()]
        return {name: _json_value(cells[place], decimal) for name, place, decimal in self._columns}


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
