"""Scores a file of any size, a batch at a time, here or on a cluster."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.cluster import executor
from halfwise.app.encoding.cells import parse_numbers
from halfwise.app.encoding.describe import as_written_in
from halfwise.app.tables.frames import as_frame
from halfwise.app.tables.names import find_columns, quoted
from halfwise.app.tables.options import Reading
from halfwise.app.tables.read import as_invalid_input, read_table
from halfwise.app.tables.write import with_columns
from halfwise.core.errors import InvalidInput

_AHEAD_HERE, _AHEAD_ON_CLUSTER = 2, 32  # batches in flight, which bound the memory


def score_file(
    classifier: Classifier,
    path: Path,
    reading: Reading,
    *,
    keep: Sequence[str] | None = None,
    cluster: str | None = None,
) -> Iterator[pl.DataFrame]:
    """The columns to `keep`, with `prediction` and `probability` (of the positive class) beside them.

    The file is read here and its batches are sent out, so a cluster's workers need no access to it.
    """
    batches = _batches(path, reading)
    first = next(batches)
    stored = _for_file(classifier, first[2], reading).to_bytes()
    waiting: deque[tuple[Path, pl.DataFrame, Future[pl.DataFrame]]] = deque()

    def oldest() -> pl.DataFrame:
        file, kept, scored = waiting.popleft()
        try:
            return with_columns(kept, scored.result())
        except InvalidInput as error:
            raise InvalidInput(f"In {quoted(file.name)}: {error}") from None

    with executor(cluster) as workers:
        for file, first_row, frame in chain([first], batches):
            kept = frame.select(find_columns(dict.fromkeys(keep), frame.columns)) if keep else frame
            waiting.append((file, kept, workers.submit(_score, stored, frame, first_row)))
            if len(waiting) >= (_AHEAD_ON_CLUSTER if cluster else _AHEAD_HERE):
                yield oldest()
        while waiting:
            yield oldest()


def _for_file(classifier: Classifier, sample: pl.DataFrame, reading: Reading) -> Classifier:
    """The file may write its numbers and dates otherwise than the pool did."""
    if classifier.encoder is None:
        return classifier
    columns = as_written_in(sample, classifier.encoder.columns, reading.options)
    lenient = [column for column in columns if column.unreadable]
    names = find_columns([column.name for column in lenient], sample.columns)
    cells = pl.DataFrame([sample[name].alias(each.name) for name, each in zip(names, lenient, strict=True)])
    for name, rows in parse_numbers(cells, lenient)[1].items():
        reading.note(
            f"In column {quoted(name)}, cells such as {quoted(cells[name][rows[0]])} count as missing: "
            f"{len(rows):,} in the first {sample.height:,} rows."
        )
    return replace(classifier, encoder=classifier.encoder.with_columns(columns))


def _batches(path: Path, reading: Reading) -> Iterator[tuple[Path, int, pl.DataFrame]]:
    files, common = _parts(path) if path.is_dir() else ([path], pl.DataFrame())
    for file in files:
        first_row = 0
        for frame in read_table(file, None, reading):
            if absent := [name for name in common.columns if name not in frame.columns]:
                reading.note(f"Not every file has the column {quoted(absent[0])}. It counts as empty there.")
            yield file, first_row, pl.concat([common, frame], how="diagonal_relaxed")
            first_row += frame.height


def _parts(folder: Path) -> tuple[list[Path], pl.DataFrame]:
    """A folder's Parquet files, and an empty frame with the columns and types that fit them all."""
    files, common = [], pl.DataFrame()
    for file in sorted(folder.rglob("[!._]*.parquet")):
        with as_invalid_input(file):
            if file.is_file() and pq.read_metadata(file).num_rows:  # Spark and Dask write empty parts
                files.append(file)
                empty = as_frame(pq.read_schema(file).empty_table())
                common = pl.concat([common, empty], how="diagonal_relaxed")
    if not files:
        raise InvalidInput(f"The folder {quoted(folder)} holds no .parquet file with rows.")
    return files, common


@lru_cache(maxsize=1)
def _classifier(stored: bytes) -> Classifier:
    return Classifier.from_bytes(stored)


def _score(stored: bytes, frame: pl.DataFrame, first_row: int) -> pl.DataFrame:
    classifier = _classifier(stored)
    found = classifier.predictions(frame, first_row=first_row)
    names = pl.Series(classifier.classes).gather((found.labels > 0).astype(np.int64))
    chances = [None] * frame.height if found.probabilities is None else found.probabilities
    return pl.DataFrame({"prediction": names, "probability": pl.Series(chances, dtype=pl.Float64)})
