"""Initialize and Refine as one compiled state machine. The learner and the simulator both drive it.

The stages run in order: one Refine from zero for each candidate, the selection, then the phases.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.ogd.schedule import Refinement, Schedule
from halfwise.core.sources.vectors import dot, normalise

LABELS, BAND, STEP, RADIUS = range(4)  # the columns of `stages`
STAGE, TAKEN, STRAYS = range(3)  # the entries of `counts`
ROUNDING = 1e-9


class Descent(NamedTuple):
    stages: Floats  # (stages, 4): the schedule, which never changes
    counts: Indices  # the stage, the labels that it has taken, and all answers from outside the band
    iterate: Floats
    direction: Floats  # the iterate at unit length, or zero
    start: Floats  # where the stage began
    total: Floats  # the weighted sum of the stage's directions
    candidates: Floats  # (candidates, d)
    mistakes: Indices  # of each candidate, on the selection's labels


def begin(schedule: Schedule, dimension: int) -> Descent:
    def row(run: Refinement) -> tuple[float, ...]:
        return run.labels, run.band, run.step, run.radius or np.inf

    selection = (schedule.selection, np.inf, 0, np.inf)
    stages = [row(schedule.candidate)] * schedule.candidates + [selection, *map(row, schedule.phases)]
    return Descent(
        stages=np.array(stages, dtype=np.float64),
        counts=np.zeros(3, dtype=np.int64),
        iterate=np.zeros(dimension),
        direction=np.zeros(dimension),
        start=np.zeros(dimension),
        total=np.zeros(dimension),
        candidates=np.zeros((schedule.candidates, dimension)),
        mistakes=np.zeros(schedule.candidates, dtype=np.int64),
    )


@njit(cache=True, nogil=True)
def finished(descent: Descent) -> bool:
    return bool(descent.counts[STAGE] == len(descent.stages))


@njit(cache=True, nogil=True)
def band(descent: Descent) -> float:
    """The next point must have |direction·x| at most this. With no direction yet, any point will do."""
    if dot(descent.direction, descent.direction) == 0:
        return np.inf
    return float(descent.stages[descent.counts[STAGE], BAND])


@njit(cache=True, nogil=True)
def learn(descent: Descent, x: Floats, label: int, asked: bool) -> None:
    """Take one answer. One that was not asked for moves the iterate, but not the schedule."""
    if finished(descent):
        return
    counts, stage = descent.counts, descent.counts[STAGE]
    if not asked or abs(dot(descent.direction, x)) > band(descent) + ROUNDING:
        counts[STRAYS] += 1
    if stage == len(descent.candidates):
        for k in range(len(descent.candidates)):
            descent.mistakes[k] += label * dot(descent.candidates[k], x) <= 0
    else:
        step, radius = descent.stages[stage, STEP], descent.stages[stage, RADIUS]
        update(descent.iterate, x, label * step, descent.start, radius)
        normalise(descent.iterate, descent.direction)
    if asked:
        counts[TAKEN] += 1
        # Early iterates still carry the start's error, so the t-th weighs t²: a plain mean takes more labels.
        weight = float(counts[TAKEN]) ** 2
        for i in range(len(x)):
            descent.total[i] += weight * descent.direction[i]
        if counts[TAKEN] == descent.stages[stage, LABELS]:
            _next_stage(descent)


@njit(cache=True, nogil=True)
def update(iterate: Floats, x: Floats, signed_step: float, centre: Floats, radius: float) -> None:
    """The update rule: v ← v + step·y·x, projected onto a ball around the stage's start."""
    squared = 0.0
    for i in range(len(x)):
        iterate[i] += signed_step * x[i]
        squared += (iterate[i] - centre[i]) ** 2
    if squared > radius**2:
        shrink = radius / np.sqrt(squared)
        for i in range(len(x)):
            iterate[i] = centre[i] + shrink * (iterate[i] - centre[i])


@njit(cache=True, nogil=True)
def _next_stage(descent: Descent) -> None:
    stage, selection = descent.counts[STAGE], len(descent.candidates)
    if stage < selection:
        normalise(descent.total, descent.candidates[stage])
    elif stage == selection:
        normalise(descent.candidates[np.argmin(descent.mistakes)], descent.start)
    else:
        normalise(descent.total, descent.start)
    for i in range(len(descent.start)):
        descent.iterate[i] = descent.direction[i] = descent.start[i]
        descent.total[i] = 0
    descent.counts[STAGE] += 1
    descent.counts[TAKEN] = 0


@njit(cache=True, nogil=True)
def learn_all(descent: Descent, points: Floats, labels: Indices, asked: Indices) -> None:
    for row in range(len(points)):
        learn(descent, points[row], labels[row], asked[row] != 0)


@njit(cache=True, nogil=True)
def estimate(descent: Descent, out: Floats) -> None:
    """Write the best guess as of now, at unit length: the stage's mean direction."""
    stage, taken = descent.counts[STAGE], descent.counts[TAKEN]
    normalise(descent.total if taken else descent.direction, out)
    if 0 < stage <= len(descent.candidates):
        # Each candidate starts from nothing, so until one is chosen they speak together.
        for i in range(len(out)):
            out[i] = out[i] * taken / descent.stages[0, LABELS] + descent.candidates[:stage, i].sum()
        normalise(out, out)
