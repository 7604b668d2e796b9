"""What the benchmarks of the server share: synthetic pools, both databases, and the server's memory."""

import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from tests.support.postgres import Postgres


def gaussian_rows(rows, columns, seed=0):
    """The matrix, and each row's side of a random hyperplane."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns), dtype=np.float32)
    return x, np.where(x @ rng.standard_normal(columns, dtype=np.float32) > 0, 1, -1)


def flipped(labels, rate=0.2, seed=1):
    return np.where(np.random.default_rng(seed).random(len(labels)) < rate, -labels, labels)


def as_parquet(x, path):
    pl.DataFrame(x, [f"x{place}" for place in range(x.shape[1])], orient="row").write_parquet(path)
    return path


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="halfwise-benchmark-") as folder:
        yield Path(folder)


def databases(kinds=("SQLite", "Postgres")):
    """The name, a scratch folder and the URL of each kind of database. The default SQLite has no URL."""
    if "SQLite" in kinds:
        with scratch() as folder:
            yield "SQLite", folder, None
    if "Postgres" in kinds:
        with scratch() as folder, Postgres() as postgres:
            yield "Postgres", folder, postgres.new_database()


def megabytes(server):
    """Resident memory of the server and its children, mapped files included."""
    parent, total = psutil.Process(server.process.pid), 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
