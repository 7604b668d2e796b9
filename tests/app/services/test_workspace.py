"""Which sessions stay in memory."""

from halfwise.app.schemas.sessions import NewSession
from halfwise.app.services import asking, sessions


def held(here, session_id):
    with here.session(session_id) as live:
        return live


def with_queries(here, count):
    live = held(here, sessions.create(here, NewSession(source={"dimension": 2}), None))
    asking.next_queries(live, "a", count)
    return live


def test_idle_sessions_that_do_not_fit_are_let_go_and_come_back_whole(here):
    small, old, new = (with_queries(here, count) for count in (2, 10, 10))
    here.forget_idle_sessions(60, room=0)
    assert all(held(here, live.id) is live for live in (small, old, new))

    here.forget_idle_sessions(0, room=15)
    assert [held(here, live.id) is live for live in (small, old, new)] == [True, False, True]
    assert asking.held_by(held(here, old.id), "a") == asking.held_by(old, "a")


def test_the_session_that_was_used_longest_ago_makes_room(here):
    first, second, *_ = (with_queries(here, 1) for _ in range(64))
    held(here, first.id)
    with_queries(here, 1)
    assert held(here, first.id) is first
    assert held(here, second.id) is not second
