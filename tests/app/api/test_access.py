import re
import subprocess

import httpx
import pytest

from halfwise.core.errors import Forbidden, Unauthorized
from tests.support.server import HALFWISE, Server, clean_environment

TOKEN = "the-owners-token-for-this-test"
STREAM = {"dimension": 3}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), token=TOKEN, log_level="info") as server:
        yield server


@pytest.fixture
def linked(guarded):
    """A session with a label of the owner's, and a link to it."""
    with guarded.client() as owner:
        session = owner.create_session(source=STREAM)
        session.run(lambda query: 1, limit=1, annotator="owner")
        yield session, session.invite("guest")


def operations(server, session_id):
    with server.http() as http:
        paths = http.get("/openapi.json").json()["paths"]
    for pattern, methods in paths.items():
        for method in methods:
            yield method, pattern, re.sub(r"{.*?}", "0" * 20, pattern.replace("{session_id}", session_id))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:8000"},
        {"Host": "[broken"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_with_no_token_foreign_pages_are_refused(plain_server, headers):
    with plain_server.http() as http:
        assert http.get("/sessions", headers={"Origin": plain_server.url}).status_code == 200
        assert http.get("/sessions", headers=headers).status_code == 403


def test_it_does_not_start_beyond_loopback_without_a_token(tmp_path):
    # An address that no machine has, so that nothing could listen even if the check were gone.
    command = [HALFWISE, "serve", "--host", "192.0.2.1"]
    ended = subprocess.run(command, env=clean_environment(data_dir=tmp_path), capture_output=True, text=True)
    assert ended.returncode == 1
    assert "HALFWISE_TOKEN" in ended.stderr


@pytest.mark.parametrize("token", [None, "wrong", "hwl_wrong", TOKEN + "x"])
def test_every_route_but_health_needs_the_token(guarded, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with httpx.Client(base_url=guarded.url, headers=headers, trust_env=False) as http:
        routes = operations(guarded, "0" * 20)
        unguarded = {
            pattern for method, pattern, path in routes if http.request(method, path).status_code != 401
        }
    assert unguarded == {"/healthz", "/readyz"}


def test_a_link_opens_only_the_labelling_routes_of_its_session(guarded, linked):
    session, link = linked

    def opened(session_id):
        with guarded.http(link.token) as http:
            return {
                f"{method} {pattern.removeprefix('/sessions/{session_id}')}"
                for method, pattern, path in operations(guarded, session_id)
                if http.request(method, path).status_code != 403
            }

    anywhere = {"get /healthz", "get /readyz", "get /me"}
    assert opened(guarded.client().create_session(source=STREAM).id) == anywhere
    assert opened(session.id) == anywhere | {
        *("get /query", "get /queries", "get /task", "post /skips", "post /labels", "post /labels/batch"),
        "post /renewals",
        *("patch /labels/{label_id}", "delete /labels/{label_id}"),
    }


def test_a_link_labels_only_under_its_own_name(guarded, linked):
    session, link = linked
    guest, owners_query, [owners_label] = (
        guarded.client(token=link.token).session(),
        session.query("owner"),
        session.labels(),
    )
    mine = guest.query().query
    for attempt in [
        lambda: guest.query("owner"),
        lambda: guest.label(owners_query.query.id, 1),
        lambda: guest.label(owners_label.query_id, -1),  # a 409 here would tell the label
        lambda: guest.skip(owners_query.query.id),
        lambda: guest.undo(owners_label.id),
        lambda: guest.relabel(owners_label.id, -1),
        lambda: guest.label(mine.id, 1, trusted=True),
        lambda: guest.label_many([{"query_id": mine.id, "label": 1, "annotator": "owner"}]),
    ]:
        with pytest.raises(Forbidden):
            attempt()
    guest.label(guest.undo(guest.label(mine.id, 1).id).next.query.id, -1)
    assert [(label.annotator, label.label) for label in session.labels()] == [("owner", 1), ("guest", -1)]
    assert guest.task().labels == 1


def test_a_revoked_link_stops_at_once_and_tokens_are_neither_stored_nor_logged(guarded, linked):
    session, link = linked
    guest = guarded.client(token=link.token).session()
    assert guest.query().query
    guarded.http().get(f"/sessions?token={TOKEN}")
    written = b"".join(path.read_bytes() for path in [guarded.log, *guarded.data_dir.glob("halfwise.db*")])
    assert b'"route": "/sessions/{session_id}/query"' in written
    assert TOKEN.encode() not in written
    assert link.token.encode() not in written

    session.revoke(link.id)
    with pytest.raises(Unauthorized, match="revoked"):
        guest.query()
    assert session.links() == []
