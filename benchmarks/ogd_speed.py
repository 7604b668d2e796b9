"""How fast ogd runs in process, in CPU time on one core."""

import tempfile
import time
from pathlib import Path
from typing import get_args

import numpy as np
from threadpoolctl import threadpool_limits

from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation.compiled import run_ogd
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Distribution, Stream
from halfwise.core.sources.stream_band import draw

SETTINGS = OgdSettings(noise=Massart(eta=0.2), epsilon=0.01)
FLIPS = MassartFlips(eta=0.2)


def seconds(work, *arguments, repeats=1):
    work(*arguments)  # loads the kernels
    start = time.process_time()
    for _ in range(repeats):
        work(*arguments)
    return (time.process_time() - start) / repeats


def streams():
    print("| Stream, d = 20 | Labels a second | µs a point, b = 0.5 | b = 1e-9 |\n| --- | --- | --- | --- |")
    rng, schedule = np.random.default_rng(0), make_schedule(20, SETTINGS)
    for distribution in get_args(Distribution):
        stream = Stream(distribution=distribution, dimension=20)
        oracle = SimulatedOracle(stream, FLIPS, seed=0)
        run = seconds(run_ogd, stream, schedule, oracle, [schedule.labels], rng, repeats=300)
        wide, thin = (10 * seconds(draw, stream, 100_000, rng, oracle.target, b) for b in (0.5, 1e-9))
        print(f"| {distribution} | {schedule.labels / run:,.0f} | {wide:.2f} | {thin:.2f} |")


def large_pool(folder):
    path = Path(folder) / "x.npy"
    x = np.lib.format.open_memmap(path, "w+", np.float32, (1_000_000, 128))
    np.random.default_rng(0).standard_normal(out=x, dtype=np.float32)
    del x
    pool = Pool(np.load(path, mmap_mode="r"), ("number",) * 128)
    learner, oracle, times = Ogd(pool, SETTINGS), SimulatedOracle(pool, FLIPS, seed=0), []
    queries = learner.ask()
    while queries:
        answer = Answer(queries[0], oracle.answer(queries[0]))
        start = time.process_time()
        learner.tell(answer)
        queries = learner.ask()
        times.append(1000 * (time.process_time() - start))
    print(
        f"\nA memory-mapped pool of 1M × 128, a label and the next query: median {np.median(times):.2f} ms, "
        f"99th percentile {np.quantile(times, 0.99):.2f} ms. "
        f"Error {oracle.error(learner.model()):.2%} after {len(times):,} labels."
    )


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        streams()
        large_pool(scratch)
