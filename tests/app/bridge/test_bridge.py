import time
from collections import Counter
from contextlib import closing
from types import SimpleNamespace
from xml.etree import ElementTree

import polars as pl
import pytest

from halfwise.app.bridge import studio
from halfwise.app.bridge.bridge import Bridge
from halfwise.app.bridge.studio import Studio
from halfwise.core.errors import Conflict, InvalidInput, NotFound, Unavailable


def said(session):
    return sorted((label.item_id, label.annotator, label.label) for label in session.labels())


def item(task):
    return task["data"]["item_id"]


def test_answers_edits_and_deletions_come_back_with_their_authors(site, start, session):
    bridge = start(session)
    project, people = bridge.project.id, (site.owner, site.ann)
    first, second = (person.next(project) for person in people)
    kept, changed = site.owner.answer(first, 1), site.ann.answer(second, -1)
    bridge.step()
    assert said(session) == sorted([(item(first), site.owner.name, 1), (item(second), site.ann.name, -1)])
    assert {label.purpose for label in session.labels()} == {"asked"}

    site.ann.edit(changed, 1)
    site.owner.delete("annotations", kept)
    bridge.step()
    assert said(session) == [(item(second), site.ann.name, 1)]

    assert site.owner.next(project)["id"] == first["id"]
    site.owner.answer(first, -1)
    bridge.step()
    assert said(session) == sorted([(item(first), site.owner.name, -1), (item(second), site.ann.name, 1)])
    assert {label.purpose for label in session.labels()} == {"asked"}


def test_an_answer_can_become_a_skip_and_an_answer_again(site, start, session):
    bridge = start(session)
    task = site.ann.next(bridge.project.id)
    annotation = site.ann.answer(task, 1)
    for label in (1, None, -1):
        site.ann.edit(annotation, label)
        bridge.step()
        assert said(session) == ([(item(task), site.ann.name, label)] if label else [])


def test_a_new_bridge_goes_on_in_the_same_project(site, start, session, monkeypatch):
    monkeypatch.setattr(studio, "PAGE", 2)
    project = start(session, queue=5).project.id
    annotations = [site.ann.answer(site.ann.next(project), label) for label in (1, -1, 1, -1, 1)]
    start(session)
    site.ann.delete("annotations", annotations[4])
    site.ann.edit(annotations[3], 1)
    start(session)
    labels, tasks = session.labels(), site.ann.tasks(project)
    assert [label.label for label in labels] == [1, -1, 1, 1]
    assert start(session).project.id == project
    assert (session.labels(), site.ann.tasks(project)) == (labels, tasks)


def test_a_skipped_item_goes_only_to_someone_else(site, start, client, upload):
    session = client.create_session(upload(pl.DataFrame({"size": [1.5, 2.5]})).id)
    bridge = start(session)
    project = bridge.project.id
    skipped = site.ann.next(project)
    site.ann.answer(skipped, None)
    site.owner.answer(site.owner.next(project), 1)
    bridge.step()
    assert item(skipped) not in [query.item_id for query in session.queries(2, site.ann.name).queries]
    assert site.owner.next(project)["id"] == skipped["id"]
    site.owner.answer(skipped, -1)
    bridge.step()
    assert (item(skipped), site.owner.name, -1) in said(session)


def test_someone_alone_is_never_left_without_a_task(site, start, client, upload):
    """Neither their skips nor the learner's wishes for a second opinion fill the queue."""
    session = client.create_session(upload(pl.DataFrame({"size": [row + 0.5 for row in range(12)]})).id)
    bridge = start(session, queue=1)
    for turn in range(12):
        site.ann.answer(site.ann.next(bridge.project.id), (1, None, -1)[turn % 3])
        bridge.step()
    assert len(session.labels()) == 8
    assert site.ann.next(bridge.project.id) is None


def test_an_overlap_waits_for_a_second_person(site, start, client, pool):
    session = client.create_session(pool.id, overlap=2)
    bridge = start(session, queue=2)
    for person, label in ((site.ann, 1), (site.owner, -1)):
        for _ in range(4):
            person.answer(person.next(bridge.project.id), label)
            bridge.step()
    ann, owner = ({label.item_id for label in session.labels(each.name)} for each in (site.ann, site.owner))
    assert len(ann) == 4
    assert ann == owner


def test_expired_leases_add_no_tasks_and_keep_the_budget(site, start, client, pool):
    session = client.create_session(pool.id, budget=4, lease_seconds=0.5)
    bridge = start(session)
    for _ in range(2):
        time.sleep(0.5)
        bridge.step()
    assert len(site.ann.tasks(bridge.project.id)) == 3
    session.change(lease_seconds=900)
    time.sleep(0.5)
    while task := site.ann.next(bridge.project.id):
        site.ann.answer(task, 1)
        bridge.step()
    assert (session.status().reason, len(session.labels())) == ("budget", 4)


def test_the_owners_rulings_stand(site, start, session):
    project = start(session).project.id
    annotations = [site.ann.answer(site.ann.next(project), 1) for _ in range(3)]
    start(session)
    corrected, confirmed, removed = session.labels()
    session.relabel(corrected.id, -1, trusted=True)
    session.relabel(confirmed.id, 1, trusted=True)
    session.undo(removed.id)
    site.ann.delete("annotations", annotations[1])
    start(session)
    assert [(label.id, label.label) for label in session.labels()] == [(corrected.id, -1), (confirmed.id, 1)]


def test_deleting_tasks_or_the_project_loses_no_label(site, start, session):
    bridge = start(session)
    site.ann.answer(site.ann.next(bridge.project.id), 1)
    bridge.step()
    labels = session.labels()
    for task in site.owner.tasks(bridge.project.id):
        site.owner.delete("tasks", task["id"])
    bridge.step()
    assert len(site.owner.tasks(bridge.project.id)) == 3
    site.owner.delete("projects", bridge.project.id)
    with pytest.raises(NotFound, match="is gone"):
        bridge.step()
    assert start(session).project.id != bridge.project.id
    assert session.labels() == labels


def test_users_text_stays_out_of_the_config(site, start, client, upload):
    odd = '"/><HyperText name="h" value="$item"/> & $5 {mark}'
    pool = upload(pl.DataFrame({odd: ["<b>one</b> $positive", "<img src=x> två"]}), text_columns=[odd])
    bridge = start(client.create_session(pool.id, name=odd * 2, classes=[odd, "$item"]))
    tags = [part.tag for part in ElementTree.fromstring(bridge.project.label_config).iter()]
    assert tags == ["View", "Text", "Choices", "Choice", "Choice"]
    data = [task["data"] for task in site.ann.tasks(bridge.project.id)]
    assert {each["item"] for each in data} == {f"{odd}: <b>one</b> $positive", f"{odd}: <img src=x> två"}
    assert (data[0]["negative"], data[0]["positive"]) == (odd, "$item")


def test_a_personal_token_is_exchanged_as_often_as_needed(site, session):
    token = site.ann.http.post("/token/").raise_for_status().json()["token"]
    with closing(Studio(site.url, token)) as connection:
        bridge = Bridge(session, connection, queue=2)
        if site.stand_in:
            site.stand_in.users.popitem()  # The access token expires.
        bridge.step()
    assert len(site.ann.tasks(bridge.project.id)) == 2


def test_a_lost_reply_doubles_nothing(site, start, session, monkeypatch):
    if not site.stand_in:
        pytest.skip("Only the stand-in loses replies")
    monkeypatch.setattr(site.stand_in, "loses_reply", lambda method, path: method == "POST")
    before = len(site.stand_in.projects)
    for _ in range(2):  # making the project, and then its tasks
        with pytest.raises(Unavailable):
            start(session)
    assert len(site.ann.tasks(start(session).project.id)) == 3
    assert len(site.stand_in.projects) == before + 1


def test_a_stream_is_refused(start, client):
    with pytest.raises(InvalidInput, match="synthetic points"):
        start(client.create_session(source={"distribution": "gaussian", "dimension": 3}))


def test_only_free_items_are_renewed(client, pool):
    session = client.create_session(pool.id, lease_seconds=0.01)
    queries = session.queries(3, "ann").queries
    ids = [query.id for query in queries]
    session.label(ids[0], 1, next=False)
    session.skip(ids[1], next=False)
    time.sleep(0.02)
    session.change(lease_seconds=900)
    renewed = session.renew(ids + ids)
    held = session.query("ann").query
    assert (renewed, held.item_id) == ([held], queries[2].item_id)
    assert session.renew(ids) == []
    with pytest.raises(Conflict):
        session.skip(ids[0], annotator="bob")


def test_an_audit_is_answered_through_the_bridge(site, start, client, pool, truth):
    session = client.create_session(pool.id, budget=6)
    bridge = start(session)

    def work():
        while turns := [
            (each, task) for each in (site.ann, site.owner) if (task := each.next(bridge.project.id))
        ]:
            for person, task in turns:
                person.answer(task, truth(SimpleNamespace(item_id=item(task))))
            bridge.step()

    work()
    session.begin_audit(20, answers_per_item=2)
    bridge.step()
    work()
    assert Counter(label.purpose for label in session.labels())["audit"] >= 36  # Some rows were seen before.
    assert session.status().open_queries == 0


def test_the_labels_of_a_deleted_account_stay(site, start, session):
    if not site.stand_in:
        pytest.skip("The other tests need both users")
    project = start(session).project.id
    annotation = site.ann.answer(site.ann.next(project), 1)
    start(session)
    site.stand_in.change(annotation, {"completed_by": None})
    start(session)
    assert [label.annotator for label in session.labels()] == [site.ann.name]


def test_an_outage_is_waited_out(site, start, session, monkeypatch):
    if not site.stand_in:
        pytest.skip("Only the stand-in loses replies")
    bridge, waits = start(session), []
    site.ann.answer(site.ann.next(bridge.project.id), 1)
    monkeypatch.setattr(site.stand_in, "loses_reply", lambda method, path: len(waits) < 2)

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(
        "halfwise.app.bridge.bridge.time", SimpleNamespace(sleep=sleep, monotonic=time.monotonic)
    )
    with pytest.raises(KeyboardInterrupt):
        bridge.run(1)
    assert (waits, len(session.labels())) == ([2, 4, 1], 1)
