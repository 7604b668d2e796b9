"""Keeps a learner in step with the labels that count, through undo, restarts and other replicas' work."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from halfwise.app.log.entries import Entry
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.sessions import Setup
from halfwise.app.services.learners import new_learner
from halfwise.app.storage import sessions, snapshots
from halfwise.app.storage.database import Database
from halfwise.core.errors import Unavailable
from halfwise.core.learners.protocol import Answer, Learner, Query

log = logging.getLogger(__name__)

_LABELS_BETWEEN_SNAPSHOTS = 100


def query_of(entry: Entry, pool: PreparedPool | None) -> Query:
    """The subject of an entry, as the learner knows it."""
    if pool is None:
        return Query(x=np.frombuffer(entry.vector or b"", "<f8").copy())
    return Query(item=int(pool.item_of_row[entry.row]))


def answer_of(label: Entry, pool: PreparedPool | None) -> Answer:
    return Answer(query_of(label, pool), label.label, label.annotator, label.trusted, label.purpose)


def fingerprint_of(labels: Sequence[Entry]) -> str:
    text = "".join([f"{label.id}{label.label:+}{label.trusted:d}" for label in labels])
    return hashlib.sha256(text.encode()).hexdigest()


class Trainer:
    def __init__(
        self, database: Database, session_id: str, setup: Setup, pool: PreparedPool | None, start: Entry
    ) -> None:
        self._database = database
        self._session_id = session_id
        self._pool = pool
        self._new_learner = partial(new_learner, setup, pool, start)
        self.learner = self._new_learner()
        self._labels: Sequence[Entry] = ()
        self._heard = 0
        self._saved = 0

    def heard(self) -> Sequence[Entry]:
        return self._labels[: self._heard]

    def has_heard_other_than(self, labels: Sequence[Entry]) -> bool:
        return labels is not self._labels and bool(self._heard) and self.heard() != labels[: self._heard]

    def taught(self, labels: Sequence[Entry]) -> Learner:
        """The same list may have grown since the last call, but not have changed otherwise."""
        if labels is not self._labels and (not self._heard or self.has_heard_other_than(labels)):
            self._rewind(labels)
        self._labels = labels
        if new := labels[self._heard :]:
            # Save before the news, when the learner has done its refits: a restore need not repeat them.
            if self._heard - self._saved >= max(_LABELS_BETWEEN_SNAPSHOTS, self._heard // 10):
                with suppress(Unavailable):
                    self._save(self.heard())
            self.tell(new)
            self._heard += len(new)
        return self.learner

    def tell(self, labels: Sequence[Entry]) -> None:
        self.learner.tell(*(answer_of(label, self._pool) for label in labels))

    def _rewind(self, labels: Sequence[Entry]) -> None:
        """Go to the latest known state that has heard nothing but the first of these labels."""
        with self._database.reading() as db:
            stored = snapshots.newest_first(db, self._session_id)
            usable = (pair for pair in stored if pair[1] == fingerprint_of(labels[: pair[0]]))
            count, fingerprint = next(usable, (0, ""))
            packed = snapshots.get(db, self._session_id, fingerprint)
        if packed is not None:
            try:
                self.learner.restore(snapshots.unpack(packed))
            except Exception:
                log.warning("A snapshot is damaged or outdated: replaying the log.", exc_info=True)
            else:
                self._heard = self._saved = count
                return
        if self._heard or packed is not None:
            self.learner = self._new_learner()
        self._heard = self._saved = 0

    def _save(self, labels: Sequence[Entry]) -> None:
        fingerprint, packed = fingerprint_of(labels), snapshots.pack(self.learner.snapshot())
        with self._database.writing() as db:
            sessions.get(db, self._session_id, lock=True)
            snapshots.save(db, self._session_id, len(labels), fingerprint, packed)
        self._saved = len(labels)
