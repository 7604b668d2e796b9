"""From a large upload to a pool that is ready: time, memory, their growth with the file, and searching it.

uv run python -m benchmarks.large_files [NAME ...]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl
import psutil

from benchmarks.serving import megabytes, print_header, print_row, scratch
from tests.support.server import Server


def numbers(rows: int, columns: int = 128) -> pl.DataFrame:
    x = np.random.default_rng(0).standard_normal((columns, rows), dtype=np.float32)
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


def vectors(rows: int) -> pl.DataFrame:
    x = np.random.default_rng(0).standard_normal((rows, 1536), dtype=np.float32)
    return pl.DataFrame({"embedding": x})


def texts(rows: int) -> pl.DataFrame:
    """200 made-up words each, as frequent as those of a language."""
    rng = np.random.default_rng(0)
    letters = rng.integers(ord("a"), ord("z"), (50_000, 9), dtype=np.uint8).view("S9").ravel()
    words = pl.Series([word[: 2 + place % 8].decode() for place, word in enumerate(letters)])
    drawn = words.gather(rng.zipf(1.15, rows * 200) % len(words))
    return pl.DataFrame({"text": drawn.reshape((rows, 200)).arr.join(" ")})


CASES = {
    "numbers.parquet": (numbers, 1_000_000),
    "numbers.csv": (numbers, 412_000),
    "export.csv": (export, 2_000_000),
    "wide.csv": (partial(numbers, columns=1536), 20_000),
    "vectors.parquet": (vectors, 50_000),
    "texts.csv": (texts, 50_000),
}


def write(table: pl.DataFrame, path) -> None:
    if path.suffix == ".csv":
        table.write_csv(path, float_precision=6)
    else:
        table.write_parquet(path, row_group_size=table.height)  # one group, as pandas writes it


def cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:4])


def upload(server: Server, client, path) -> tuple:
    """The pool, the seconds until it is ready, and the most memory that the server took beyond its own."""
    idle = peak = megabytes(server)
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        pool = thread.submit(client.upload, path, **({"id_column": "id"} if path.stem == "export" else {}))
        while not pool.done():
            peak = max(peak, megabytes(server))
            time.sleep(0.05)
    return pool.result(), time.perf_counter() - start, peak - idle


def milliseconds(search) -> str:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        search()
        times.append(time.perf_counter() - start)
    return f"{1000 * np.median(times):.0f} ms"


def measure(server: Server, path) -> list[str]:
    with server.client() as client:
        cpu = cpu_seconds(server)
        pool, seconds, memory = upload(server, client, path)
        cpu = cpu_seconds(server) - cpu
        matrix = (server.data_dir / "pools" / pool.id / "features.f32").stat().st_size / 1e6
        session = client.create_session(pool.id)
        while (query := session.query().query) is None:
            time.sleep(0.1)
        return [
            *(f"{each:.1f} s" for each in (seconds, cpu)),
            *(f"{each:,.0f} MB" for each in (memory, matrix)),
            milliseconds(partial(session.search, "words that no row has")),
            milliseconds(partial(session.search, like=query.item_id)),
        ]


if __name__ == "__main__":
    print_header("File", "Rows", "Size", "Ready", "CPU", "Memory", "Matrix", "Search by words", "By example")
    for name in sys.argv[1:] or CASES:
        table, most = CASES[name]
        for rows in (most // 10, most):
            with scratch() as folder, Server(folder) as server:
                write(table(rows), path := folder / name)
                print_row(name, f"{rows:,}", f"{path.stat().st_size / 1e6:.0f} MB", *measure(server, path))
