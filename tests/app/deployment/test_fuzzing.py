import subprocess
import sys
from pathlib import Path

from tests.support.server import clean_environment

CONFIG = """
[parameters]
"path.session_id" = "{session}"
"path.pool_id" = "{pool}"
"path.label_id" = "{label}"
"""


def test_schemathesis_finds_no_server_error(server, pool, session, truth, tmp_path):
    session.run(truth, limit=10)
    session.change(budget=60)
    ids = {"session": session.id, "pool": pool.id, "label": session.labels()[0].id}
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(**ids))
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += [
        "--checks=not_a_server_error,response_schema_conformance",
        "--phases=examples,coverage,fuzzing",
    ]
    command += ["--seed=1", "--max-examples=15", "--request-timeout=120", "--suppress-health-check=all"]
    # These would take away the session and the pool that all the others are tried on.
    command += ["--exclude-operation-id-regex=^delete_(session|pool)"]
    environment = clean_environment() | {"NO_PROXY": "127.0.0.1"}
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout[-6000:] + server.log.read_text()[-6000:]
    assert len(session.labels()) >= 9
