"""ogd on a real table, through a running server and the client: spambase with 20% of its labels flipped."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.tables import trial
from tests.support.server import Server

LEARNER = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.2}, "epsilon": 0.01}
CHECKPOINTS = (400, 1000, 1500)


def errors(client, folder, seed):
    split = trial("spambase", seed, "flip20")
    split.pool.write_csv(folder / "pool.csv")
    pool = client.upload(folder / "pool.csv")
    session = client.create_session(pool.id, learner=LEARNER, seed=seed, budget=CHECKPOINTS[-1])
    for more in np.diff(CHECKPOINTS, prepend=0).tolist():
        session.run(lambda query: int(split.answers[int(query.item_id)]), limit=more)
        predicted = [prediction.label for prediction in session.predict(split.test.to_dicts())]
        yield np.mean(predicted != split.truth)


def main():
    with tempfile.TemporaryDirectory() as scratch, Server(scratch) as server, server.client() as client:
        runs = np.array([list(errors(client, Path(scratch), seed)) for seed in range(8)])
    print("| Labels | Mean test error | Worst of 8 seeds |\n| --- | --- | --- |")
    for labels, column in zip(CHECKPOINTS, runs.T, strict=True):
        print(f"| {labels:,} | {column.mean():.1%} | {column.max():.1%} |")


if __name__ == "__main__":
    main()
