import random
import subprocess
import time
from types import SimpleNamespace

import pytest

from halfwise import Client
from halfwise.app.bridge.studio import Studio
from halfwise.core.errors import Forbidden, InvalidInput
from tests.support.server import HALFWISE, Server, clean_environment
from tests.support.tables import people


def launch(site, server, session, log, *options, token=None):
    environment = clean_environment(url=server.url, token=server.settings.get("token"))
    environment |= {"LABEL_STUDIO_URL": site.url, "LABEL_STUDIO_API_KEY": token or site.owner.token}
    with log.open("ab") as file:
        command = [HALFWISE, "bridge", "label-studio", session.id, *options]
        return subprocess.Popen(command, env=environment, stdout=file, stderr=file)


def wait_for(find, log):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return found


def test_two_people_give_100_labels_while_the_bridge_is_killed(site, people_file, truth, tmp_path):
    log, rng, team = tmp_path / "bridge.log", random.Random(0), [site.owner, site.ann]
    with (
        Server(tmp_path / "server", token="secret-of-the-halfwise-owner") as server,
        server.client() as client,
    ):
        pool = client.upload(people_file, id_column="key", truth_column="truth")
        session = client.create_session(pool.id, budget=100)
        assert launch(site, server, session, log, "--once").wait() == 0
        project = int(log.read_text().split("/")[-1])
        bridge = launch(site, server, session, log, "--interval", "0.05" if site.stand_in else "0.5")
        given = {}  # by annotation: item, person and label

        def next_task():
            rng.shuffle(team)
            return next(((person, task) for person in team if (task := person.next(project))), None)

        def standing():
            return sorted((label.item_id, label.annotator, label.label) for label in session.labels())

        def expected():
            return sorted((item, person.name, label) for item, person, label in given.values())

        try:
            turn = 0
            while len(given) < 100:
                turn += 1
                person, task = wait_for(next_task, log)
                item = task["data"]["item_id"]
                label = truth(SimpleNamespace(item_id=item)) * (-1 if rng.random() < 0.1 else 1)
                if turn % 13 == 0:
                    person.answer(task, None)
                else:
                    given[person.answer(task, label)] = item, person, label
                if turn % 17 == 0 and turn < 90:
                    annotation = rng.choice(list(given))
                    item, person, label = given.pop(annotation)
                    if turn % 2:
                        person.edit(annotation, -label)
                        given[annotation] = item, person, -label
                    else:
                        person.delete("annotations", annotation)
                if turn % 19 == 0:
                    time.sleep(rng.uniform(0, 0.3))
                    assert bridge.poll() is None, log.read_text()
                    bridge.kill()
                    bridge.wait()
                    bridge = launch(site, server, session, log, *bridge.args[4:])
            wait_for(lambda: standing() == expected(), log)
        finally:
            bridge.kill()
            bridge.wait()

        assert launch(site, server, session, log, "--once").wait() == 0
        assert standing() == expected()
        assert min(len(session.labels(person.name)) for person in team) > 20
        items = [task["data"]["item_id"] for task in site.owner.tasks(project)]
        assert len(items) == len(set(items))
        fresh = people(500, seed=1)
        labels = [each.label for each in session.predict(fresh.drop("truth").to_dicts())]
        assert ((fresh["truth"] == "yes").to_numpy() == [label > 0 for label in labels]).mean() > 0.85
    assert site.owner.token not in log.read_text()
    assert server.settings["token"] not in log.read_text()


def test_a_wrong_token_is_named_but_not_shown(site, server, session, tmp_path):
    log = tmp_path / "bridge.log"
    assert launch(site, server, session, log, token="mistyped123").wait() == 1
    assert "Check LABEL_STUDIO_API_KEY" in log.read_text()
    assert "mistyped123" not in log.read_text()


@pytest.mark.parametrize(("login", "token"), [("", ""), ("", "secret\nsecret"), ("me:secret@", "token")])
def test_bad_settings_are_refused_without_their_secrets(site, login, token):
    with pytest.raises(InvalidInput) as refusal:
        Studio(site.url.replace("//", f"//{login}"), token)
    assert "secret" not in str(refusal.value)


def test_a_link_skips_and_renews_only_for_its_annotator(server, session):
    with Client(server.url, token=session.invite("ann").token) as client:
        own = client.session()
        with pytest.raises(Forbidden):
            own.skip(own.query().query.id, annotator="bob")
        with pytest.raises(Forbidden):
            own.renew([session.query("bob").query.id])
