"""Making, listing and deleting pools."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from halfwise.app.ids import new_id, request_key
from halfwise.app.pools.folder import DURABLE, ROWS, SUMMARY, read_summary
from halfwise.app.pools.ingest import ingest, reingest
from halfwise.app.pools.options import PoolOptions, PoolSummary
from halfwise.app.schemas.pools import Pool, PoolPage
from halfwise.app.services.apart import run_by_size
from halfwise.app.services.runner import Run
from halfwise.app.services.scratch import saved, scratch_folder
from halfwise.app.services.workspace import Workspace
from halfwise.app.storage import jobs, pools, sessions
from halfwise.app.storage.jobs import JobRecord
from halfwise.app.storage.pools import PoolRecord
from halfwise.core.errors import Busy, Conflict, Unavailable

PREPARE = "prepare"

_PATIENCE_SECONDS = 3.0  # so that a small pool comes back ready
_READERS = threading.BoundedSemaphore(3)  # each may take gigabytes


def upload(here: Workspace, file: BinaryIO, filename: str, options: PoolOptions, key: str | None) -> Pool:
    def fill(scratch: Path, folder: Path) -> None:
        path = saved(file, scratch)
        run_by_size(path.stat().st_size, partial(ingest, path, filename, options, folder))

    return get(here, create(here, filename, fill, request_key(key, filename, options)))


def copy(here: Workspace, pool_id: str, options: PoolOptions, key: str | None) -> Pool:
    def fill(scratch: Path, folder: Path) -> None:
        for name in (ROWS, SUMMARY):
            pools.fetch_file(here.database, pool_id, scratch / name)
        run_by_size((scratch / ROWS).stat().st_size, partial(reingest, scratch, options, folder))

    return get(here, create(here, get(here, pool_id).name, fill, request_key(key, pool_id, options)))


def create(here: Workspace, name: str, fill: Callable[[Path, Path], None], key: str | None) -> str:
    """`fill` is given a scratch folder, and another in which to put the pool's durable files."""
    with here.database.reading() as db:
        if key and (made := pools.made_by(db, key)):
            return made
        jobs.check_room(db)
    pool_id = new_id()
    with scratch_folder(here.settings) as scratch:
        if not _READERS.acquire(timeout=10):
            raise Busy("The server is reading other uploads. Try again shortly.")
        try:
            fill(scratch, scratch / "pool")
        finally:
            _READERS.release()
        try:
            job_id = _store(here, pool_id, name, scratch / "pool", key)
        except BaseException:
            with suppress(Unavailable):  # Then the janitor does it later.
                _erase(here, pool_id)
            raise
    here.runner.wait_for(job_id, _PATIENCE_SECONDS)
    return pool_id


def _store(here: Workspace, pool_id: str, name: str, folder: Path, key: str | None) -> str:
    summary = read_summary(folder).model_dump(mode="json")
    with here.database.writing() as db:
        pools.add(db, pool_id, name, summary)
    for file in DURABLE:
        if (folder / file).exists():
            pools.store_file(here.database, pool_id, folder / file)
    with here.database.writing() as db:
        pools.change(db, pool_id, presence="stored", request_key=key)
        return jobs.add(db, JobRecord(PREPARE, pool_id=pool_id))


def prepare(here: Workspace, run: Run) -> None:
    here.pools.build(str(run.job.pool_id), run.report)


def get(here: Workspace, pool_id: str) -> Pool:
    with here.database.reading() as db:
        return _view(pools.get(db, pool_id))


def listing(here: Workspace, limit: int, offset: int) -> PoolPage:
    with here.database.reading() as db:
        return PoolPage(pools=[*map(_view, pools.page(db, limit, offset))], total=pools.count(db))


def _view(record: PoolRecord) -> Pool:
    summary = PoolSummary.model_validate(record.summary)
    status = {"done": "ready", "failed": "failed"}.get(record.status, "preparing")
    return Pool(**{**dict(summary), **record._asdict(), "status": status, "classes": summary.classes})


def delete(here: Workspace, pool_id: str, *, sessions_too: bool) -> None:
    with here.database.writing() as db:
        pools.get(db, pool_id, lock=True)
        users = sessions.on_pool(db, pool_id)
        if users and not sessions_too:
            raise Conflict(
                f"{len(users)} session(s) use this pool. Delete them first, or add ?sessions_too=true."
            )
        for session_id in users:
            sessions.remove(db, session_id)
        pools.change(db, pool_id, presence="leaving", request_key=None)
    here.forget_deleted_sessions()
    _erase(here, pool_id)
    here.database.scrub()


def _erase(here: Workspace, pool_id: str) -> None:
    pools.purge(here.database, pool_id)
    shutil.rmtree(here.pools.folder(pool_id), ignore_errors=True)
