"""Labelling does not wait for a learner that is being rebuilt, and the model is exact all the same."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from halfwise.app.schemas.labels import LabelChange, NewLabel
from halfwise.app.schemas.sessions import NewSession
from halfwise.app.services import asking, labelling, sessions
from halfwise.app.services.learners import BACKGROUND, new_learner
from halfwise.app.services.trainer import answer_of


@contextmanager
def refits_held_up():
    free = threading.Event()
    blockers = [BACKGROUND.refits.submit(free.wait, 60) for _ in range(BACKGROUND.refits._max_workers)]
    try:
        yield
        assert not any(blocker.done() for blocker in blockers)
    finally:
        free.set()


def label(here, session_id, count):
    for _ in range(count):
        with here.session(session_id) as live:
            query = asking.next_query(live, "simulated").query
            labelling.give(live, [NewLabel(query_id=query.id, label=query.data["x"][0] > 0)])


def test_labels_go_on_while_a_reader_waits_for_the_exact_model(here):
    session_id = sessions.create(here, NewSession(source={"dimension": 4}), None)
    label(here, session_id, 130)

    def read():
        with here.settled_session(session_id) as live:
            fresh = new_learner(live.setup, None, live.start())
            fresh.tell(*(answer_of(vote, None) for vote in live.ledger.votes.labels))
            return [learner.model().halfspace().weights for learner in (live.learner(), fresh)]

    with refits_held_up():
        with here.session(session_id) as live:
            first, *_, last = live.ledger.votes.labels
            labelling.change(live, first.id, LabelChange(label=-first.label))
        reader = ThreadPoolExecutor(1).submit(read)
        label(here, session_id, 10)
        with here.session(session_id) as live:
            labelling.take_back(live, last.id)
        label(here, session_id, 10)
        assert not reader.done()
        assert sessions.describe(here, session_id, wait=False).refitted == 0
    np.testing.assert_array_equal(*reader.result())
    with here.session(session_id) as live:
        assert len(live.ledger.votes.labels) == 149
    assert sessions.describe(here, session_id, wait=False).refitted is None
