import re
from html.parser import HTMLParser

import numpy as np
import pytest

import halfwise
from halfwise.core.errors import Conflict, InvalidInput, NotFound
from tests.support.tables import people


@pytest.fixture
def learned(client, pool, truth):
    """A session whose budget is spent."""
    session = client.create_session(pool.id, budget=30)
    session.run(truth)
    return session


def test_an_audit_measures_its_frozen_model_outside_the_budget(learned, truth, client, tmp_path):
    unseen = people(3000, seed=1)
    before = halfwise.load(learned.save_model(tmp_path / "before")).predict(unseen)
    audit = learned.begin_audit(80, name="First")
    assert (audit.status, audit.result, audit.answers_left) == ("running", None, 80)
    assert learned.status().status == "active"
    assert learned.run(truth) == 80
    assert learned.status().reason == "budget"

    audit = learned.audit(audit.id)
    frozen = halfwise.load(learned.save_model(tmp_path / "frozen", audit_id=audit.id)).predict(unseen)
    assert (frozen == before).all()
    assert (audit.status, audit.name, audit.model_labels) == ("complete", "First", 30)
    assert audit.result.basis == "agreement"
    assert (
        audit.result.accuracy.low < np.mean(frozen == unseen["truth"].to_numpy()) < audit.result.accuracy.high
    )
    assert client.restore(learned.backup(tmp_path / "backup")).audits() == [audit]


def test_its_queries_are_mixed_in_and_look_like_any_other(session, http, truth):
    session.run(truth, limit=20)
    session.begin_audit(20, share=0.5)
    queries = http.get(f"/sessions/{session.id}/queries", params={"count": 20}).json()["queries"]
    assert len({(*query, *query["data"], len(query["id"])) for query in queries}) == 1
    session.run(truth, limit=20)
    assert {label.purpose for label in session.labels()[20:]} == {"asked", "audit"}


def test_only_the_expert_is_asked_and_their_answers_count_as_true(learned, truth):
    audit = learned.begin_audit(20, expert="eve")
    assert learned.query("bob").query is None
    assert learned.run(truth, annotator="eve") == 20
    assert learned.audit(audit.id).result.basis == "trusted_labels"


def test_three_noisy_answers_to_each_row_give_accuracy(learned, truth):
    audit, rng = learned.begin_audit(40, answers_per_item=3), np.random.default_rng(0)
    for name in ("ann", "bob", "cat"):
        assert learned.audit(audit.id).result is None
        assert (
            learned.run(lambda query: truth(query) * rng.choice([1, -1], p=[0.85, 0.15]), annotator=name)
            == 40
        )
    result = learned.audit(audit.id).result
    assert result.basis == "repeated_answers"
    assert "independently" in result.measured


def test_undo_reopens_an_audit_and_skips_widen_it(learned, truth):
    audit = learned.begin_audit(30)
    learned.run(truth)
    whole = learned.audit(audit.id).result.accuracy
    for label in learned.labels()[-5:]:
        again = learned.undo(label.id).next.query
        assert (again.item_id, learned.audit(audit.id).status) == (label.item_id, "running")
        learned.skip(again.id)
    audit = learned.audit(audit.id)
    assert (audit.status, audit.skips, audit.result.items) == ("complete", 5, 25)
    assert audit.result.accuracy.low < whole.low - 0.05


def test_a_cancelled_audit_asks_no_more_and_makes_room_for_another(learned, truth):
    first = learned.begin_audit(100)
    with pytest.raises(Conflict, match="still running"):
        learned.begin_audit()
    learned.run(truth, limit=5)
    assert (learned.cancel_audit(first.id).result, learned.query().reason) == (None, "budget")
    second = learned.begin_audit(100)
    learned.run(truth, limit=40)
    assert "cancelled" in learned.cancel_audit(second.id).result.notes[0]
    assert [audit.id for audit in learned.audits()] == [second.id, first.id]


def test_an_audit_of_a_stream_leaves_the_promise_of_ogd_alone(client):
    ogd = {"kind": "ogd", "noise": {"model": "massart", "eta": 0}, "epsilon": 0.05}
    session = client.create_session(source={"dimension": 3}, learner=ogd)
    session.run(lambda query: query.data["x"][0] > 0, limit=40)
    audit = session.begin_audit(30)
    session.run(lambda query: query.data["x"][0] > 0)
    assert session.status().promise_holds
    assert session.audit(audit.id).result.accuracy.value > 0.8


def test_bad_requests_name_their_cause(session):
    with pytest.raises(Conflict, match="first label"):
        session.begin_audit()
    with pytest.raises(InvalidInput, match="size"):
        session.begin_audit(5)
    with pytest.raises(InvalidInput, match="expert"):
        session.begin_audit(expert="eve", answers_per_item=3)
    with pytest.raises(NotFound, match="no audit"):
        session.cancel_audit("nothing")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.text += re.sub(r"\s+", " ", data)


def test_the_report_stands_alone_and_keeps_text_as_text(client, upload, truth, tmp_path):
    markup = '"><img src=x>{{ 7 * 7 }}'
    pool = upload(people().rename({"job": markup}), id_column="key", truth_column="truth")
    session = client.create_session(pool.id, name=markup, classes=["<b>", markup])
    assert "has not been measured" in Page(session.save_report(tmp_path / "empty.html")).text
    session.run(truth, limit=40, annotator=markup)
    audit = session.begin_audit(20, name=markup, share=1)
    session.run(truth, limit=20)

    page = Page(session.save_report(tmp_path / "report.html"))
    assert not page.names & {"script", "link", "img", "b", "src", "href"}
    assert "circle" in page.names
    assert page.text.count(markup) >= 5
    accuracy = session.audit(audit.id).result.accuracy
    assert f"{accuracy.low:.1%} to {accuracy.high:.1%}" in page.text
    assert "Accuracy" not in page.text
    assert session.status().advice.why in page.text
