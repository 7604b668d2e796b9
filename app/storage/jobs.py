"""The queue of slow work. A job is claimed for a few seconds at a time, so a dead server's jobs pass on."""

import time
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection, func, insert, select, update

from halfwise.app import limits
from halfwise.app.ids import is_id, new_id
from halfwise.app.storage.schema import jobs
from halfwise.core.errors import Busy, NotFound

CLAIM_SECONDS = 6.0

JobStatus: TypeAlias = Literal["queued", "running", "done", "failed"]


class JobRecord(NamedTuple):
    kind: str
    pool_id: str | None = None
    session_id: str | None = None
    arguments: dict[str, Any] = {}  # noqa: RUF012
    request_key: str | None = None
    id: str = ""
    status: JobStatus = "queued"
    progress: float = 0.0
    stage: str = "Waiting for its turn"
    result: Any = None
    error: str | None = None
    attempts: int = 0
    claim: str | None = None
    claimed_until: float = 0.0
    created_at: float = 0.0


_RECORDS = select(*(jobs.c[name] for name in JobRecord._fields)).order_by(jobs.c.created_at)
_UNFINISHED = jobs.c.status.in_(["queued", "running"])


def count_unfinished(db: Connection) -> int:
    return db.execute(select(func.count()).where(_UNFINISHED)).scalar_one()


def check_room(db: Connection) -> None:
    if count_unfinished(db) >= limits.UNFINISHED_JOBS:
        raise Busy(f"{limits.UNFINISHED_JOBS} jobs are waiting already. Try again when some have finished.")


def add(db: Connection, job: JobRecord) -> str:
    job = job._replace(id=new_id(), created_at=time.time())
    db.execute(insert(jobs), job._asdict())
    return job.id


def find(db: Connection, **values: str) -> list[JobRecord]:
    return [JobRecord(*row) for row in db.execute(_RECORDS.filter_by(**values))]


def get(db: Connection, job_id: str) -> JobRecord:
    found = find(db, id=job_id) if is_id(job_id) else []
    if not found:
        raise NotFound(f"There is no job {job_id!r}.")
    return found[0]


def next_unclaimed(db: Connection, kind: str) -> JobRecord | None:
    waiting = _RECORDS.where(_UNFINISHED, jobs.c.kind == kind, jobs.c.claimed_until < time.time())
    found = db.execute(waiting.limit(1)).first()
    return JobRecord(*found) if found else None


def claim(db: Connection, job: JobRecord) -> JobRecord | None:
    """None if another server was quicker."""
    mine = {
        "status": "running",
        "claim": new_id(),
        "attempts": job.attempts + 1,
        "claimed_until": time.time() + CLAIM_SECONDS,
    }
    unclaimed = update(jobs).where(jobs.c.id == job.id, _UNFINISHED, jobs.c.claimed_until < time.time())
    return get(db, job.id) if db.execute(unclaimed.values(mine)).rowcount else None


def renew(db: Connection, job: JobRecord, **values: Any) -> bool:
    """Extend the claim and store the values. False if the job was deleted or has passed to someone else."""
    mine = update(jobs).where(jobs.c.id == job.id, jobs.c.claim == job.claim)
    return bool(db.execute(mine.values({"claimed_until": time.time() + CLAIM_SECONDS, **values})).rowcount)
