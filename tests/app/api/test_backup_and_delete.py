import json
import subprocess
import zipfile

import polars as pl
import pytest

from halfwise.core.errors import Conflict, InvalidInput, NotFound, TooLarge
from tests.support.server import HALFWISE, clean_environment
from tests.support.tables import people


def everything(session):
    status = session.status().model_dump(exclude={"id", "pool_id", "created_at", "updated_at"})
    return status, session.labels(), session.query().query, session.model(), session.annotators()


def rewritten(path, name, change):
    target = path.with_name("changed.zip")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return target


@pytest.mark.parametrize("on_pool", [True, False])
def test_a_backup_moves_a_whole_session_to_the_other_server(
    plain_server, client, people_file, tmp_path, on_pool
):
    with plain_server.client() as home:
        if on_pool:
            session = home.create_session(home.upload(people_file, truth_column="truth").id, budget=99)
        else:
            session = home.create_session(
                source={"dimension": 3}, learner={"kind": "ogd", "noise": {"model": "massart", "eta": 0.3}}
            )
        session.simulate(25)
        session.skip(session.query().query.id)
        session.undo(session.labels()[4].id)
        before = everything(session)
        assert everything(client.restore(session.backup(tmp_path / "backup.zip"))) == before


def test_backup_and_restore_from_the_command_line(server, client, session, truth, tmp_path):
    session.run(truth, limit=3)

    def halfwise(*arguments):
        environment = clean_environment(url=server.url)
        return subprocess.check_output([HALFWISE, *arguments], env=environment, cwd=tmp_path, text=True)

    halfwise("backup", session.id, "backup.zip")
    assert client.session(halfwise("restore", "backup.zip").strip()).labels() == session.labels()


@pytest.mark.parametrize(
    ("name", "change", "error", "cause"),
    [
        ("backup.json", lambda text: json.dumps(json.loads(text) | {"format": 99}), InvalidInput, "Upgrade"),
        ("log.jsonl", lambda text: text[:-20], InvalidInput, "damaged"),
        ("log.jsonl", lambda text: text.partition(b"\n")[2], InvalidInput, "line 1"),
        ("log.jsonl", lambda text: text.replace(b'"row":5', b'"row":9999'), InvalidInput, "row"),
        ("log.jsonl", lambda text: bytes(50_000_000), TooLarge, "unpacks"),
        ("summary.json", lambda text: b"{}", InvalidInput, "damaged"),
    ],
)
def test_a_bad_backup_is_refused_whole(client, session, tmp_path, name, change, error, cause):
    session.label_item("p0005", 1)
    before = len(client.pools()), len(client.sessions())
    with pytest.raises(error, match=cause):
        client.restore(rewritten(session.backup(tmp_path / "backup.zip"), name, change))
    assert (len(client.pools()), len(client.sessions())) == before


def test_deleting_leaves_no_trace_in_the_data_folder(plain_server, tmp_path):
    def traces():
        files = [path for path in plain_server.data_dir.rglob("*") if path.is_file()]
        return [path.name for path in files if b"confidential" in path.read_bytes()]

    people(40).with_columns(key="confidential-" + pl.col("key")).write_csv(tmp_path / "rows.csv")
    with plain_server.client() as client:
        pool = client.upload(tmp_path / "rows.csv", id_column="key")
        session = client.create_session(pool.id)
        session.run(lambda query: 1, limit=5, annotator="confidential")
        assert traces()
        with pytest.raises(Conflict, match="sessions_too"):
            client.delete_pool(pool.id)
        session.delete()
        client.delete_pool(pool.id)
        assert traces() == []
        for gone in (session.status, session.delete, lambda: client.pool(pool.id)):
            with pytest.raises(NotFound):
                gone()
