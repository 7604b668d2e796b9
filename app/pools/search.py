"""Finds items by their words or by an example, with two caches that make either one quick scan."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from halfwise.app.pools import folder as files
from halfwise.app.pools.options import PoolSummary
from halfwise.app.tables.frames import as_text, tidy
from halfwise.app.tables.names import fold
from halfwise.app.tables.options import BATCH_CELLS
from halfwise.app.tables.write import replacing
from halfwise.core.arrays import Features, Indices
from halfwise.core.errors import InvalidInput
from halfwise.core.sources.pool import Pool

MOST_WORDS = 32


def write_words(folder: Path, summary: PoolSummary) -> None:
    """All that can be searched of each row, as one text in lower case."""
    names = [each.name for each in summary.columns if each.kind not in ("label", "number", "embedding")]
    schema = pa.schema({"words": pa.string_view()})
    with replacing(folder / files.WORDS) as draft, pa.ipc.new_file(str(draft), schema) as file:
        for _, frame in files.row_batches(folder, names) if names else ():
            cells = pl.DataFrame([*map(as_text, frame)])
            joined = cells.select(words=pl.concat_str(pl.all(), separator="\n", ignore_nulls=True))["words"]
            lower = tidy(joined).str.to_lowercase().to_frame()
            file.write_table(lower.to_arrow(compat_level=pl.CompatLevel.newest()))


def write_lengths(folder: Path, source: Pool) -> None:
    """Each item's squared length. The matrix is read in blocks, since a mapped one would stay in memory."""
    weights = _weights(source)
    at_once = max(1, BATCH_CELLS // source.dimension) * source.dimension
    with (folder / files.FEATURES).open("rb") as matrix, replacing(folder / files.LENGTHS) as draft:
        blocks = iter(lambda: matrix.read(4 * at_once), b"")
        rows = (np.frombuffer(block, np.float32).reshape(-1, source.dimension) for block in blocks)
        np.concatenate([np.square(each) @ weights for each in rows]).tofile(draft)


def _weights(source: Pool) -> Features:
    """In a distance, text counts about as much as all the other features together."""
    is_embedding = np.array(source.kinds) == "embedding"
    return np.where(is_embedding, 1, 1 / max(1, np.sum(~is_embedding))).astype(np.float32)


class Search:
    def __init__(self, folder: Path, source: Pool, item_of_row: Indices) -> None:
        self._x, self._weights, self._item_of_row = source.x, _weights(source), item_of_row
        self._lengths = np.memmap(folder / files.LENGTHS, dtype=np.float32, mode="r")
        words = pa.ipc.open_file(pa.memory_map(str(folder / files.WORDS))).read_all()
        self._words = [pl.Series(chunk) for chunk in words["words"].chunks]

    def by_words(self, words: str, limit: int = 20) -> list[int]:
        """The first items that contain all the words, in any letter case."""
        wanted = set(fold(words.encode(errors="replace").decode()).split())
        if len(wanted) > MOST_WORDS:
            raise InvalidInput(f"Search for {MOST_WORDS} words at most.")
        items: dict[int, None] = {}
        start = 0
        for texts in self._words if wanted else ():
            rows = start + _containing(texts, wanted)
            items |= dict.fromkeys(pl.Series(self._item_of_row[rows]).unique(maintain_order=True)[:limit])
            if len(items) >= limit:
                break
            start += len(texts)
        return list(items)[:limit]

    def like(self, item: int, limit: int = 20) -> list[int]:
        """The other items that lie nearest to this one, the nearest first."""
        # The squared distance, less the item's own squared length.
        distances = self._lengths - self._x @ (2 * self._weights * self._x[item])
        distances[item] = np.inf
        count = min(limit, len(distances) - 1)
        nearest = np.argpartition(distances, count)[:count]
        found: list[int] = nearest[np.argsort(distances[nearest], kind="stable")].tolist()
        return found


def _containing(texts: pl.Series, words: set[str]) -> Indices:
    longest, *others = sorted(words, key=len, reverse=True)  # which is mostly the rarest
    rows = texts.str.contains(longest, literal=True).arg_true()
    for word in others:
        rows = rows.filter(texts.gather(rows).str.contains(word, literal=True))
    return rows.to_numpy().astype(np.int64)
