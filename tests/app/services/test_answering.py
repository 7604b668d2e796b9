"""Answers that arrive together fare as they would one by one."""

from sqlalchemy import event

from halfwise.app.schemas.labels import NewLabel
from halfwise.app.schemas.sessions import NewSession
from halfwise.app.services import asking, sessions
from halfwise.app.services.answering import Submission, take_answers
from halfwise.core.errors import Conflict, Forbidden, InvalidInput, NotFound


def start(here, names, **options):
    session_id = sessions.create(here, NewSession(source={"dimension": 3}, **options), None)
    with here.session(session_id) as live:
        return session_id, {name: asking.next_query(live, name).query.id for name in names}


def answer(query_id, label=1, *, only_as=None, wants_next=True):
    return Submission(NewLabel(query_id=query_id, label=label), only_as, wants_next)


def test_a_refusal_spares_the_others_and_a_repeat_counts_once(here):
    session_id, query = start(here, "abc")
    answers = [
        answer(query["a"]),
        answer(query["a"], -1),
        answer("unknown"),
        answer(query["b"], "maybe"),
        answer(query["b"], only_as="c"),
        answer(query["a"]),
        answer(query["c"], wants_next=False),
    ]
    first, *refusals, repeat, last = take_answers(here, session_id, answers)
    assert [*map(type, refusals)] == [Conflict, NotFound, InvalidInput, Forbidden]
    assert (repeat, last.next) == (first, None)
    with here.session(session_id) as live:
        assert [*live.ledger.labels] == [first.id, last.id]
        assert [len(asking.held_by(live, name)) for name in "abc"] == [1, 1, 0]


def test_six_people_share_two_transactions_and_what_is_left_of_the_budget(here):
    session_id, queries = start(here, "abcdef", budget=10)
    commits = []
    event.listen(here.database.engine, "commit", commits.append)
    following = [receipt.next for receipt in take_answers(here, session_id, [*map(answer, queries.values())])]
    assert len(commits) == 2
    assert len({tuple(each.query.data["x"]) for each in following[:4]}) == 4
    assert [each.reason for each in following[4:]] == ["all_leased"] * 2
