import time

import numpy as np
import polars as pl
import pytest

from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer
from halfwise.core.sources.stream import Stream
from tests.support.server import Server
from tests.support.tables import people

OGD = {"kind": "ogd", "noise": {"model": "massart", "eta": 0.1}, "epsilon": 0.05}


@pytest.fixture
def client(plain_server):
    with plain_server.client() as client:
        yield client


@pytest.fixture
def session(client, upload):
    return client.create_session(upload(people(), id_column="key", truth_column="truth").id)


def advice_of(session):
    """Once no reading is due."""
    deadline = time.monotonic() + 120
    while not session.progress().complete:
        assert time.monotonic() < deadline
    return session.status().advice


def coin(yes=0.5, seed=0):
    rng = np.random.default_rng(seed)
    return lambda query: 1 if rng.random() < yes else -1


def test_it_advises_stopping_once_the_model_has_settled_and_the_session_goes_on(session, truth):
    assert session.status().advice.verdict == "too_early"
    session.run(truth, limit=30)
    assert not advice_of(session).stop
    session.run(truth, limit=170)
    advice = advice_of(session)
    assert (advice.stop, advice.verdict, advice.labels) == (True, "settled", 190)
    assert 0 <= advice.gain_next_100 < 0.01
    assert "next 100 labels" in advice.why
    assert session.query().query

    points = session.progress().points
    assert points[-1].labels == 190
    assert points[-1].changed < points[0].changed
    assert points[-1].positive_answers == sum(label.label > 0 for label in session.labels()[:190])


@pytest.mark.parametrize("yes", [0.5, 0.2])
def test_coin_flips_never_read_as_success(session, yes):
    answer = coin(yes)
    while session.run(answer, limit=40):
        assert advice_of(session).verdict in ("too_early", "one_class", "no_signal")
    advice = advice_of(session)
    assert session.status().reason == "pool_exhausted"
    assert (advice.stop, advice.verdict) == (False, "no_signal")
    assert "no signal" in advice.why


@pytest.mark.parametrize(("flips", "verdict"), [(0, "settled"), (0.5, "no_signal")])
def test_easy_queries_decide_where_the_learner_has_only_hard_ones(client, flips, verdict):
    session, keep = client.create_session(source={"dimension": 4}), coin(1 - flips)
    for _ in range(25):
        session.run(lambda query: keep(query) * (1 if query.data["x"][0] > 0 else -1), limit=20)
        if (advice := advice_of(session)).verdict not in ("too_early", "improving"):
            break
    assert advice.verdict == verdict


def test_a_team_shares_the_checks_and_a_backup_keeps_their_outcome(client, upload, tmp_path):
    session, answer = (
        client.create_session(upload(people(900), id_column="key", truth_column="truth").id),
        coin(),
    )
    for _ in range(11):
        out = [query for name in ("ann", "bob") for query in session.queries(20, name).queries]
        assert len({query.item_id for query in out}) == 40
        session.label_many([{"query_id": query.id, "label": answer(query)} for query in out])
        if advice_of(session).verdict == "no_signal":
            break
    assert session.advice().verdict == "no_signal"
    assert advice_of(client.restore(session.backup(tmp_path / "backup"))) == session.advice()


def test_a_session_that_nobody_watches_asks_what_the_library_would(client):
    session, learner = client.create_session(source={"dimension": 2}), Adaptive(Stream(dimension=2))

    def answer(query):
        [own] = learner.ask(annotator="anonymous")
        assert query.data["x"] == own.x.tolist()
        learner.tell(Answer(own, label := 1 if own.x[0] > 0 else -1, "anonymous"))
        return label

    assert session.run(answer, limit=120) == 120


def test_it_does_not_advise_stopping_with_almost_none_of_one_class(session):
    answers = iter([1, 1] + [-1] * 158)
    session.run(lambda query: next(answers), limit=160)
    advice = advice_of(session)
    assert (advice.stop, advice.verdict) == (False, "one_class")
    assert ": 2 of the first 160 " in advice.why


@pytest.mark.parametrize(("answer", "verdict"), [(None, "exhausted"), (coin(), "no_signal")])
def test_a_finished_schedule_is_a_success_only_with_a_signal(client, answer, verdict):
    session = client.create_session(source={"dimension": 5}, learner=OGD)
    session.run(answer or (lambda query: 1 if query.data["x"][0] > 0 else -1))
    advice = advice_of(session)
    assert (advice.verdict, advice.stop) == (verdict, answer is None)


@pytest.mark.parametrize("real", [True, False])
def test_imported_labels_are_tested_for_a_signal_whatever_their_order(client, upload, real):
    frame = people(300)
    frame = frame if real else frame.with_columns(pl.col("truth").shuffle(0))
    session = client.create_session(upload(frame.sort("truth"), id_column="key", label_column="truth").id)
    assert advice_of(session).verdict == ("exhausted" if real else "no_signal")


def test_a_hunt_stops_when_it_has_run_dry(client, upload):
    frame = people(1000)
    wanted = set(frame.sort(pl.col("age") + pl.col("income"))["key"][-40:])
    pool = upload(frame.drop("truth"), id_column="key")
    session = client.create_session(pool.id, learner={"goal": "find_positives"})
    session.run(lambda query: query.item_id in wanted, limit=60)
    early = session.status().advice
    assert not early.stop
    assert early.positives_next_100 > 5
    assert session.run(lambda query: query.item_id in wanted, stop_on_advice=True) < 300
    assert wanted <= {label.item_id for label in session.labels()}
    assert session.status().advice.positives_next_100 == 0


def test_advice_follows_from_the_labels_alone(new_database, tmp_path, people_file, truth):
    with Server(tmp_path, database_url=new_database()) as server, server.client() as client:
        pool = client.upload(people_file, id_column="key", truth_column="truth")
        watched, unwatched = client.create_session(pool.id), client.create_session(pool.id)
        for _ in range(3):
            watched.run(truth, limit=19)
            advice_of(watched)
        unwatched.run(truth, limit=57)
        advice, progress = advice_of(watched), watched.progress()
        assert (advice_of(unwatched), unwatched.progress()) == (advice, progress)

        changed = watched.labels()[30]
        watched.relabel(changed.id, -changed.label)
        advice_of(watched)
        for before, after in zip(progress.points, watched.progress().points, strict=True):
            assert after.positive_answers == before.positive_answers - changed.label * (before.labels > 30)

        server.kill()
        server.start()
        assert advice_of(unwatched) == advice
        assert unwatched.progress() == progress
