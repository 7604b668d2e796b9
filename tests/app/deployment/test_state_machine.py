"""Any mix of queries, labels, skips, undos, expiries and restarts agrees with a few dictionaries."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from halfwise.app.pools.options import PoolOptions
from halfwise.app.schemas.labels import NewLabel
from halfwise.app.schemas.sessions import NewSession
from halfwise.app.services import asking, labelling, pools, sessions, standing
from halfwise.app.services.background import start_background_work
from halfwise.app.services.workspace import Workspace
from halfwise.app.settings import ServerSettings
from halfwise.core.errors import Conflict
from tests.support.tables import people

ITEMS, BUDGET, LEASE = 6, 7, 1000
NAMES, PICKS, REPLICAS = st.sampled_from("abc"), st.integers(0, 99), st.integers(0, 1)


class Labelling(RuleBasedStateMachine):
    """It drives two workspaces on one database, in this process, so that it can move their clock."""

    def __init__(self, world):
        super().__init__()
        self.world = world
        new = NewSession(pool_id=world.pool_id, budget=BUDGET, lease_seconds=LEASE)
        self.id = sessions.create(world.replicas[0], new, None)
        self.queries = []  # every one that was seen: (id, annotator, item)
        self.open = {}  # annotator → query
        self.labels = {}  # (annotator, item) → (id, label, query)
        self.void, self.skipped = set(), set()

    def session(self, replica):
        return self.world.replicas[replica].session(self.id)

    @rule(name=NAMES, replica=REPLICAS)
    def query(self, name, replica):
        with self.session(replica) as live:
            following = asking.next_query(live, name)
        labelled = {item for _, item in self.labels}
        if len(self.labels) >= BUDGET or len(labelled) == ITEMS:
            assert following.reason == ("budget" if len(self.labels) >= BUDGET else "pool_exhausted")
        elif name in self.open:
            assert following.query.id == self.open[name][0]
        elif following.query:
            item = following.query.item_id
            assert len(self.labels) + len(self.open) < BUDGET
            assert item not in {query[2] for query in self.open.values()}
            assert (name, item) not in self.labels.keys() | self.skipped
            self.lease(following.query.id, name, item)
        else:
            taken = (
                labelled
                | {query[2] for query in self.open.values()}
                | {item for who, item in self.skipped if who == name}
            )
            assert len(taken) == ITEMS or len(self.labels) + len(self.open) >= BUDGET
            assert following.reason == ("all_leased" if self.open else "pool_exhausted")

    def lease(self, *query):
        assert query[0] not in {old[0] for old in self.queries}
        self.queries.append(query)
        self.open[query[1]] = query

    def close(self, name, item):
        if name in self.open and self.open[name][2] == item:
            del self.open[name]

    @precondition(lambda self: self.queries)
    @rule(pick=PICKS, label=st.sampled_from([1, -1]), replica=REPLICAS)
    def label(self, pick, label, replica):
        query = _, name, item = self.queries[-1 - pick % len(self.queries)]
        earlier, stored = self.labels.get((name, item)), None
        with self.session(replica) as live, suppress(Conflict):
            [stored] = labelling.give(live, [NewLabel(query_id=query[0], label=label)])
        if query in self.void or (earlier and earlier[1] != label):
            assert stored is None
        elif earlier:
            assert stored.id == earlier[0]
        else:
            self.labels[name, item] = (stored.id, label, query)
            self.close(name, item)

    @precondition(lambda self: self.open)
    @rule(pick=PICKS, replica=REPLICAS)
    def skip(self, pick, replica):
        query_id, name, item = [*self.open.values()][pick % len(self.open)]
        with self.session(replica) as live:
            labelling.skip(live, query_id)
        self.skipped.add((name, item))
        self.close(name, item)

    @precondition(lambda self: self.labels)
    @rule(pick=PICKS, replica=REPLICAS)
    def undo(self, pick, replica):
        name, item = key = [*self.labels][-1 - pick % len(self.labels)]
        with self.session(replica) as live:
            labelling.take_back(live, self.labels.pop(key)[0])
            held = asking.held_by(live, name)
        self.void |= {query for query in self.queries if query[1:] == key}
        self.open.pop(name, None)
        assert [query.item_id for query in held] == [item] * (len(self.labels) + len(self.open) < BUDGET)
        if held:
            self.lease(held[0].id, name, item)

    @rule()
    def expire(self):
        self.world.now += LEASE + 1
        self.open.clear()

    @rule(replica=REPLICAS)
    def restart(self, replica):
        self.world.replicas[replica].close()
        self.world.replicas[replica] = Workspace(self.world.replicas[replica].settings)

    @invariant()
    def the_labels_and_leases_agree(self):
        with self.session(len(self.queries) % 2) as live:
            assert [(each.id, each.label) for each in live.ledger.labels.values()] == [
                each[:2] for each in self.labels.values()
            ]
            room = standing.budget_room(live, live.ledger.leases(self.world.now))
            assert room == BUDGET - len(self.labels) - len(self.open)


@pytest.fixture
def world(new_database, tmp_path, monkeypatch):
    url = new_database()
    replicas = [Workspace(ServerSettings(data_dir=tmp_path / name, database_url=url)) for name in "ab"]
    start_background_work(replicas[0])
    people(ITEMS).drop("truth").write_csv(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open("rb") as file:
        pool = pools.upload(replicas[0], file, "rows.csv", PoolOptions(id_column="key"), None)
    while pools.get(replicas[0], pool.id).status == "preparing":
        replicas[0].runner.wake()
    replicas[0].runner.stop()
    world = SimpleNamespace(replicas=replicas, pool_id=pool.id, now=1e9)
    monkeypatch.setattr("time.time", lambda: world.now)
    monkeypatch.setattr("halfwise.app.services.pool_cache._PATIENCE_SECONDS", 60)
    yield world
    for replica in replicas:
        replica.close()


def test_the_service_agrees_with_a_simple_model(world):
    seeded = settings(
        max_examples=25,
        stateful_step_count=40,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Labelling(world), settings=seeded)
