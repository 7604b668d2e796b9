"""Sessions and their logs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from halfwise.app.ids import is_id
from halfwise.app.log.entries import Entry
from halfwise.app.storage.schema import entries, sessions
from halfwise.core.errors import NotFound


class SessionRecord(NamedTuple):
    id: str
    pool_id: str | None
    name: str
    budget: int | None
    lease_seconds: float
    head: int
    labels_used: int
    created_at: float
    updated_at: float


# Every label runs these, so they are built once.
_RECORDS = select(*(sessions.c[name] for name in SessionRecord._fields))
_GET = _RECORDS.where(sessions.c.id == bindparam("session"))
_LOCK = _GET.with_for_update(key_share=True)
_UPDATE = update(sessions).where(sessions.c.id == bindparam("session"))
_APPEND = insert(entries)
_READ = (
    select(*(entries.c[name] for name in Entry._fields))
    .where(entries.c.session_id == bindparam("session"))
    .where(entries.c.seq > bindparam("after"), entries.c.seq <= bindparam("until"))
    .order_by(entries.c.seq)
)


def add(db: Connection, record: SessionRecord, setup: dict[str, Any], request_key: str | None) -> None:
    db.execute(insert(sessions), {**record._asdict(), "setup": setup, "request_key": request_key})


def get(db: Connection, session_id: str, *, lock: bool = False) -> SessionRecord:
    """With `lock`, no one else can append to this session's log until the transaction ends."""
    found = (
        db.execute(_LOCK if lock else _GET, {"session": session_id}).first() if is_id(session_id) else None
    )
    if found is None:
        raise NotFound(f"There is no session {session_id!r}. GET /sessions lists them.")
    return SessionRecord(*found)


def setup_of(db: Connection, session_id: str) -> Any:
    return db.scalar(select(sessions.c.setup).where(sessions.c.id == session_id))


def made_by(db: Connection, request_key: str) -> str | None:
    return db.scalars(select(sessions.c.id).where(sessions.c.request_key == request_key)).first()


def page(db: Connection, limit: int, offset: int) -> list[SessionRecord]:
    newest = _RECORDS.order_by(sessions.c.created_at.desc(), sessions.c.id).limit(limit).offset(offset)
    return [SessionRecord(*row) for row in db.execute(newest)]


def count(db: Connection) -> int:
    return db.execute(select(func.count()).select_from(sessions)).scalar_one()


def count_labels(db: Connection) -> int:
    return db.scalar(select(func.sum(sessions.c.labels_used))) or 0


def on_pool(db: Connection, pool_id: str) -> Sequence[str]:
    return db.scalars(select(sessions.c.id).where(sessions.c.pool_id == pool_id)).all()


def existing(db: Connection, session_ids: Sequence[str]) -> set[str]:
    return set(db.scalars(select(sessions.c.id).where(sessions.c.id.in_(session_ids))))


def change(db: Connection, session_id: str, **values: Any) -> None:
    db.execute(_UPDATE, {"session": session_id, **values})


def remove(db: Connection, session_id: str) -> None:
    db.execute(delete(sessions).where(sessions.c.id == session_id))


def read_log(db: Connection, session_id: str, after: int, until: int) -> Iterator[Entry]:
    rows = db.execute(_READ, {"session": session_id, "after": after, "until": until}).all()
    return map(Entry._make, rows)


def append(db: Connection, session_id: str, new: Sequence[Entry], labels_used: int) -> None:
    db.execute(_APPEND, [{"session_id": session_id, **entry._asdict()} for entry in new])
    change(db, session_id, head=new[-1].seq, labels_used=labels_used, updated_at=new[-1].at)
