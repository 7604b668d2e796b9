"""A label and the next query over HTTP, durably stored, beside scikit-activeml's step in process.

uv run --group bench python -m benchmarks.latency
"""

import time

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression

from benchmarks.serving import (
    as_parquet,
    databases,
    flipped,
    gaussian_rows,
    megabytes,
    print_header,
    print_row,
)
from tests.support.server import Server

LABELS, SESSIONS = 1000, 20
SHAPES = [(10_000, 20), (100_000, 128), (1_000_000, 128)]
OGD = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.2}, "epsilon": 0.01}


def milliseconds(session, answer, labels=LABELS):
    """From one query to the next, through the Python client."""
    moments = []
    session.run(lambda query: moments.append(time.perf_counter()) or answer(query), limit=labels + 1)
    return 1000 * np.diff(moments)


def peer_milliseconds(x, answers, steps=20):
    labels = np.full(len(x), np.nan)
    labels[:100] = answers[:100]
    model = SklearnClassifier(LogisticRegression(), classes=[-1, 1], random_state=0)
    strategy, times = UncertaintySampling(method="margin_sampling", random_state=0), []
    for _ in range(steps + 1):
        start = time.perf_counter()
        [item] = strategy.query(x, labels, model)
        labels[item] = answers[item]
        times.append(time.perf_counter() - start)
    return 1000 * np.mean(times[1:])


def summary(times):
    return [f"{value:.1f}" for value in (np.median(times), times.mean(), np.percentile(times, 99))]


def on_pool(server, folder, rows, columns):
    x, truth = gaussian_rows(rows, columns)
    answers, client = flipped(truth), server.client()
    pool = client.upload(as_parquet(x, folder / "pool.parquet"))

    def answer(query):
        return answers[int(query.item_id)]

    times = milliseconds(client.create_session(pool.id), answer)
    for seed in range(1, SESSIONS):
        client.create_session(pool.id, seed=seed).run(answer, limit=100)
    memory = f"{megabytes(server):,.0f} of {1.5 * x.nbytes / 1e6 + 500:,.0f}"
    peer = peer_milliseconds(x, answers)
    return *summary(times), f"{peer:.0f}", f"{peer / times.mean():.0f}x", memory


def main():
    print_header("Database", "Session", "Median, ms", "Mean", "99%", "scikit-activeml", "Ratio", "Memory, MB")
    for name, folder, url in databases():
        with Server(folder, database_url=url) as server:
            session = server.client().create_session(source={"dimension": 20}, learner=OGD)
            times = milliseconds(session, lambda query: query.data["x"][0] > 0)
            print_row(name, "ogd, stream, d = 20", *summary(times), "", "", "")
        for rows, columns in SHAPES:
            with Server(folder, database_url=url) as server:
                print_row(name, f"adaptive, {rows:,} × {columns}", *on_pool(server, folder, rows, columns))


if __name__ == "__main__":
    main()
