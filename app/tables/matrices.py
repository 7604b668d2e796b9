"""Files that hold a matrix: NumPy's .npy, and libsvm's lines of `label index:value`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from halfwise.app.tables.names import distinct_names
from halfwise.app.tables.options import BATCH_CELLS, Reading
from halfwise.core.errors import InvalidInput

LIBSVM_START = re.compile(
    rb"(#.*\n|\s)*([-+]?[\d.]+\s+)+(qid:\d+ +)?\d+:[-+.\deE]+([ \t]+\d+:|\s*\n[-+]?\d+ +\d+:)"
)


def frame_of_matrix(matrix: NDArray[Any]) -> pl.DataFrame:
    if matrix.dtype.names and matrix.ndim == 1:
        return pl.DataFrame(np.array(matrix))
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "biufU":
        raise InvalidInput(
            f"The array has shape {matrix.shape} and type {matrix.dtype}. "
            "Give real numbers in shape (rows, columns)."
        )
    columns = np.array(np.atleast_2d(matrix.T), dtype=matrix.dtype.newbyteorder("="), order="C")
    return pl.DataFrame(dict(zip(distinct_names([None] * len(columns)), columns, strict=True)))


def read_npy(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    rows, *others = np.load(path, mmap_mode="r", allow_pickle=False).shape
    width = max(1, int(np.prod(others)))
    reading.limits.check_shape(rows, width)
    for start in range(0, rows, step := BATCH_CELLS // width):
        # Mapped anew each time, so that the pages read so far leave memory.
        yield frame_of_matrix(np.load(path, mmap_mode="r", allow_pickle=False)[start : start + step])


def read_libsvm(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    """The columns are `label`, and `feature_N` for each index N as the file counts them."""
    from sklearn.datasets import load_svmlight_file

    with path.open("rb") as file:
        try:
            features, labels = load_svmlight_file(file, zero_based=True)
        except (ValueError, OverflowError) as error:
            read = file.tell()
            file.seek(0)
            line = file.read(read - 1).count(b"\n") + 1
            raise InvalidInput(f"Line {line:,} is not `label index:value …` ({error}). Correct it.") from None
    rows, width = features.shape
    reading.limits.check_shape(rows, width)
    first = 0 if (features.indices == 0).any() else 1
    names = [f"feature_{index}" for index in range(first, width)]
    label = pl.Series("label", labels.astype(np.int64) if (labels % 1 == 0).all() else labels)
    for start in range(0, rows, step := BATCH_CELLS // width):
        dense = features[start : start + step].toarray()[:, first:]
        yield pl.DataFrame(dense, schema=names, orient="row").insert_column(0, label[start : start + step])
