"""Leasing queries to annotators."""

import logging
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from halfwise.app.ids import new_id
from halfwise.app.log.entries import Entry
from halfwise.app.schemas.labels import Batch, Next, Query
from halfwise.app.services.checking import checks_due
from halfwise.app.services.items import data_of
from halfwise.app.services.live import Append, LiveSession
from halfwise.app.services.pool_cache import Preparing
from halfwise.app.services.standing import budget_room, end_of_learning, finish
from halfwise.app.services.trainer import query_of
from halfwise.core.learners import protocol

log = logging.getLogger(__name__)

# A lease often ends with an answer long before it expires, so a waiting client looks again this soon.
_LONGEST_WAIT = 5.0


def next_query(live: LiveSession, annotator: str) -> Next:
    batch = next_queries(live, annotator, 1)
    return Next(query=next(iter(batch.queries), None), reason=batch.reason, retry_after=batch.retry_after)


def next_after_write(live: LiveSession, annotator: str) -> Next:
    """The caller's label is stored by now, so no failure here may read as its loss."""
    try:
        return next_query(live, annotator)
    except Exception:
        log.exception("No next query in session %s.", live.id)
        live.forget_learner()
        return Next(reason="unavailable", retry_after=1)


def next_queries(live: LiveSession, annotator: str, count: int) -> Batch:
    """The annotator's open queries, topped up to `count`."""
    if annotator in live.ledger.excluded:
        return Batch(reason="excluded")
    try:
        if reason := finish(live):
            return Batch(reason=reason)
        queries = query_views(live, _top_up(live, annotator, count)[:count])
    except Preparing:
        return Batch(reason="preparing", retry_after=1)
    return Batch(queries=queries) if queries else _why_none(live)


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
    return budget_room(live) > 0


def _top_up(live: LiveSession, annotator: str, count: int) -> list[Entry]:
    # The learner chooses without the database's lock, since a refit would hold up every other session.
    # If another process wrote meanwhile, what it took is dropped, and this goes round again.
    while True:
        held = held_by(live, annotator)
        chosen = _choose(live, annotator, count - len(held)) if count > len(held) else []
        if not chosen:
            return held
        seen = live.ledger.head
        with live.appending() as append:
            raced = live.ledger.head != seen
            if raced:
                held = held_by(live, annotator)
                chosen = _still_free(live, annotator, chosen, seen)[: max(count - len(held), 0)]
            held += [append(lease_of(live, subject, annotator)) for subject in chosen]
        if not raced or len(held) >= count:
            return held


def _still_free(live: LiveSession, annotator: str, chosen: Sequence[Entry], seq: int) -> list[Entry]:
    wanted = {draw.id for draw in _owed_to_audits(live, annotator)}
    own = [entry for entry in chosen if entry.purpose != "audit" and not _touched_since(live, entry, seq)]
    return [entry for entry in chosen if entry.id in wanted] + own[: max(budget_room(live), 0)]


def _touched_since(live: LiveSession, subject: Entry, seq: int) -> bool:
    leases = live.ledger.leases(time.time())
    if subject.row is None:
        return any(query.vector == subject.vector for query in leases)
    related = [*leases, *live.ledger.votes.on_row.get(subject.row, ())]
    return any(entry.row == subject.row and entry.seq > seq for entry in related)


def _choose(live: LiveSession, annotator: str, count: int) -> list[Entry]:
    """The learner's choices, with the rows of a running audit mixed in at random."""
    audits = live.ledger.audits.running()
    if not audits:
        return _for_learning(live, annotator, count, [])
    drawn = list(islice(_owed_to_audits(live, annotator), count))
    rng = random.Random(live.ledger.head)
    turns = min(len(drawn), sum(rng.random() < audits[0].terms.share for _ in range(count)))
    own = [] if end_of_learning(live) else _for_learning(live, annotator, count - turns, drawn)
    mixed = own + drawn[: count - len(own)]
    rng.shuffle(mixed)
    return mixed


def _owed_to_audits(live: LiveSession, annotator: str) -> Iterator[Entry]:
    for audit in live.ledger.audits.running():
        yield from audit.wanted_from(annotator, live.ledger.leases(time.time()))


def _for_learning(live: LiveSession, annotator: str, count: int, drawn: Sequence[Entry]) -> list[Entry]:
    count = min(count, budget_room(live))
    if count <= 0:
        return []
    leases = live.ledger.leases(time.time())
    # An audit's queries take nothing from a schedule, so they are passed over and not pending.
    pending = [query for query in leases if query.purpose != "audit"]
    audited = [query for query in leases if query.purpose == "audit"]
    passed = [*live.ledger.skips.get(annotator, {}).values(), *audited, *drawn]
    owed = list(islice(_owed_to_overlap(live, annotator, leases), count))
    for query, expected in checks_due(live, count - len(owed), [*pending, *owed], passed):
        owed.append(_subjects(live, [query])[0]._replace(detail={"expected": expected}))
    if len(owed) == count:
        return owed
    out = [query_of(query, live.pool) for query in (*pending, *owed)]
    skipped = [query_of(query, live.pool) for query in passed]
    # Only the exact learner can say that nothing is left.
    for learner in (live.asker, live.learner):
        if asked := learner().ask(count - len(owed), annotator=annotator, pending=out, skipped=skipped):
            break
    return owed + _subjects(live, asked)


def _subjects(live: LiveSession, asked: Sequence[protocol.Query]) -> list[Entry]:
    if (pool := live.pool) is None:
        vectors = [query.x.astype("<f8").tobytes() for query in asked if query.x is not None]
        return [Entry("asked", item_id=new_id(), vector=vector) for vector in vectors]
    rows = [int(pool.first_row[query.item]) for query in asked]
    ids = pool.row_ids(rows)
    return [Entry("asked", item_id=item_id, row=row) for item_id, row in zip(ids, rows, strict=True)]


def _owed_to_overlap(live: LiveSession, annotator: str, leases: Sequence[Entry]) -> Iterator[Entry]:
    """Items that still lack some of their fixed number of answers, and that this annotator can give one."""
    votes = live.ledger.votes
    if not votes.short:
        return
    out = Counter(query.row for query in leases)
    barred = {query.row for query in leases if query.annotator == annotator}
    barred |= {query.row for query in live.ledger.skips.get(annotator, {}).values()}
    for row, first in votes.short.items():
        lacking = len(votes.on_row[row]) + out[row] < live.setup.overlap
        if lacking and row not in barred and not votes.has_voted(annotator, row):
            yield first


def _why_none(live: LiveSession) -> Batch:
    now = time.time()
    if leases := live.ledger.leases(now):
        soonest = min(query.expires for query in leases) - now
        return Batch(reason="all_leased", retry_after=min(round(soonest, 2) + 0.01, _LONGEST_WAIT))
    return Batch(reason=end_of_learning(live) or "pool_exhausted")
