import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from halfwise.core.errors import Conflict, InvalidInput, NotFound
from tests.support.tables import people


def await_expiry(session):
    while session.status().open_queries:
        time.sleep(0.05)


def test_eight_people_never_hold_the_same_item_nor_pass_the_budget(client, pool, truth):
    session = client.create_session(pool.id, budget=64, lease_seconds=600)
    held = list(ThreadPoolExecutor(8).map(lambda name: session.query(name).query, "abcdefgh"))
    assert len({query.item_id for query in held}) == 8
    given = ThreadPoolExecutor(8).map(lambda name: session.run(truth, annotator=name, limit=12), "abcdefgh")
    assert sum(given) == session.status().labels_used == 64


def test_open_queries_reserve_the_budget_until_they_expire_and_a_late_answer_is_kept(client, pool):
    session = client.create_session(pool.id, budget=2)
    session.query("present")
    session.change(lease_seconds=0.3)
    absent = session.query("absent").query
    session.change(lease_seconds=600)
    while (waiting := session.query("third")).query is None:
        assert (waiting.reason, 0 < waiting.retry_after <= 0.32) == ("all_leased", True)
        time.sleep(waiting.retry_after)
    assert session.query("fourth").reason == "all_leased"
    session.label(absent.id, 1, next=False)
    assert [label.annotator for label in session.labels()] == ["absent"]


def test_a_late_answer_and_its_repeat_under_a_new_query_count_once(client, upload):
    session = client.create_session(upload(people(2).drop("truth")).id, lease_seconds=0.05)
    late = session.queries(2).queries
    await_expiry(session)
    session.change(lease_seconds=600)
    again = session.queries(2).queries
    ids = session.label_many({"query_id": query.id, "label": 1} for query in late + again)
    assert (len(set(ids)), len(session.labels()), session.status().open_queries) == (2, 2, 0)


def test_a_batch_is_topped_up_and_answered_in_one_transaction(session, truth):
    first = session.queries(5, "a").queries
    batch = session.queries(20, "a").queries
    assert (batch[:5], len({query.item_id for query in batch})) == (first, 20)
    answers = [{"query_id": query.id, "label": truth(query)} for query in batch]
    with pytest.raises(Conflict):
        session.label_many([*answers, {**answers[0], "label": -answers[0]["label"]}])
    with pytest.raises(InvalidInput, match="maybe"):
        session.label_many([*answers, {**answers[0], "label": "maybe"}])
    assert (session.labels(), session.status().open_queries) == ([], 20)
    assert (
        session.label_many(answers)
        == session.label_many(answers)
        == [label.id for label in session.labels("a")]
    )


def test_a_skipped_item_never_returns_to_that_person_but_goes_to_another(client, upload):
    session = client.create_session(upload(people(5).drop("truth")).id)
    skipped = session.query("a").query
    assert session.skip(skipped.id) == session.skip(skipped.id)
    assert session.run(lambda query: 1, annotator="a") == 4
    assert (session.query("a").reason, session.status().status) == ("pool_exhausted", "active")
    assert skipped.item_id in {query.item_id for query in session.queries(5, "b").queries}


def test_a_fixed_overlap_gives_each_item_to_that_many_people(client, upload):
    session = client.create_session(upload(people(12).drop("truth")).id, overlap=2)
    for name in "abc" * 12:
        if query := session.query(name).query:
            session.label(query.id, query.data["age"] > 45, next=False)
    votes = Counter(label.item_id for label in session.labels())
    assert (len(votes), min(votes.values()), session.status().reason) == (12, 2, "pool_exhausted")
    assert len({(label.item_id, label.annotator) for label in session.labels()}) == votes.total()


@pytest.fixture
def team(session):
    """Two careful people and a careless one, with 100 items each."""
    rng = np.random.default_rng(0)
    rates, wrong, labels = {"careful": 0.05, "good": 0.1, "careless": 0.4}, set(), []
    for (key, truth), name in zip(people().select("key", "truth").iter_rows(), [*rates] * 100, strict=False):
        if flipped := rng.random() < rates[name]:
            wrong.add(key)
        labels.append({"item_id": key, "label": (truth == "yes") != flipped, "annotator": name})
    session.label_many(labels)
    return labels, wrong


def test_the_worst_annotator_is_named_and_can_be_excluded(client, pool, session, team):
    *_, second, worst = sorted(session.annotators(), key=lambda annotator: annotator.error_rate)
    assert (worst.name, worst.labels) == ("careless", 100)
    assert second.error_rate < worst.error_interval[0] < 0.4 < worst.error_interval[1]

    before, without = session.model(), client.create_session(pool.id)
    without.label_many(label for label in team[0] if label["annotator"] != "careless")
    session.exclude("careless")
    assert session.model() == without.model()
    assert session.query("careless").reason == "excluded"
    assert sum(label.excluded for label in session.labels()) == 100
    session.exclude("careless", excluded=False)
    assert session.model() == before
    with pytest.raises(NotFound):
        session.exclude("nobody")


def test_suspects_are_the_wrong_labels_and_leave_the_list_once_confirmed(session, team):
    suspects = session.suspects(20)
    assert sum(suspect.item_id in team[1] for suspect in suspects) >= 18
    assert suspects[0].probability_wrong >= suspects[-1].probability_wrong > 0.5
    session.relabel(suspects[0].id, suspects[0].label, trusted=True)
    assert suspects[0].id not in {suspect.id for suspect in session.suspects(300)}
