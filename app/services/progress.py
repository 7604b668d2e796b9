"""A session's readings: taken in the background once someone looks, and stored for every replica.

The label loop does nothing for them.
"""

import hashlib
import logging
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise, takewhile
from typing import NamedTuple

from pydantic import TypeAdapter

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.quality import Progress, ProgressPoint
from halfwise.app.services.learners import new_learner, source_of
from halfwise.app.services.live import LiveSession
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.trainer import answer_of, fingerprint_of
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import readings, sessions
from halfwise.core.errors import HalfwiseError
from halfwise.core.learners.adaptive import learner as adaptive
from halfwise.core.quality.probes import probes
from halfwise.core.quality.readings import VERSION, Checkpoint, Reader, Reading, checkpoints, replay

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.7
_GLANCE_SECONDS = 0.2  # A curve is of use before it is complete.
_QUICK_LABELS = 1000  # A process takes one longer reading at a time, which leaves it a core to serve with.
_READING = TypeAdapter(Reading)

_workers: dict[str, threading.Thread] = {}  # by session
_workers_lock, _long_reading = threading.Lock(), threading.Lock()


class Trail(NamedTuple):
    """The readings that are at hand, oldest first."""

    readings: list[Reading]
    due: int  # the labels at the last checkpoint, which the readings may not have reached


def progress_of(here: Workspace, session_id: str, patience: float = _GLANCE_SECONDS) -> Progress:
    try:
        trail = trail_of(here, session_id, patience)
    except Preparing:
        return Progress(points=[], complete=False)
    points = [
        ProgressPoint.model_validate(reading, from_attributes=True)
        for before, reading in pairwise(trail.readings)
        if reading.changed is not None and reading.chosen > before.chosen
    ]
    return Progress(
        points=points, complete=trail.due <= max((one.labels for one in trail.readings), default=0)
    )


def trail_of(here: Workspace, session_id: str, patience: float = PATIENCE_SECONDS) -> Trail:
    """Call it without the session's lock. It waits so many seconds at most for readings that are due."""
    with here.session(session_id) as live:
        live.start()
        labels = list(live.ledger.votes.labels)
    due = _due(labels)
    if len(taken := _stored(live, due)) < len(due):
        _worker(here, session_id).join(patience)
        taken = _stored(live, due)
    return Trail(taken, max((point.labels for point in due.values()), default=0))


def _due(labels: Sequence[Entry]) -> dict[str, Checkpoint]:
    """By a fingerprint of the labels up to there, so that an undo or a change voids the later readings."""
    points, due = checkpoints([label.purpose for label in labels]), {}
    digest = hashlib.sha256(f"{VERSION} {adaptive.VERSION}".encode())
    for before, point in pairwise([Checkpoint(0, 0), *points]):
        digest.update(fingerprint_of(labels[before.labels : point.labels]).encode())
        due[digest.hexdigest()] = point
    return due


def _stored(live: LiveSession, due: dict[str, Checkpoint]) -> list[Reading]:
    with live.database.reading() as db:
        stored = readings.by_fingerprint(db, live.id)
    return [_READING.validate_python(stored[mark]) for mark in takewhile(stored.__contains__, due)]


def _worker(here: Workspace, session_id: str) -> threading.Thread:
    def work() -> None:
        try:
            while _take_readings(here, session_id):
                pass
        except HalfwiseError as error:
            log.info("No readings of session %s: %s", session_id, error)
        except Exception:
            log.exception("A reading of session %s failed.", session_id)
        finally:
            with _workers_lock:
                del _workers[session_id]

    with _workers_lock:
        if session_id not in _workers:
            _workers[session_id] = threading.Thread(target=work, name="readings", daemon=True)
            _workers[session_id].start()
        return _workers[session_id]


def _take_readings(here: Workspace, session_id: str) -> bool:
    """False if none was due. Otherwise more may be, for labels that came meanwhile."""
    with here.session(session_id) as live:
        pool, start, votes = live.pool, live.start(), live.ledger.votes
        labels = list(votes.labels)
    due = _due(labels)
    taken = _stored(live, due)
    if len(taken) == len(due):
        return False
    source, answers = source_of(live.setup, pool), [answer_of(label, pool) for label in labels]
    model_at = replay(new_learner(live.setup, pool, start), answers)
    reader = Reader(answers, source, probes(source, pool.item_of_row if pool else None), model_at)
    for fingerprint, point in list(due.items())[len(taken) :]:
        with _long_reading if point.labels > _QUICK_LABELS else nullcontext():
            taken.append(reader.read(point, taken))
        with here.session(session_id) as live:
            if live.ledger.votes is not votes:
                break
        with live.database.writing() as db:
            sessions.get(db, session_id, lock=True)
            readings.save(db, session_id, point.labels, fingerprint, _READING.dump_python(taken[-1]))
    return True
