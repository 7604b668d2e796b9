"""Stores what this version writes, for all later versions to open. Run it when a stored format changes.

uv run python -m tests.app.releases.store 0.1.0
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from pathlib import Path

from tests.support.server import Server
from tests.support.tables import people, truth_by_key

OGD = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.1}}


def lasting_facts(session):
    """What no later version may see differently. `adaptive` may improve, so its model is not among it."""
    status = session.status()
    facts = {
        "session": status.model_dump(mode="json", include={"name", "classes", "budget", "labels_used"}),
        "labels": [
            label.model_dump(
                mode="json", include={"id", "item_id", "label", "annotator", "trusted", "excluded"}
            )
            for label in session.labels()
        ],
        "skips": {person.name: person.skips for person in session.annotators()},
        "audits": [[audit.name, audit.status, audit.answers] for audit in session.audits()],
    }
    return facts, session.model().weights if status.learner.kind == "ogd" else None


def fill(client, folder):
    """Sessions whose logs hold every kind of entry."""
    frame, truth = people(120), truth_by_key(people(120))
    frame.write_csv(folder / "people.csv")
    pool = client.upload(folder / "people.csv", id_column="key", truth_column="truth")

    def answer(query):
        return truth[query.item_id]

    team = client.create_session(pool.id, name="team", budget=90)
    team.label_many([{"item_id": key, "label": truth[key]} for key in list(truth)[:5]])
    for name in ("simulated 1", "simulated 2", "simulated 3"):
        team.run(answer, annotator=name, limit=12)
    team.skip(team.query("simulated 1").query.id)
    team.undo(team.labels()[8].id)
    team.relabel(team.labels()[9].id, team.labels()[9].label, trusted=True)
    team.exclude("simulated 3")
    team.exclude("simulated 2")
    team.exclude("simulated 2", excluded=False)
    team.cancel_audit(team.begin_audit(20, name="given up").id)
    team.begin_audit(20, share=1, name="done")
    team.run(answer, limit=20)
    on_pool = client.create_session(pool.id, name="ogd on a pool", learner=OGD)
    on_pool.simulate(40)
    on_stream = client.create_session(source={"dimension": 3}, name="ogd on a stream", learner=OGD)
    on_stream.simulate(100)
    return [team, on_pool, on_stream]


def main(version):
    target = Path(__file__).with_name(version)
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        sessions = fill(server.client(), Path(folder))
        facts = {session.id: lasting_facts(session) for session in sessions}
        (target / "facts.json").write_text(json.dumps(facts) + "\n")
        for session in sessions:
            session.backup(target / f"{session.id}.zip")
        database = sqlite3.connect(server.data_dir / "halfwise.db")
        (target / "halfwise.db.gz").write_bytes(gzip.compress(database.serialize()))


if __name__ == "__main__":
    main(sys.argv[1])
