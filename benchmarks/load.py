"""50 simulated annotators who never pause, over 10 sessions, while a 200 MB file is uploaded and prepared.

uv run python -m benchmarks.load [--seconds 300] [--workers 2] [--database SQLite]
"""

import argparse
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import numpy as np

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

SESSIONS, ANNOTATORS = 10, 50


def annotate(server, session_id, number, truth, until):
    """On http.client, the lightest there is, since the crowd shares the server's cores."""
    connection, answers = HTTPConnection(server.url.removeprefix("http://")), flipped(truth, seed=number)
    seconds, statuses, query = [], Counter(), None

    def request(method, path, body=None):
        start = time.perf_counter()
        connection.request(
            method, f"/sessions/{session_id}/{path}", body, {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        reply = json.loads(response.read()) if response.status < 500 else response.read() and {}
        seconds.append(time.perf_counter() - start)
        statuses[method, response.status] += 1
        return reply

    while time.monotonic() < until:
        if query is None:
            query = request("GET", f"query?annotator=simulated-{number}").get("query")
        else:
            body = json.dumps({"query_id": query["id"], "label": int(answers[int(query["item_id"])])})
            query = request("POST", "labels", body.encode()).get("next", {}).get("query")
    return seconds, statuses


def measure(server, folder, seconds):
    x, truth = gaussian_rows(100_000, 20)
    large = as_parquet(gaussian_rows(430_000, 128)[0], folder / "large.parquet")
    assert large.stat().st_size >= 200e6
    client = server.client()
    pool = client.upload(as_parquet(x, folder / "pool.parquet"))
    sessions = [client.create_session(pool.id, seed=seed) for seed in range(SESSIONS)]

    threads, start = ThreadPoolExecutor(ANNOTATORS + 1), time.monotonic()
    crowd = [
        threads.submit(annotate, server, sessions[number % SESSIONS].id, number, truth, start + seconds)
        for number in range(ANNOTATORS)
    ]
    time.sleep(seconds / 10)
    memory = [megabytes(server)]
    upload = threads.submit(lambda: client.upload(large) and time.monotonic() - start - seconds / 10)
    for share in (0.7, 1):
        time.sleep(max(start + share * seconds - time.monotonic(), 0))
        memory.append(megabytes(server))
    times = 1000 * np.concatenate([work.result()[0] for work in crowd])
    statuses = sum((work.result()[1] for work in crowd), Counter())
    assert statuses["POST", 200] == sum(session.labels_used for session in client.sessions())
    return (
        f"{statuses['POST', 200] / seconds:.0f}",
        *(f"{value:.0f}" for value in np.percentile(times, [50, 99])),
        sum(count for (_, status), count in statuses.items() if status != 200),
        server.log.read_text().count("database is locked"),
        ", ".join(f"{value:,.0f}" for value in memory),
        f"{upload.result():.0f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--database", nargs="+", default=["SQLite", "Postgres"])
    options = parser.parse_args()
    print_header(
        "Database",
        "Labels a second",
        "Median, ms",
        "99%",
        "Errors",
        "Locked",
        "MB at 10, 70, 100% of the run",
        "File ready, s",
    )
    for name, folder, url in databases(options.database):
        with Server(folder, database_url=url, workers=options.workers) as server:
            print_row(name, *measure(server, folder, options.seconds))


if __name__ == "__main__":
    main()
