"""The files of a pool's folder. The durable ones define the pool, and the rest are caches made from them."""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from halfwise.app.encoding.archive import unpack
from halfwise.app.pools.options import PoolSummary
from halfwise.app.tables.write import replacing
from halfwise.core.arrays import Indices
from halfwise.core.errors import HalfwiseError
from halfwise.core.sources.pool import FeatureKind, Pool

ROWS, ITEMS, SUMMARY, ENCODER = "rows.parquet", "items.npz", "summary.json", "encoder.npz"
INGESTED = (ROWS, ITEMS, SUMMARY)
DURABLE = (*INGESTED, ENCODER)

FEATURES, CARDS, IDS = "features.f32", "cards.arrow", "ids.arrow"
WORDS, LENGTHS = "words.arrow", "lengths.f32"
_SEAL = "caches.json"
_SEALED = (ITEMS, SUMMARY, ENCODER, FEATURES, CARDS, IDS, WORDS, LENGTHS)
_CACHE_FORMAT = 2

_SAMPLE_ROWS, _SAMPLE_CELLS, _SAMPLE_BYTES = 20_000, 4_000_000, 2**26


class StaleCache(HalfwiseError):
    """A pool's caches are missing, damaged or of another version. `prepare` makes them anew."""


def seal(folder: Path) -> None:
    with replacing(folder / _SEAL) as draft:
        draft.write_text(_checksums(folder))


def is_sealed(folder: Path) -> bool:
    """Whether the caches are byte for byte those that `prepare` made from these durable files."""
    try:
        return (folder / _SEAL).read_bytes() == _checksums(folder).encode() and (folder / ROWS).exists()
    except FileNotFoundError:
        return False


def _checksums(folder: Path) -> str:
    sums = {"format": _CACHE_FORMAT}
    for name in _SEALED:
        with (folder / name).open("rb") as file:
            sums[name] = 0
            while block := file.read(2**20):
                sums[name] = zlib.crc32(block, sums[name])
    return json.dumps(sums)


def read_summary(folder: Path) -> PoolSummary:
    return PoolSummary.model_validate_json((folder / SUMMARY).read_bytes())


def read_items(folder: Path) -> tuple[Indices, Indices]:
    """The item of each row, and the first row of each item. Items are numbered in the file's order."""
    is_first = np.unpackbits(
        (stored := unpack((folder / ITEMS).read_bytes()))["is_first"], count=int(stored["rows"])
    )
    item_of_row = np.cumsum(is_first, dtype=np.int64) - 1
    item_of_row[is_first == 0] = stored["item_of_copy"]
    return item_of_row, np.flatnonzero(is_first)


def map_features(folder: Path, kinds: tuple[FeatureKind, ...], copies: Indices | None = None) -> Pool:
    matrix = np.memmap(folder / FEATURES, dtype=np.float32, mode="r")
    return Pool(np.asarray(matrix).reshape(-1, len(kinds)), kinds, copies)


def row_batches(folder: Path, columns: Sequence[str] | None = None) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each batch of rows, after the number of its first."""
    for start, table in _row_groups(folder, columns):
        yield start, pl.DataFrame(table)


def sample_rows(folder: Path, among: Indices) -> pl.DataFrame:
    """A random sample of these rows, in the file's order, and of bounded size. Always the same one."""
    metadata = pq.read_metadata(folder / ROWS)
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    fitting = min(_SAMPLE_CELLS // metadata.num_columns, _SAMPLE_BYTES * metadata.num_rows // size)
    count = min(len(among), _SAMPLE_ROWS, max(fitting, 500))
    rows = np.sort(np.random.default_rng(0).choice(among, count, replace=False))
    taken = [table.take(between(rows, start, len(table))) for start, table in _row_groups(folder, None)]
    return pl.DataFrame(pa.concat_tables(taken)).rechunk()


def between(rows: Indices, start: int, count: int) -> Indices:
    """Those of the sorted rows that lie in a batch, counted from its start."""
    return rows[np.searchsorted(rows, start) : np.searchsorted(rows, start + count)] - start


def _row_groups(folder: Path, columns: Sequence[str] | None) -> Iterator[tuple[int, pa.Table]]:
    start = 0
    with pq.ParquetFile(folder / ROWS, pre_buffer=False) as file:
        # By place, since Arrow takes the dot in a name for a path into a nested column.
        places = None if columns is None else [*map(file.schema_arrow.get_field_index, columns)]
        for group in range(file.num_row_groups):
            table = file.reader.read_row_group(group, column_indices=places, use_threads=False)
            yield start, table
            start += len(table)
