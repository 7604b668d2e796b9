"""The slow part of making a pool: fitting its encoder, and building its caches."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import polars as pl
import pyarrow as pa
from filelock import FileLock

from halfwise.app.encoding.archive import pack, unpack
from halfwise.app.encoding.encoder import Encoder
from halfwise.app.pools import folder as files
from halfwise.app.pools.cards import write_cards
from halfwise.app.pools.options import PoolSummary
from halfwise.app.pools.search import write_lengths, write_words
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.options import BATCH_CELLS
from halfwise.app.tables.write import replacing
from halfwise.core.arrays import Indices
from halfwise.core.errors import TooLarge

Progress: TypeAlias = Callable[[float, str], None]

MAX_FEATURES, MAX_MATRIX_BYTES = 20_000, 16 * 2**30
_TEXT_BYTES_AT_ONCE, _EMBEDDED_AT_ONCE = 2**21, 2**17


def prepare(
    folder: Path, progress: Progress = lambda share, step: None, *, text_model: str | None = None
) -> None:
    """Make an ingested folder ready for `PreparedPool`, unless it is.

    `text_model` (None for tf-idf) counts only where the folder has no encoder yet. `progress` is told
    the share that is done and the present step every few seconds, and may raise to stop the work.
    """
    with FileLock(folder / "prepare.lock"):
        if files.is_sealed(folder):
            return
        for draft in folder.glob("*.draft"):  # of a process that was killed
            draft.unlink()
        summary, (_, first_row) = files.read_summary(folder), files.read_items(folder)
        if not (folder / files.ENCODER).exists():
            progress(0, "Fitting the features")
            fitted = Encoder.fit(files.sample_rows(folder, first_row), summary.columns, text_model=text_model)
            _check_size(len(first_row), len(fitted.kinds))
            with replacing(folder / files.ENCODER) as draft:
                draft.write_bytes(pack(fitted.state()))
        encoder = read_encoder(folder)
        _write_features(folder, encoder, first_row, progress)
        write_cards(folder, summary, lambda done: progress(0.9 + 0.1 * done, "Indexing the rows"))
        _write_ids(folder, summary)
        write_words(folder, summary)
        write_lengths(folder, files.map_features(folder, encoder.kinds))
        files.seal(folder)
        pa.default_memory_pool().release_unused()
        progress(1, "Ready")


def read_encoder(folder: Path) -> Encoder:
    return Encoder.from_state(unpack((folder / files.ENCODER).read_bytes()))


def _check_size(items: int, features: int) -> None:
    if features > MAX_FEATURES or 4 * items * features > MAX_MATRIX_BYTES:
        raise TooLarge(
            f"{items:,} items with {features:,} features are past the limit of {MAX_FEATURES:,} features and "
            f"{MAX_MATRIX_BYTES // 2**30} GiB. Ignore some columns, or use a random sample of the rows."
        )


def _write_features(folder: Path, encoder: Encoder, first_row: Indices, progress: Progress) -> None:
    texts = [column.name for column in encoder.columns if column.kind == "text"]
    step = "Embedding the text" if texts else "Computing the features"
    most_rows, done = max(1, BATCH_CELLS // len(encoder.kinds)), 0
    with replacing(folder / files.FEATURES) as draft, draft.open("wb") as file:
        for start, batch in files.row_batches(folder, [column.name for column in encoder.columns]):
            firsts = files.between(first_row, start, batch.height)
            items = batch if len(firsts) == batch.height else batch[firsts]
            size = sum(int(as_text(items[name]).str.len_bytes().sum()) for name in texts)
            fitting = (
                (_EMBEDDED_AT_ONCE if encoder.text_model else _TEXT_BYTES_AT_ONCE)
                * items.height
                // max(size, 1)
            )
            for frame in items.iter_slices(max(1, min(most_rows, fitting))):
                progress(0.05 + 0.85 * done / len(first_row), step)
                file.write(encoder.transform(frame).data)
                done += frame.height


def _write_ids(folder: Path, summary: PoolSummary) -> None:
    """The ids in the rows' order, and again sorted for a binary search. Empty where rows go by number."""
    ids = pl.Series(dtype=pl.String)
    if summary.id_column:
        ids = pl.concat(
            as_text(frame.to_series()) for _, frame in files.row_batches(folder, [summary.id_column])
        )
    order = ids.arg_sort()
    with replacing(folder / files.IDS) as draft, draft.open("wb") as file:
        index = pl.DataFrame({"id": ids, "sorted": ids.gather(order), "row": order})
        index.rechunk().write_ipc(file, record_batch_size=max(1, len(ids)))
