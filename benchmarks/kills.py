"""SIGKILL at random moments under eight simulated annotators: is an acknowledged label lost or doubled?

uv run python -m benchmarks.kills [KILLS]
"""

import sys
import time

import numpy as np

from benchmarks.serving import as_parquet, databases, gaussian_rows, print_header, print_row
from tests.support.crowd import Crowd
from tests.support.server import Server


def main(kills=100):
    x, truth = gaussian_rows(100_000, 10)
    rng = np.random.default_rng(0)
    print_header("Database", "Kills", "Labels acknowledged", "Lost", "Doubled")
    for name, folder, url in databases():
        with Server(folder, database_url=url) as server, server.client() as client:
            pool = client.upload(as_parquet(x, folder / "pool.parquet"))
            sessions = [client.create_session(pool.id, seed=seed) for seed in range(2)]
            seats = [(sessions[number % 2], f"simulated {number}") for number in range(8)]
            with Crowd(seats, lambda query: int(truth[int(query.item_id)])) as crowd:
                for _ in range(kills):
                    crowd.await_labels(16, from_all=True)
                    time.sleep(rng.uniform(0, 0.2))
                    server.kill()
                    server.start()
            print_row(name, kills, f"{len(crowd.acknowledged):,}", *crowd.lost_and_doubled(sessions))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
