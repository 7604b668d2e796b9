"""Servers that share a database and nothing else."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from halfwise.core.errors import NotFound
from tests.support.crowd import Crowd
from tests.support.server import Server


@pytest.fixture(scope="module")
def replicas(new_database, tmp_path_factory):
    """Started at once on an empty database. The second has two workers."""
    url = new_database()
    servers = [
        Server(tmp_path_factory.mktemp("replica"), database_url=url, workers=n).launch() for n in (1, 2)
    ]
    try:
        yield [server.await_ready() for server in servers]
    finally:
        for server in servers:
            server.stop()


@pytest.fixture
def server(replicas):
    return replicas[0]


@pytest.fixture
def views(replicas, session):
    """The session through each replica, once each has built its cache."""
    views = [replica.client().session(session.id) for replica in replicas for _ in range(4)]
    for view in views:
        view.search("pilot", limit=1)
    return views


def test_a_label_an_undo_and_the_model_are_the_same_everywhere(views, truth):
    turn = cycle([views[0], views[-1], views[-2]])
    for step in range(30):
        query = next(turn).query().query
        assert next(turn).query().query == query
        receipt = next(turn).label(query.id, truth(query))
        if step % 7 == 6:
            next(turn).undo(receipt.id)
    assert len(views[0].labels()) == 26
    assert views[0].model() == views[-1].model()


def test_racing_annotators_get_different_items_and_a_racing_answer_counts_once(views, truth):
    threads = ThreadPoolExecutor(8)
    batches = threads.map(lambda view, name: view.queries(5, name).queries, views, "abcdefgh")
    queries = [query for batch in batches for query in batch]
    assert len({query.item_id for query in queries}) == 40
    assert (
        len({view_query.id for view_query in threads.map(lambda view: view.query("same").query, views)}) == 1
    )
    assert len({receipt.id for receipt in threads.map(lambda view: view.label(queries[0].id, 1), views)}) == 1


def test_a_crowd_on_all_replicas_keeps_to_the_budget(views, truth):
    views[0].change(budget=120)
    with Crowd([*zip(views, "abcdefgh", strict=True)], truth) as crowd:
        while views[0].status().status == "active":
            time.sleep(0.1)
    assert (len(crowd.acknowledged), crowd.lost_and_doubled(views[:1])) == (120, (0, 0))


def test_deleting_reaches_every_replica(replicas, client, pool, views):
    client.delete_pool(pool.id, sessions_too=True)
    for view in views:
        with pytest.raises(NotFound):
            view.query()
    deadline = time.monotonic() + 60
    while (replicas[1].data_dir / "pools" / pool.id).exists():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_metrics_add_up_over_the_workers(replicas):
    for _ in range(12):
        with replicas[1].http() as http:
            http.get("/me")
    text = replicas[1].http().get("/metrics").text
    assert re.search(r'halfwise_request_seconds_count{method="GET",route="/me",status="200"} 12\.0', text)
