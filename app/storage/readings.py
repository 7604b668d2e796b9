"""Saved readings of a session's progress. They only save time: any of them may be lost."""

from typing import Any

from sqlalchemy import Connection, delete, insert, select

from halfwise.app.storage.schema import readings


def by_fingerprint(db: Connection, session_id: str) -> dict[str, Any]:
    found = select(readings.c.fingerprint, readings.c.reading).where(readings.c.session_id == session_id)
    return dict(db.execute(found).all())


def save(db: Connection, session_id: str, labels: int, fingerprint: str, reading: Any) -> None:
    """The caller holds the session's lock. Another reading at as many labels is of an undone past."""
    db.execute(delete(readings).where(readings.c.session_id == session_id, readings.c.labels == labels))
    db.execute(
        insert(readings).values(
            session_id=session_id, labels=labels, fingerprint=fingerprint, reading=reading
        )
    )
