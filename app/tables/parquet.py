"""Parquet, a batch at a time however large its row groups are."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halfwise.app.tables.options import BATCH_CELLS, Limits, Reading

_BATCH_BYTES = 2**26


def read_parquet(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    with _open(path) as file:
        rows, values, size = file.metadata.num_rows, 0, 0
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            values += sum(group.column(column).num_values for column in range(group.num_columns))
            size += group.total_byte_size
        reading.limits.check_shape(rows, values // max(rows, 1))
        reading.limits.check_bytes(size)
        size += _text_bytes(path, file, reading.limits)

        batch_rows = max(1, min(BATCH_CELLS * rows // max(values, 1), _BATCH_BYTES * rows // max(size, 1)))
        for batch in file.iter_batches(batch_rows, use_threads=False):
            yield pl.DataFrame(batch)


def _open(path: Path, dictionaries: list[str] | None = None) -> pq.ParquetFile:
    return pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False, read_dictionary=dictionaries)


def _text_bytes(path: Path, file: pq.ParquetFile, limits: Limits) -> int:
    """The size of all text, without unpacking it: a long text in a million rows is stored only once."""
    total = 0
    for name in [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]:
        with _open(path, [name]) as packed:
            for batch in packed.iter_batches(columns=[name], use_threads=False):
                total += _dictionary_bytes(batch.column(0))
                limits.check_bytes(total)
    return total


def _dictionary_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.StructArray):
        return sum(map(_dictionary_bytes, values.flatten()))
    return _dictionary_bytes(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)
