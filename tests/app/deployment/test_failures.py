"""Whatever happens to the server, no acknowledged label is lost or doubled, and it recovers by itself."""

import resource
import shutil
import time

import pytest
from sqlalchemy import update

from halfwise.app.storage import schema
from halfwise.app.storage.database import Database
from halfwise.core.errors import Unavailable
from tests.support.crowd import Crowd
from tests.support.postgres import Postgres
from tests.support.server import Server


def change_rows(server, table, **values):
    database = Database(server.settings["database_url"])
    with database.writing() as db:
        changed = db.execute(update(table).values(values)).rowcount
    database.close()
    return changed


def open_query(session):
    while (following := session.query()).reason == "preparing":
        time.sleep(0.05)
    return following.query


def test_kills_under_eight_annotators(server, session, truth):
    with Crowd([(session, name) for name in "abcdefgh"], truth) as crowd:
        for _ in range(3):
            crowd.await_labels(25)
            server.kill()
            server.start()
        crowd.await_labels(25)
    assert crowd.lost_and_doubled([session]) == (0, 0)


def test_a_restart_goes_on_where_it_was_with_damaged_snapshots_and_caches(
    server, client, people_file, pool, truth
):
    ogd = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.3}}
    other = client.upload(people_file, id_column="key", truth_column="truth")
    sessions = [client.create_session(pool.id), client.create_session(other.id, learner=ogd)]
    sessions.append(client.create_session(source={"dimension": 6}, learner=ogd))
    for session in sessions:
        session.simulate(110)

    def state():
        return [(open_query(session), session.model()) for session in sessions]

    before = state()
    assert server.stop() in (0, -15)
    server.start()
    assert state() == before

    server.kill()
    assert change_rows(server, schema.snapshots, state=b"PK\x03\x04 damaged") >= 3
    shutil.rmtree(server.data_dir / "pools" / other.id)
    for cache in (server.data_dir / "pools" / pool.id).iterdir():
        cache.write_bytes(cache.read_bytes()[:-9] + bytes(9))
    server.start()
    assert state() == before


def test_a_simulation_survives_a_kill(server, http, client):
    session = client.create_session(source={"dimension": 5}, budget=60)
    held = session.query("absent").query  # The last of the budget, so that the job has to wait.
    job = http.post(f"/sessions/{session.id}/simulations", json={"labels": 60}).json()
    assert job["status"] in ("queued", "running")
    server.kill()
    server.start()
    session.change(budget=100)
    while (job := http.get(f"/jobs/{job['id']}").json())["status"] in ("queued", "running"):
        time.sleep(0.1)
    assert (job["status"], job["error"], session.status().labels_used) == ("done", None, 60)
    assert session.query("absent").query == held


def test_labels_come_out_when_the_pool_is_beyond_repair(server, client, pool, session, truth, tmp_path):
    session.run(truth, limit=3)
    query = session.query().query
    server.kill()
    change_rows(server, schema.pool_chunks, data=b"")
    shutil.rmtree(server.data_dir / "pools")
    server.start()
    assert session.label(query.id, 1).next.query is None
    assert len(session.labels()) == 4
    assert len(session.save_labels(tmp_path / "labels.csv").read_text().splitlines()) == 5


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process")
def test_a_disk_that_takes_no_more_is_a_503_until_it_does(tmp_path, people_file, truth):
    (spooled := tmp_path / "large.csv").write_bytes(people_file.read_bytes() * 100)
    with Server(tmp_path) as server, server.client(retry_seconds=0) as client:
        session = client.create_session(client.upload(people_file, id_column="key", truth_column="truth").id)
        session.run(truth, limit=3)
        query = session.query().query
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        with pytest.raises(Unavailable, match="disk"):
            session.label(query.id, 1)
        for file in (people_file, spooled):
            with pytest.raises(Unavailable, match="disk"):
                client.upload(file)
        assert len(session.labels()) == 3
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert session.label(query.id, 1).next.query
        assert (len(session.labels()), len(client.pools())) == (4, 1)


@pytest.mark.usefixtures("postgres")
def test_a_postgres_crash_is_a_503_until_it_is_back(tmp_path, people_file, truth):
    with Postgres() as postgres, Server(tmp_path, database_url=postgres.new_database()) as server:
        client, http = server.client(), server.http()
        session = client.create_session(client.upload(people_file, id_column="key", truth_column="truth").id)
        with Crowd([(session, name) for name in "abcd"], truth) as crowd:
            crowd.await_labels(20)
            postgres.crash()
            down = http.get(f"/sessions/{session.id}")
            assert (down.status_code, down.headers["Retry-After"]) == (503, "1")
            assert (http.get("/healthz").status_code, http.get("/readyz").status_code) == (200, 503)
            assert "halfwise_database_up 0" in http.get("/metrics").text
            postgres.start()
            crowd.await_labels(20)
        assert crowd.lost_and_doubled([session]) == (0, 0)
