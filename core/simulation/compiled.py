"""A whole `ogd` session on a stream, with its simulated oracle, in compiled code."""

import numpy as np
from numba import njit
from numpy.random import Generator

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.ogd.descent import Descent, band, begin, estimate, finished, learn
from halfwise.core.learners.ogd.schedule import Schedule
from halfwise.core.simulation.flips import Flips, answer_point
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import distribution_code, draw_into


def run_ogd(
    stream: Stream, schedule: Schedule, oracle: SimulatedOracle, checkpoints: Indices, rng: Generator
) -> Floats:
    """Shape (checkpoints, d): the model's weights after each of these rising label counts."""
    weights = np.empty((len(checkpoints), stream.dimension))
    descent, code = begin(schedule, stream.dimension), distribution_code(stream)
    stops = np.array(checkpoints, dtype=np.int64)
    _run(descent, code, oracle.flips, oracle.target, oracle.unrelated, oracle.key, rng, stops, weights)
    return weights


@njit(cache=True, nogil=True)
def _run(
    descent: Descent,
    distribution: int,
    flips: Flips,
    target: Floats,
    unrelated: Floats,
    key: int,
    rng: Generator,
    checkpoints: Indices,
    weights: Floats,
) -> None:
    x = np.empty(len(target))
    told = 0
    for row in range(len(checkpoints)):
        while told < checkpoints[row] and not finished(descent):
            draw_into(distribution, descent.direction, band(descent), rng, x)
            learn(descent, x, answer_point(flips, target, unrelated, key, x), True)
            told += 1
        estimate(descent, weights[row])
