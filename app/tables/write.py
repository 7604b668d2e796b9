"""Frames to a stream of CSV or Parquet bytes."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias
from uuid import uuid4

import polars as pl
import pyarrow.parquet as pq

from halfwise.app.tables.frames import as_text
from halfwise.core.errors import InvalidInput

Format: TypeAlias = Literal["csv", "parquet"]

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
}

# A leading apostrophe is doubled where it would make `'=1` and `=1` come out the same.
_FORMULA = r"^'*(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^\s*[+-]([\d.,]*\d[.,]?([eE][+-]?\d+)?%?)?\s*$"


def write_table(frames: Iterable[pl.DataFrame], format: Format) -> Iterator[bytes]:
    """A piece for each frame. Give at least one frame, which may be empty, and the same columns in all."""
    return _csv(frames) if format == "csv" else _parquet(frames)


def save_table(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """In the format that the name ends in. A failure leaves no partial file."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InvalidInput(f"The name {path.name!r} must end in .csv or .parquet.")
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(write_table(frames, "csv" if path.suffix.lower() == ".csv" else "parquet"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is complete."""
    draft = path.with_name(f"{path.name}.{uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def with_columns(frame: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """The added columns keep their names. One of the user's with such a name becomes `NAME_original`."""
    renamed = {}
    for name in set(frame.columns) & set(added.columns):
        renamed[name] = f"{name}_original"
        while renamed[name] in frame.columns:
            renamed[name] += "_"
    return frame.rename(renamed).hstack(added)


def spreadsheet_safe(cells: pl.Series) -> pl.Series:
    """An apostrophe before each text that a spreadsheet would run as a formula. Signed numbers stay."""
    formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(formula, cells).alias(cells.name) if formula.any() else cells


def without_apostrophes(cells: pl.Series) -> pl.Series:
    """Undoes `spreadsheet_safe`."""
    bare = cells.str.strip_prefix("'")
    return bare.zip_with(spreadsheet_safe(bare) == cells, cells)


def _csv(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        if number == 0:
            header = spreadsheet_safe(pl.Series(frame.columns, dtype=pl.String))
            yield pl.DataFrame([header.to_list()], orient="row").write_csv(include_header=False).encode()
        texts = (column for column in frame if column.dtype in (pl.String, pl.List, pl.Categorical, pl.Enum))
        safe = frame.with_columns(spreadsheet_safe(as_text(column)) for column in texts)
        yield safe.write_csv(include_header=False).encode()


class _Pipe(io.RawIOBase):
    """Collects what Arrow writes, until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _parquet(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    pipe, writer = _Pipe(), None
    for frame in frames:
        table = frame.to_arrow()
        # Dictionaries and statistics cost most of the time, and zstd finds the same repeats.
        writer = writer or pq.ParquetWriter(
            pipe, table.schema, compression="zstd", use_dictionary=False, write_statistics=False
        )
        writer.write_table(table)
        yield pipe.take()
    if writer:
        writer.close()
    yield pipe.take()
