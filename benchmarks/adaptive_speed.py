"""What the adaptive learner costs in process, on one core. Refits are included, and run in the foreground."""

import time
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from halfwise.core.learners.adaptive.learner import Adaptive, warm_up
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.sources.pool import Pool

CASES = [  # rows, columns, their kind, labels
    (10_000, 20, "number", 400),
    (1_000_000, 128, "number", 400),
    (100_000, 1536, "embedding", 400),
    (100_000, 20, "number", 20_000),
]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(rows: int, columns: int, kind: str, labels: int) -> str:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns), dtype=np.float32)
    x[:, :10] *= 3
    truth = np.where(x[:, :10].sum(axis=1) > 0, 1, -1)
    answers = np.where(rng.random(rows) < 0.2, -truth, truth).tolist()
    pool = Pool(x, (kind,) * columns)
    first = milliseconds(lambda: Adaptive(pool).ask())
    learner, told = Adaptive(pool), []

    def step() -> None:
        query: Query = learner.ask()[0]
        told.append(Answer(query, answers[query.item]))
        learner.tell(told[-1])

    steps = [milliseconds(step) for _ in range(labels - 5)]
    snapshot = learner.snapshot()
    steps += [milliseconds(step) for _ in range(5)]
    undo = milliseconds(lambda: (learner.restore(snapshot), learner.tell(*told[-5:-1]), learner.ask()))
    fresh = Adaptive(pool)
    replay = milliseconds(lambda: (fresh.tell(*told), fresh.ask()))
    batch = milliseconds(lambda: learner.ask(1000))
    error = np.mean((learner.model().scores(x[:10_000]) > 0) != (truth[:10_000] > 0))
    figures = (f"{ms:,.0f}" for ms in (np.percentile(steps, 99), first, undo, replay, batch))
    return f"| {rows:,} × {columns:,} | {labels:,} | {np.mean(steps):.1f} | {' | '.join(figures)} | {error:.1%} |"


if __name__ == "__main__":
    warm_up()
    print(
        "| pool | labels | ms a label | 99th percentile | first query | undo | replay | batch of 1,000 | error |"
    )
    with threadpool_limits(1):
        for case in CASES:
            print(measure(*case), flush=True)
