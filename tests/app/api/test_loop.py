"""The names and promises of the labelling loop, as a script with no client of ours sees them."""

import numpy as np
import pytest

from halfwise.core.errors import Conflict, InvalidInput, NotFound
from tests.support.tables import people

OGD = {
    "source": {"distribution": "gaussian", "dimension": 4},
    "learner": {"kind": "ogd", "noise": {"model": "massart", "eta": 0.1}, "epsilon": 0.05, "delta": 0.05},
}


def test_a_file_becomes_a_classifier(http, people_file):
    with people_file.open("rb") as file:
        pool = http.post("/pools", files={"file": file}, data={"ignore_columns": ["key", "truth"]}).json()
    assert (pool["rows"], pool["error"]) == (400, None)
    kinds = {column["name"]: column["kind"] for column in pool["columns"]}
    assert (kinds["age"], kinds["job"], kinds["truth"]) == ("number", "category", "ignored")

    made = http.post("/sessions", json={"pool_id": pool["id"], "classes": ["no", "yes"], "budget": 60}).json()
    assert (made["status"], made["phase"], made["labels_used"]) == ("active", "initialize", 0)
    path, answers = f"/sessions/{made['id']}", people()["truth"]
    while (following := http.get(f"{path}/query").json())["reason"] == "preparing":
        assert following["retry_after"] > 0
    while query := following["query"]:
        body = {"query_id": query["id"], "label": answers[int(query["item_id"])]}
        following = http.post(f"{path}/labels", json=body).json()["next"]

    assert following["reason"] == "budget"
    done = http.get(path).json()
    assert (done["status"], done["reason"], done["phase"], done["labels_used"]) == (
        "finished",
        "budget",
        "refine",
        60,
    )
    unseen = people(seed=1)
    found = http.post(f"{path}/predict", json={"rows": unseen.drop("truth").to_dicts()}).json()["predictions"]
    assert (
        np.mean(
            [
                (each["label"] == 1) == (truth == "yes")
                for each, truth in zip(found, unseen["truth"], strict=True)
            ]
        )
        > 0.9
    )
    assert all((each["probability"] > 0.5) == (each["label"] == 1) for each in found)


def test_ogd_on_a_stream_ends_within_its_promise(client):
    session, target = client.create_session(**OGD), np.array([0.5, -0.5, 0.5, 0.5])
    planned = session.status().labels_planned
    assert session.run(lambda query: np.sign(target @ query.data["x"])) == planned
    status = session.status()
    assert (status.reason, status.promise_holds, session.query().reason) == (
        "schedule_done",
        True,
        "schedule_done",
    )
    weights = np.array(session.model().weights)
    assert np.arccos(weights @ target / np.linalg.norm(weights)) / np.pi < 0.05
    assert [dict(each) for each in session.predict([{"x": -target}])] == [{"label": -1, "probability": None}]

    session.undo(session.labels()[-1].id)
    assert session.status().status == "active"


def test_a_query_stays_until_it_is_answered_and_hides_the_truth(session):
    query = session.query().query
    assert session.query().query == query
    assert set(query.data) == {"key", "age", "income", "job", "hours"}
    following = session.label(query.id, 1).next.query
    assert following.item_id != query.item_id
    assert session.query().query == following


def test_next_false_leases_nothing(session):
    assert session.label(session.query().query.id, 1, next=False).next is None
    assert session.status().open_queries == 0


@pytest.mark.parametrize(
    ("given", "stored"),
    [(1, 1), (-1, -1), (0, -1), (True, 1), (False, -1), (1.0, 1), ("yes", 1), (" NO", -1)],
)
def test_ways_to_write_a_label(session, given, stored):
    session.label(session.query().query.id, given, next=False)
    assert [label.label for label in session.labels()] == [stored]


def test_an_answer_sent_twice_counts_once(session):
    query = session.query().query
    assert session.label(query.id, 1) == session.label(query.id, "yes")
    with pytest.raises(Conflict, match="PATCH"):
        session.label(query.id, -1)
    assert session.status().labels_used == 1


def test_an_offered_label_counts_once_for_each_annotator_and_is_free(client, pool):
    session = client.create_session(pool.id, budget=1)
    first = session.label_item("p0007", 1, annotator="a")
    assert session.label_item("p0007", 1, annotator="a").id == first.id
    session.label_item("p0007", -1, annotator="b")
    with pytest.raises(Conflict):
        session.label_item("p0007", -1, annotator="a")
    assert [(label.annotator, label.query_id) for label in session.labels()] == [("a", None), ("b", None)]
    assert session.query().query is not None


def test_offering_the_item_of_ones_open_query_answers_it(session):
    query = session.query().query
    session.label_item(query.item_id, 1)
    assert session.labels()[0].query_id == query.id
    assert session.query().query.item_id != query.item_id


def test_undo_asks_again_and_a_delayed_retry_cannot_bring_the_label_back(session):
    query = session.query().query
    receipt = session.label(query.id, 1)
    again = session.undo(receipt.id).next.query
    assert (again.item_id, again.id != query.id) == (query.item_id, True)
    assert session.undo(receipt.id).next.query == again
    assert session.status().open_queries == 1
    with pytest.raises(Conflict, match="taken back"):
        session.label(query.id, 1)
    assert session.labels() == []
    session.label(again.id, -1)
    assert [label.label for label in session.labels()] == [-1]


def test_a_delayed_retry_cannot_bring_back_an_offered_label(session):
    body = {"id": "chosen-by-the-sender", "item_id": "p0001", "label": 1}
    session.undo(*session.label_many([body]))
    with pytest.raises(Conflict, match="taken back"):
        session.label_many([body])


@pytest.mark.parametrize("learner", [{}, {"kind": "ogd", "noise": {"model": "massart", "eta": 0.3}}])
@pytest.mark.parametrize("place", [3, 104, 109])
def test_undo_and_change_give_the_model_that_never_had_the_label(client, pool, learner, place):
    answers = [*people().select("key", "truth").head(110).iter_rows()]

    def taught(pairs):
        session = client.create_session(pool.id, learner=learner)
        for key, label in pairs[:100]:
            session.label_item(key, label)
        session.model()  # The next labels leave a snapshot of this.
        for key, label in pairs[100:]:
            session.label_item(key, label)
        session.model()
        return session

    session = taught(answers)
    label = session.labels()[place]
    session.relabel(label.id, -label.label)
    assert (
        session.model()
        == taught([*answers[:place], (label.item_id, -label.label), *answers[place + 1 :]]).model()
    )
    session.undo(label.id)
    assert session.model() == taught(answers[:place] + answers[place + 1 :]).model()


def test_a_larger_budget_or_an_undo_reopens_a_session(client, pool, truth):
    session = client.create_session(pool.id, budget=3)
    assert session.run(truth) == 3
    assert session.change(budget=5).status == "active"
    assert session.run(truth) == 2
    session.undo(session.labels()[0].id)
    assert session.run(truth) == 1
    assert session.change(budget=None).status == "active"


def test_a_small_pool_runs_out_and_copies_are_asked_once(client, upload):
    rows = people(6).drop("key", "truth")
    session = client.create_session(upload(rows.vstack(rows)).id)
    assert session.run(lambda query: query.data["age"] > 45) == 6
    assert (session.status().reason, session.query("newcomer").reason) == ("pool_exhausted", "pool_exhausted")


def test_labels_come_in_pages(http, session, truth):
    session.run(truth, limit=5)
    page = http.get(f"/sessions/{session.id}/labels", params={"limit": 2, "offset": 2}).json()
    assert (page["total"], [label["id"] for label in page["labels"]]) == (
        5,
        [label.id for label in session.labels()[2:4]],
    )
    [newest] = http.get(f"/sessions/{session.id}/labels?limit=1&newest_first=true&data=true").json()["labels"]
    assert newest["data"]["key"] == session.labels()[-1].item_id


def test_a_query_of_another_session_is_unknown(client, pool, session):
    session.query()
    with pytest.raises(NotFound):
        session.label(client.create_session(pool.id).query().query.id, 1)


def test_predict_needs_a_label_and_every_column(session, truth):
    row = people().row(0, named=True)
    with pytest.raises(Conflict, match="first label"):
        session.predict([row])
    session.run(truth, limit=4)
    with pytest.raises(InvalidInput, match="income"):
        session.predict([{"age": 30, "job": "clerk", "hours": None}])
