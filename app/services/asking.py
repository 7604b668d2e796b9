"""Leasing queries to annotators."""

import logging
import time
from collections.abc import Sequence

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.labels import Batch, Next, Query
from halfwise.app.services.choosing import choose, owed_to_audits
from halfwise.app.services.items import data_of
from halfwise.app.services.live import Append, LiveSession
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.standing import budget_room, end_of_learning, finish

log = logging.getLogger(__name__)

# A lease often ends with an answer long before it expires, so a waiting client looks again this soon.
_LONGEST_WAIT = 5.0


def next_query(live: LiveSession, annotator: str) -> Next:
    return _first(next_queries(live, annotator, 1))


def next_queries(live: LiveSession, annotator: str, count: int) -> Batch:
    """The annotator's open queries, topped up to `count`."""
    return _batches(live, [annotator], count)[annotator]


def next_after_write(live: LiveSession, annotators: Sequence[str]) -> dict[str, Next]:
    """Their labels are stored by now, so no failure here may read as a loss."""
    try:
        return {name: _first(batch) for name, batch in _batches(live, annotators, 1).items()}
    except Exception:
        log.exception("No next query in session %s.", live.id)
        live.forget_learner()
        return dict.fromkeys(annotators, Next(reason="unavailable", retry_after=1))


def _first(batch: Batch) -> Next:
    return Next(query=next(iter(batch.queries), None), reason=batch.reason, retry_after=batch.retry_after)


def _batches(live: LiveSession, annotators: Sequence[str], count: int) -> dict[str, Batch]:
    batches = {name: Batch(reason="excluded") for name in annotators if name in live.ledger.excluded}
    heard = [name for name in dict.fromkeys(annotators) if name not in batches]
    try:
        if heard and (reason := finish(live)):
            return batches | dict.fromkeys(heard, Batch(reason=reason))
        for name, held in _top_up(live, heard, count).items():
            batches[name] = Batch(queries=query_views(live, held[:count])) if held else _why_none(live)
    except Preparing:
        return batches | dict.fromkeys(heard, Batch(reason="preparing", retry_after=1))
    return batches


def query_views(live: LiveSession, held: Sequence[Entry]) -> list[Query]:
    return [
        Query(id=query.id, item_id=query.item_id, data=data, expires_at=query.expires)
        for query, data in zip(held, data_of(live, held), strict=True)
    ]


def held_by(live: LiveSession, annotator: str) -> list[Entry]:
    return [query for query in live.ledger.leases(time.time()) if query.annotator == annotator]


def release_all(live: LiveSession, append: Append, annotator: str) -> None:
    for query in held_by(live, annotator):
        append(Entry("released", annotator, query.id))


def lease_of(live: LiveSession, subject: Entry, annotator: str) -> Entry:
    """A new query about the item of another entry."""
    return Entry(
        "asked",
        annotator,
        about=live.ledger.topic(subject) if subject.purpose == "audit" else None,
        item_id=subject.item_id,
        row=subject.row,
        vector=subject.vector,
        purpose="audit" if subject.purpose == "audit" else "asked",
        expires=time.time() + live.record.lease_seconds,
        detail=None if subject.purpose == "audit" else subject.detail,
    )


def may_ask(live: LiveSession, subject: Entry) -> bool:
    if subject.purpose == "audit":
        return not live.ledger.audits.of(live.ledger.topic(subject)).cancelled
    return budget_room(live, live.ledger.leases(time.time())) > 0


def is_wanted(live: LiveSession, query: Entry) -> bool:
    """Whether there is room for this query: in the budget, or among the answers that its audit lacks."""
    if query.purpose != "audit":
        return may_ask(live, query)
    owed = owed_to_audits(live, query.annotator, live.ledger.leases(time.time()))
    return any(draw.id == query.about for draw in owed)


def _top_up(live: LiveSession, annotators: Sequence[str], count: int) -> dict[str, list[Entry]]:
    """The open queries of each, after one transaction has leased what they lack."""
    # The learner chooses without the database's lock, since a refit would hold up every other session.
    # If another process wrote meanwhile, what it took is dropped, and this goes round again.
    while True:
        leases, seen = live.ledger.leases(time.time()), live.ledger.head
        drafts: list[Entry] = []
        held = {name: [query for query in leases if query.annotator == name] for name in annotators}
        for name in annotators:
            if (lacking := count - len(held[name])) > 0:
                subjects = choose(live, name, lacking, [*leases, *drafts])
                drafts += [lease_of(live, subject, name) for subject in subjects]
        if not drafts:
            return held
        with live.appending() as append:
            raced = live.ledger.head != seen
            for draft in drafts:
                if not raced or _is_still_free(live, draft, count, seen):
                    held[draft.annotator].append(append(draft))
        if not raced:
            return held


def _is_still_free(live: LiveSession, draft: Entry, count: int, seq: int) -> bool:
    if len(held_by(live, draft.annotator)) >= count or not is_wanted(live, draft):
        return False
    if draft.purpose == "audit":
        return True
    leases = live.ledger.leases(time.time())
    if draft.row is None:
        return all(query.vector != draft.vector for query in leases)
    related = [*leases, *live.ledger.votes.on_row.get(draft.row, ())]
    return not any(entry.row == draft.row and entry.seq > seq for entry in related)


def _why_none(live: LiveSession) -> Batch:
    now = time.time()
    if leases := live.ledger.leases(now):
        soonest = min(query.expires for query in leases) - now
        return Batch(reason="all_leased", retry_after=min(round(soonest, 2) + 0.01, _LONGEST_WAIT))
    return Batch(reason=end_of_learning(live) or "pool_exhausted")
