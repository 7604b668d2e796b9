"""The one way in for a file of any format."""

import gzip
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import polars as pl

from halfwise.app.tables.delimited import read_delimited
from halfwise.app.tables.frames import plain
from halfwise.app.tables.matrices import LIBSVM_START, read_libsvm, read_npy
from halfwise.app.tables.names import quoted
from halfwise.app.tables.options import BATCH_CELLS, Reading
from halfwise.app.tables.parquet import read_parquet
from halfwise.app.tables.records import read_records
from halfwise.app.tables.workbook import read_workbook
from halfwise.core.errors import InvalidInput, TooLarge

Reader: TypeAlias = Callable[[Path, Reading], Iterator[pl.DataFrame]]

_MOST_PACKING = 200  # real tables shrink by a factor of 3 to 50


def read_table(
    path: Path, filename: str | None = None, reading: Reading | None = None
) -> Iterator[pl.DataFrame]:
    """The rows in batches with the same columns. Any fault of the file is an `InvalidInput`.

    `filename` stands for the file's name. The contents count for more in finding the format.
    """
    reading = reading or Reading()
    if not path.is_file():
        raise InvalidInput(f"There is no file {quoted(path)}.")
    with as_invalid_input(path, filename):
        yield from checked(_read(path, (filename or path.name).lower(), reading), reading)


@contextmanager
def as_invalid_input(path: Path, filename: str | None = None) -> Iterator[None]:
    """Turns what the libraries raise for a damaged file into an error that a user can act on."""
    try:
        yield
    except (InvalidInput, MemoryError):
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # damage shows as errors of any class
        if isinstance(error, OSError) and error.errno:  # a fault of the disk; Arrow's own have no number
            raise
        cause = str(error).strip().partition("\n")[0].replace(str(path), filename or path.name)
        raise InvalidInput(
            f"{quoted(filename or path.name)} cannot be read ({cause}). Export it again."
        ) from error


def checked(frames: Iterator[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    """The frames with plain columns, in batches of bounded size, while they are within the limits."""
    rows, limits = 0, reading.limits
    for frame in map(plain, frames):
        lists = frame.select(pl.selectors.list().list.len().max().fill_null(0))
        width = frame.width + sum(column.item() for column in lists)
        limits.check_shape(rows + frame.height, width)
        for column in frame.select(pl.selectors.string().str.len_bytes()):
            if column.max() and (long := column > limits.cell_bytes).any():
                raise TooLarge(
                    f"Row {rows + long.arg_true()[0] + 1:,} of column {quoted(column.name)} is longer than "
                    f"the limit of {limits.cell_bytes:,} bytes for a cell. Shorten it."
                )
        rows += frame.height
        yield from frame.iter_slices(max(1, BATCH_CELLS // max(width, 1)))
    if not rows:
        raise InvalidInput("The table has no rows of data.")


def _read(path: Path, name: str, reading: Reading, *, unpacked: bool = False) -> Iterator[pl.DataFrame]:
    reading.limits.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"\x1f\x8b") and not unpacked:
        with tempfile.TemporaryDirectory() as folder:
            yield from _read(_unpack(path, Path(folder) / "unpacked", reading), name, reading, unpacked=True)
    elif (reader := _reader(start, name)) in (read_delimited, read_workbook):
        yield from _without_empty_rows(reader(path, reading), reading)
    else:
        yield from reader(path, reading)


def _reader(start: bytes, name: str) -> Reader:
    if start.startswith(b"PAR1\x15"):
        return read_parquet
    if start.startswith(b"\x93NUMPY"):
        return read_npy
    if start.startswith(b"PK\x03\x04"):
        return read_workbook
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInput("The file is an old or password-protected Office file. Save it as xlsx or CSV.")
    if start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\x80\x04", b"\x80\x05")):
        raise InvalidInput("The file is no table. Give CSV, xlsx, Parquet, JSON Lines, .npy or libsvm.")
    if name.endswith((".parquet", ".npy", ".xlsx")):
        raise InvalidInput(
            f"The file is no {name.rpartition('.')[2]} file. Export it again, or correct its name."
        )
    # Without byte-order marks, white space and the zeros of UTF-16.
    bare = start.translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    if bare.startswith((b'{"', b'[{"')) or name.endswith((".json", ".jsonl", ".ndjson")):
        return read_records
    return read_libsvm if LIBSVM_START.match(start) else read_delimited


def _unpack(path: Path, target: Path, reading: Reading) -> Path:
    with path.open("rb") as raw, gzip.open(raw) as packed, target.open("wb") as file:
        while block := packed.read(2**22):
            file.write(block)
            reading.limits.check_bytes(file.tell())
            if file.tell() > max(2**26, _MOST_PACKING * raw.tell()):
                raise TooLarge(
                    f"The file unpacks to more than {_MOST_PACKING} times its size. Send it unpacked."
                )
    return target


def _without_empty_rows(frames: Iterator[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    """Spreadsheets save rows that were once formatted or cleared."""
    skipped, last = 0, ""
    for frame in frames:
        rows = pl.int_range(frame.height, eager=True)
        for column in frame:
            rows = rows.filter(column.gather(rows).cast(pl.String).str.strip_chars().fill_null("") == "")
            if rows.is_empty():
                break
        skipped += len(rows)
        kept = frame.filter(~pl.int_range(pl.len()).is_in(rows.implode())) if len(rows) else frame
        last = next((str(cell) for cell in kept.row(-1) if cell is not None), "") if kept.height else last
        yield kept
    if re.fullmatch(r"(?i)\s*((grand )?totals?|sum|summe|gesamt):?\s*", last):
        reading.note(f"The last row starts with {quoted(last)}. It was kept; delete it if it is no item.")
    if skipped:
        reading.note(f"{skipped:,} empty row(s) were skipped, and have no row number.")
