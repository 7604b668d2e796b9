"""With HALFWISE_TEST_LABEL_STUDIO set to the `label-studio` program, the tests run on the real one too."""

import os
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest

from halfwise.app.bridge.bridge import Bridge
from halfwise.app.bridge.studio import Studio
from tests.app.bridge.real_studio import real_studio, sign_up
from tests.app.bridge.stand_in import EMAILS, LEGACY_TOKENS, StandIn, serving

PROGRAM = os.environ.get("HALFWISE_TEST_LABEL_STUDIO")


class Person:
    """A simulated annotator, who sends what Label Studio's page would."""

    def __init__(self, url, name, token):
        self.name, self.token = name, token
        headers = {"Authorization": f"Token {token}"}
        self.http = httpx.Client(base_url=f"{url}/api", headers=headers, timeout=120, trust_env=False)

    def next(self, project):
        reply = self.http.get(f"/projects/{project}/next/")
        return None if reply.status_code == 404 else reply.raise_for_status().json()

    def answer(self, task, label):
        """None skips. Gives the annotation's id."""
        reply = self.http.post(f"/tasks/{task['id']}/annotations/", json=self._saying(label))
        return reply.raise_for_status().json()["id"]

    def edit(self, annotation, label):
        self.http.patch(f"/annotations/{annotation}/", json=self._saying(label)).raise_for_status()

    def delete(self, kind, number):
        self.http.delete(f"/{kind}/{number}/").raise_for_status()

    def tasks(self, project):
        params = {"project": project, "page_size": 1000, "fields": "all"}
        return self.http.get("/tasks/", params=params).raise_for_status().json()["tasks"]

    def _saying(self, label):
        value = {"choices": ["positive" if label == 1 else "negative"]}
        choice = {"id": "c", "from_name": "label", "to_name": "item", "type": "choices", "value": value}
        return {"result": [choice] if label else [], "was_cancelled": not label}


@pytest.fixture(scope="session")
def server(plain_server):
    return plain_server


@pytest.fixture(scope="session")
def pool(server, people_file):
    with server.client() as client:
        return client.upload(people_file, id_column="key", truth_column="truth")


@pytest.fixture(scope="session", params=["stand-in", "real"] if PROGRAM else ["stand-in"])
def site(request, tmp_path_factory):
    """A Label Studio with two users."""

    def described(url, tokens, stand_in=None):
        people = [Person(url, name, token) for name, token in zip(EMAILS.values(), tokens, strict=True)]
        return SimpleNamespace(url=url, owner=people[0], ann=people[1], stand_in=stand_in)

    if request.param == "real":
        with real_studio(PROGRAM, tmp_path_factory.mktemp("studio")) as (url, token):
            yield described(url, [token, sign_up(url, EMAILS[2])])
    else:
        with serving(stand_in := StandIn()) as url:
            yield described(url, LEGACY_TOKENS.values(), stand_in)


@pytest.fixture
def start(site):
    """Gives a new bridge, which has made one step."""
    with closing(Studio(site.url, site.owner.token)) as studio:

        def start(session, queue=3):
            bridge = Bridge(session, studio, queue=queue)
            bridge.step()
            return bridge

        yield start
