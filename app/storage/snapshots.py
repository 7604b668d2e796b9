"""Saved states of a session's learner. They only save time: any of them may be lost."""

import io
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from halfwise.app.storage.schema import snapshots
from halfwise.core.arrays import State

_KEPT = 3


def pack(state: State) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **state)
    return buffer.getvalue()


def unpack(packed: bytes) -> State:
    """The archive's checksums turn any damage into an error."""
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))


def newest_first(db: Connection, session_id: str) -> Sequence[tuple[int, str]]:
    """How many labels each snapshot has heard, and their fingerprint."""
    found = select(snapshots.c.labels, snapshots.c.fingerprint).where(snapshots.c.session_id == session_id)
    return [(labels, mark) for labels, mark in db.execute(found.order_by(snapshots.c.labels.desc()))]


def get(db: Connection, session_id: str, fingerprint: str) -> bytes | None:
    mine = snapshots.c.session_id == session_id
    packed: bytes | None = db.scalar(
        select(snapshots.c.state).where(mine, snapshots.c.fingerprint == fingerprint)
    )
    return packed


def save(db: Connection, session_id: str, labels: int, fingerprint: str, packed: bytes) -> None:
    """The caller holds the session's lock. Snapshots of as many labels or more are of an undone past."""
    kept = [count for count, _ in newest_first(db, session_id) if count < labels][: _KEPT - 1]
    db.execute(delete(snapshots).where(snapshots.c.session_id == session_id, snapshots.c.labels.not_in(kept)))
    db.execute(
        insert(snapshots).values(session_id=session_id, labels=labels, fingerprint=fingerprint, state=packed)
    )
