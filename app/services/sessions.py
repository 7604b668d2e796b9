"""Making, describing, changing and deleting sessions."""

import time
from collections.abc import Sequence
from contextlib import suppress

from halfwise.app.ids import new_id, request_key
from halfwise.app.log.entries import Entry
from halfwise.app.pools.classes import check_classes
from halfwise.app.pools.options import PoolSummary
from halfwise.app.schemas.quality import Advice
from halfwise.app.schemas.sessions import (
    NewSession,
    Session,
    SessionBrief,
    SessionChange,
    SessionPage,
    Setup,
)
from halfwise.app.services.advice import advise
from halfwise.app.services.live import LiveSession
from halfwise.app.services.opening import opening_entries
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.standing import finish
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import pools, sessions
from halfwise.app.storage.sessions import SessionRecord
from halfwise.core.learners.protocol import Progress


def create(here: Workspace, new: NewSession, key: str | None) -> str:
    new = new.model_copy(update={"classes": _classes(here, new)})
    pool = None  # Held until the end, so that it stays open.
    with suppress(Preparing):  # Refuse now what would fail at the start, where that can be known.
        pool = here.pools.open(new.pool_id) if new.pool_id else None
        opening_entries(new, pool)
    session_id = store(here, new, key)
    with here.session(session_id):
        return session_id


def _classes(here: Workspace, new: NewSession) -> tuple[str, str] | None:
    if new.pool_id is None:
        return new.classes
    with here.database.reading() as db:
        summary = PoolSummary.model_validate(pools.get(db, new.pool_id).summary)
    classes = new.classes or summary.classes
    if summary.label_column:
        check_classes(summary.label_column, summary.label_values, classes)
    return classes


def store(here: Workspace, new: NewSession, key: str | None, log: Sequence[Entry] = (), used: int = 0) -> str:
    now, key = time.time(), request_key(key, new)
    record = SessionRecord(new_id(), new.pool_id, new.name, new.budget, new.lease_seconds, 0, 0, now, now)
    setup = new.model_dump(mode="json", include=set(Setup.model_fields))
    with here.database.writing() as db:
        if new.pool_id:
            pools.get(db, new.pool_id, lock=True)
        if key and (made := sessions.made_by(db, key)):
            return made
        sessions.add(db, record, setup, key)
        if log:
            sessions.append(db, record.id, log, used)
    return record.id


def describe(here: Workspace, session_id: str, *, wait: bool = True) -> Session:
    advice = advise(here, session_id, wait=wait)
    with here.session(session_id) as live:
        return _view(live, advice)


def _view(live: LiveSession, advice: Advice) -> Session:
    try:
        reason, progress = finish(live), live.asker().progress()
    except Preparing:
        reason, progress = None, Progress("initialize")
    return Session(
        **{
            **live.record._asdict(),
            **dict(live.setup),
            "classes": live.classes,
            "labels_used": live.ledger.labels_used,
        },
        status="finished" if reason else "active",
        reason=reason,
        phase=progress.phase,
        labels_imported=live.ledger.imported,
        labels_planned=progress.planned,
        promise_holds=progress.promise_holds,
        open_queries=len(live.ledger.leases(time.time())),
        refitted=live.rebuilt_share(),
        advice=advice,
    )


def listing(here: Workspace, limit: int, offset: int) -> SessionPage:
    with here.database.reading() as db:
        briefs = [SessionBrief(**record._asdict()) for record in sessions.page(db, limit, offset)]
        return SessionPage(sessions=briefs, total=sessions.count(db))


def change(here: Workspace, session_id: str, fields: SessionChange) -> None:
    with here.database.writing() as db:
        sessions.get(db, session_id, lock=True)
        sessions.change(db, session_id, **fields.model_dump(exclude_unset=True), updated_at=time.time())


def delete(here: Workspace, session_id: str) -> None:
    with here.database.writing() as db:
        sessions.get(db, session_id)
        sessions.remove(db, session_id)
    here.forget_deleted_sessions()
    here.database.scrub()
