"""What any release has stored opens whole."""

import gzip
import json
from pathlib import Path

import pytest

from tests.app.releases.store import lasting_facts
from tests.support.server import Server
from tests.support.tables import people

pytestmark = pytest.mark.parametrize("version", ["0.1.0"])


def stored(version):
    folder = Path(__file__).with_name(version)
    return folder, json.loads((folder / "facts.json").read_text())


def check(session, facts, weights):
    assert lasting_facts(session) == (facts, weights and pytest.approx(weights, abs=1e-5))
    if weights is None:
        unseen = people(200, seed=1)
        predictions = session.predict(unseen.drop("key", "truth").to_dicts())
        assert (
            (unseen["truth"] == "yes").to_numpy() == [each.label > 0 for each in predictions]
        ).mean() > 0.8
        assert session.audits()[0].result.items == 20
    assert session.run(lambda query: 1, annotator="newcomer", limit=1) == 1


def test_its_database(version, tmp_path):
    folder, sessions = stored(version)
    (tmp_path / "halfwise.db").write_bytes(gzip.decompress((folder / "halfwise.db.gz").read_bytes()))
    with Server(tmp_path, data_dir=tmp_path) as server, server.client() as client:
        for session_id, expected in sessions.items():
            check(client.session(session_id), *expected)


def test_its_backups(version, client):
    folder, sessions = stored(version)
    for session_id, expected in sessions.items():
        check(client.restore(folder / f"{session_id}.zip"), *expected)
