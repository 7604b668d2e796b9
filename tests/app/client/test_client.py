import subprocess
import sys

import httpx
import pytest

from halfwise import Client
from halfwise.core.errors import Unavailable
from tests.support.server import free_port


class LosesFirstReplies(httpx.HTTPTransport):
    """The server acts on every write twice, and the client hears only of the second time."""

    lose = False

    def handle_request(self, request):
        response = super().handle_request(request)
        if request.method != "GET":
            self.lose = not self.lose
        if self.lose:
            response.read()
            raise httpx.ReadError("The reply was lost.")
        return response


def test_every_write_counts_once_after_a_lost_reply(server, people_file, truth, tmp_path):
    with server.client(transport=LosesFirstReplies()) as client:
        pools, sessions = len(client.pools()), len(client.sessions())
        pool = client.upload(people_file, id_column="key", truth_column="truth")
        session = client.create_session(pool.id)
        assert session.run(truth, limit=3) == 3
        session.skip(session.query().query.id)
        session.undo(session.label_item("p0399", 1).id)
        session.simulate(4)
        session.invite("guest")
        assert (len(session.labels()), len(session.links())) == (7, 1)
        copy = client.restore(session.backup(tmp_path / "backup.zip"))
        assert (len(client.pools()), len(client.sessions())) == (pools + 2, sessions + 2)
        copy.delete()
        client.delete_pool(pool.id, sessions_too=True)
        assert (len(client.pools()), len(client.sessions())) == (pools + 1, sessions)


def test_no_server_is_said_at_once():
    with pytest.raises(Unavailable, match="halfwise serve"):
        Client(f"http://127.0.0.1:{free_port()}", retry_seconds=3600).sessions()


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("from halfwise import Client", {"numba", "sqlalchemy", "polars", "fastapi", "scipy"}),
        ("import halfwise, halfwise.app.cli.main", {"numpy", "pydantic", "httpx"}),
    ],
)
def test_imports_stay_light(code, heavy):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not heavy & set(loaded.split())
