import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from halfwise.app import limits
from halfwise.app.ids import new_id
from halfwise.app.storage import jobs, pools, sessions
from halfwise.app.storage.database import Database
from halfwise.app.storage.migrate import migrate
from halfwise.app.storage.schema import metadata
from halfwise.core.errors import Busy, Conflict, InvalidInput, NotFound


@pytest.fixture
def connect(new_database):
    """Each call stands for another process on the same database."""
    url, opened = new_database(), []
    yield lambda: opened.append(Database(url)) or opened[-1]
    for database in opened:
        database.close()


@pytest.fixture
def database(connect):
    migrate(database := connect())
    return database


def test_the_migrations_make_the_schema(database):
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_database_of_a_newer_version_is_left_alone(database):
    with database.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer"):
        migrate(database)


@pytest.mark.parametrize("url", ["sqlite://", "sqlite:///:memory:", "mysql://user:secret@db/x", "secret"])
def test_unusable_urls_are_refused_without_repeating_them(url):
    with pytest.raises(InvalidInput) as refusal:
        Database(url)
    assert "secret" not in str(refusal.value)


def test_concurrent_writers_lose_no_update(database, connect):
    record = sessions.SessionRecord(new_id(), None, "", None, 1, 0, 0, 0, 0)
    with database.writing() as db:
        sessions.add(db, record, {}, None)

    def count_up(mine):
        for _ in range(50):
            with mine.writing() as db:
                sessions.change(db, record.id, head=sessions.get(db, record.id, lock=True).head + 1)

    list(ThreadPoolExecutor(8).map(count_up, [connect() for _ in range(8)]))
    with database.reading() as db:
        assert sessions.get(db, record.id).head == 400


def test_a_write_is_seen_once_it_ends_and_never_if_it_fails(database, connect):
    def add_session(db):
        sessions.add(db, sessions.SessionRecord(new_id(), None, "", None, 1, 0, 0, 0, 0), {}, None)

    def give_up():
        with database.writing() as db:
            add_session(db)
            raise KeyError

    with connect().reading() as other:
        with pytest.raises(KeyError):
            give_up()
        with database.writing() as db:
            add_session(db)
            assert sessions.count(other) == 0
        assert sessions.count(other) == 1


@pytest.mark.parametrize("size", [0, 2**20, 5 * 2**19])
def test_a_file_comes_back_whole_and_an_unfinished_pool_is_not_seen(database, tmp_path, size):
    pool_id, path = new_id(), tmp_path / "file"
    path.write_bytes(content := (bytes(range(251)) * (size // 251 + 1))[:size])
    with database.writing() as db:
        pools.add(db, pool_id, "name", {})
    pools.store_file(database, pool_id, path)
    path.unlink()
    pools.fetch_file(database, pool_id, path)
    assert path.read_bytes() == content
    with database.reading() as db:
        assert (pools.count(db), pools.abandoned(db, time.time() + 1)) == (0, [pool_id])
    pools.purge(database, pool_id)
    with pytest.raises(NotFound):
        pools.store_file(database, pool_id, path)


def test_a_job_has_one_owner_until_its_claim_runs_out(database):
    with database.writing() as db:
        job = jobs.get(db, jobs.add(db, jobs.JobRecord("work")))
        first = jobs.claim(db, job)
        assert (jobs.claim(db, job), jobs.next_unclaimed(db, "work")) == (None, None)
        assert jobs.renew(db, first, claimed_until=0)
        assert jobs.claim(db, jobs.next_unclaimed(db, "work")).attempts == 2
        assert not jobs.renew(db, first, status="done")


def test_a_flood_of_jobs_is_refused(database):
    with database.writing() as db:
        for _ in range(limits.UNFINISHED_JOBS):
            jobs.check_room(db)
            jobs.add(db, jobs.JobRecord("work"))
        with pytest.raises(Busy):
            jobs.check_room(db)


def test_bulk_writes_pause_only_while_others_write(database, monkeypatch):
    pauses = []
    monkeypatch.setattr("halfwise.app.storage.database.time", clock := Mock(sleep=pauses.append))
    clock.perf_counter.return_value = time.perf_counter() + 60
    with database.writing_in_bulk():
        pass
    assert pauses == []

    with database.writing():
        pass
    with database.writing_in_bulk():
        clock.perf_counter.return_value += 0.01
    assert pauses == [pytest.approx(0.03)]
