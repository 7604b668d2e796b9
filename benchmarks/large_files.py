"""Time and memory from a large file to a pool that is ready, and how both grow with the file.

uv run --group bench python -m benchmarks.large_files
"""

import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from halfwise.app.pools.ingest import ingest
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepare import prepare
from halfwise.app.pools.prepared import PreparedPool


def numbers(rows: int) -> pl.DataFrame:
    x = np.random.default_rng(0).standard_normal((128, rows), dtype=np.float32)
    return pl.DataFrame({f"x{place}": column for place, column in enumerate(x)})


def export(rows: int) -> pl.DataFrame:
    """What a business system gives: ids, a date, numbers with gaps, and categories small and large."""
    rng = np.random.default_rng(0)
    columns = {
        "id": "order-" + pl.Series(rng.permutation(rows)).cast(pl.String),
        "day": pl.Series(rng.integers(18_000, 20_000, rows)).cast(pl.Date),
        "shop": "shop " + pl.Series(rng.zipf(1.2, rows) % 10_000).cast(pl.String),
    }
    for place in range(5):
        columns[f"kind{place}"] = pl.Series(["new", "paid", "sent, late", "lost"]).gather(
            rng.integers(4, size=rows)
        )
    for place in range(20):
        amounts = pl.Series(rng.lognormal(3, 1, rows))
        columns[f"amount{place}"] = amounts.scatter(rng.integers(rows, size=rows // 20), None)
    return pl.DataFrame(columns)


CASES: list[tuple[Callable[[int], pl.DataFrame], str, int]] = [
    (numbers, "parquet", 1_000_000),
    (numbers, "csv", 412_000),
    (export, "csv", 1_940_000),
]


def write(table: Callable[[int], pl.DataFrame], rows: int, path: Path) -> None:
    if path.suffix == ".csv":
        table(rows).write_csv(path, float_precision=6)
    else:
        table(rows).write_parquet(path, row_group_size=rows)  # one group, as pandas writes it


def measure(path: Path, options: PoolOptions) -> str:
    folder = path.with_name("pool")
    start, cpu = time.perf_counter(), time.process_time()
    ingest(path, None, options, folder)
    read = time.perf_counter() - start
    prepare(folder)
    pool = PreparedPool(folder)
    ready, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024

    rows = np.random.default_rng(0).integers(pool.summary.rows, size=1000)
    start = time.thread_time()
    for row in rows:
        pool.data([row])
    shown = time.thread_time() - start
    return (
        f"{path.stat().st_size / 1e6:.0f} MB | {read:.1f} s | {ready:.1f} s | {cpu:.1f} s | "
        f"{peak / 1e6:.0f} MB | {pool.source.x.nbytes / 1e6:.0f} MB | {shown:.2f} ms"
    )


def in_new_process(function: Callable, *arguments: object) -> object:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


if __name__ == "__main__":
    print("| File | Rows | Size | Read | Ready | CPU | Peak memory | Matrix | Show a row |")
    for table, format, most in CASES:
        for rows in (most // 10, most):
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch) / f"rows.{format}"
                in_new_process(write, table, rows, path)
                options = PoolOptions(id_column="id" if table is export else None)
                print(
                    f"| {table.__name__}.{format} | {rows:,} | {in_new_process(measure, path, options)} |",
                    flush=True,
                )
