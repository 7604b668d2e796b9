"""What the adaptive learner costs in CPU time, on one core. Refits are included, in the foreground."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from halfwise.core.learners.adaptive.learner import Adaptive, warm_up
from halfwise.core.learners.protocol import Answer
from halfwise.core.sources.pool import Pool

CASES = [  # rows, columns, their kind, labels, annotators at work
    (10_000, 5, "number", 400, 1),
    (100_000, 20, "number", 1000, 1),
    (100_000, 20, "number", 1000, 5),
    (1_000_000, 128, "number", 400, 1),
    (50_000, 1536, "embedding", 400, 1),
    (100_000, 20, "number", 1000, 200),
    (100_000, 20, "number", 20_000, 1),
]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(rows: int, columns: int, kind: str, labels: int, people: int) -> list[str]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns), dtype=np.float32)
    x[:, :10] *= 3 if kind == "embedding" else 1
    truth = np.where(x[:, :10].sum(axis=1) > 0, 1, -1)
    answers = np.where(rng.random(rows) < 0.2, -truth, truth).tolist()
    pool = Pool(x, (kind,) * columns)
    first = milliseconds(lambda: Adaptive(pool).ask())
    learner, told = Adaptive(pool), []
    held = deque(learner.ask(people))

    def step() -> None:
        name, query = str(len(told) % people), held.popleft()
        told.append(Answer(query, answers[query.item], name))
        learner.tell(told[-1])
        held.extend(learner.ask(annotator=name, pending=list(held)))

    steps = [milliseconds(step) for _ in range(labels)]
    snapshot, restored, replayed = learner.snapshot(), Adaptive(pool), Adaptive(pool)
    once = [
        first,
        milliseconds(lambda: (restored.restore(snapshot), restored.ask())),
        milliseconds(lambda: (replayed.tell(*told), replayed.ask())),
        milliseconds(lambda: learner.ask(1000)),
    ]
    error = np.mean((learner.model().scores(x[:10_000]) > 0) != (truth[:10_000] > 0))
    times = [f"{np.mean(steps):.1f}", *(f"{ms:,.0f}" for ms in (np.percentile(steps, 99), *once))]
    return [f"{rows:,} × {columns:,}", f"{labels:,}", str(people), *times, f"{error:.1%}"]


if __name__ == "__main__":
    warm_up()
    print("| Pool | Labels | People | Mean | p99 | First query | Restore | Replay | Batch of 1,000 | Error |")
    with threadpool_limits(1):
        for case in CASES:
            print("|", " | ".join(measure(*case)), "|", flush=True)
