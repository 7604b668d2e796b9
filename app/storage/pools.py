"""Pools, and the files from which any replica can rebuild one."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from halfwise.app.ids import is_id
from halfwise.app.storage.database import Database
from halfwise.app.storage.jobs import JobStatus
from halfwise.app.storage.schema import jobs, pool_chunks, pools
from halfwise.core.errors import NotFound

# Each chunk has a transaction of its own, so that labels get their turn during an upload.
_CHUNK_BYTES = 2**20


class PoolRecord(NamedTuple):
    id: str
    name: str
    summary: dict[str, Any]
    created_at: float
    # Of the job that prepares it:
    status: JobStatus
    progress: float
    stage: str
    error: str | None


_VISIBLE = pools.c.presence == "stored"
_RECORDS = (
    select(*pools.c["id", "name", "summary", "created_at"], *jobs.c["status", "progress", "stage", "error"])
    .join_from(pools, jobs)
    .where(_VISIBLE)
)


def add(db: Connection, pool_id: str, name: str, summary: dict[str, Any]) -> None:
    now = time.time()
    db.execute(
        insert(pools).values(
            id=pool_id, name=name, summary=summary, presence="arriving", created_at=now, updated_at=now
        )
    )


def get(db: Connection, pool_id: str, *, lock: bool = False) -> PoolRecord:
    one = _RECORDS.where(pools.c.id == pool_id)
    found = db.execute(one.with_for_update(of=pools) if lock else one).first() if is_id(pool_id) else None
    if found is None:
        raise NotFound(f"There is no pool {pool_id!r}. GET /pools lists them.")
    return PoolRecord(*found)


def made_by(db: Connection, request_key: str) -> str | None:
    return db.scalars(select(pools.c.id).where(pools.c.request_key == request_key, _VISIBLE)).first()


def page(db: Connection, limit: int, offset: int) -> list[PoolRecord]:
    newest = _RECORDS.order_by(pools.c.created_at.desc(), pools.c.id).limit(limit).offset(offset)
    return [PoolRecord(*row) for row in db.execute(newest)]


def count(db: Connection) -> int:
    return db.execute(select(func.count()).where(_VISIBLE)).scalar_one()


def wanted(db: Connection) -> set[str]:
    """The pools whose caches may stay."""
    return set(db.scalars(select(pools.c.id).where(pools.c.presence != "leaving")))


def abandoned(db: Connection, since: float) -> Sequence[str]:
    """Pools whose upload or deletion was cut off."""
    return db.scalars(select(pools.c.id).where(~_VISIBLE, pools.c.updated_at < since)).all()


def change(db: Connection, pool_id: str, **values: Any) -> None:
    """`NotFound` once the pool is being deleted: nothing brings it back."""
    staying = update(pools).where(pools.c.id == pool_id, pools.c.presence != "leaving")
    if not db.execute(staying.values(**values, updated_at=time.time())).rowcount:
        raise NotFound(f"The pool {pool_id!r} has been deleted.")


def files(db: Connection, pool_id: str) -> set[str]:
    """The names of the files that are stored whole."""
    first_chunks = (pool_chunks.c.pool_id == pool_id) & (pool_chunks.c.position == 0)
    return set(db.scalars(select(pool_chunks.c.file).where(first_chunks)))


def store_file(database: Database, pool_id: str, path: Path) -> None:
    """The first chunk goes in last, so a file that has one is whole."""
    this_file = (pool_chunks.c.pool_id == pool_id) & (pool_chunks.c.file == path.name)
    with database.writing() as db:
        db.execute(delete(pool_chunks).where(this_file))
    with path.open("rb") as file:
        for position in reversed(range(path.stat().st_size // _CHUNK_BYTES + 1)):
            file.seek(position * _CHUNK_BYTES)
            chunk = {"file": path.name, "position": position, "data": file.read(_CHUNK_BYTES)}
            with database.writing_in_bulk() as db:
                change(db, pool_id)
                db.execute(insert(pool_chunks), {"pool_id": pool_id, **chunk})


def fetch_file(database: Database, pool_id: str, path: Path) -> None:
    this_file = (pool_chunks.c.pool_id == pool_id) & (pool_chunks.c.file == path.name)
    with database.reading() as db:
        chunks = db.execute(select(func.count()).where(this_file)).scalar_one()
    with path.open("wb") as file:
        for position in range(chunks):
            with database.reading() as db:
                data = db.scalar(
                    select(pool_chunks.c.data).where(this_file, pool_chunks.c.position == position)
                )
            if data is None:
                raise NotFound(f"The pool {pool_id!r} has been deleted.")
            file.write(data)


def purge(database: Database, pool_id: str) -> None:
    this_pool = pool_chunks.c.pool_id == pool_id
    with database.reading() as db:
        chunks = db.execute(select(pool_chunks.c.file, pool_chunks.c.position).where(this_pool)).all()
    for file, position in chunks:
        with database.writing_in_bulk() as db:
            db.execute(
                delete(pool_chunks).where(
                    this_pool, pool_chunks.c.file == file, pool_chunks.c.position == position
                )
            )
    with database.writing() as db:
        db.execute(delete(pools).where(pools.c.id == pool_id))
