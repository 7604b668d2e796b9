"""What to ask next: the rows of an audit, items that lack answers, checks and the learner's own choice."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from halfwise.app.ids import new_id
from halfwise.app.log.entries import Entry
from halfwise.app.services.checking import checks_due
from halfwise.app.services.live import LiveSession
from halfwise.app.services.standing import budget_room, end_of_learning
from halfwise.app.services.trainer import query_of
from halfwise.core.learners.protocol import Query


def choose(live: LiveSession, annotator: str, count: int, leases: Sequence[Entry]) -> list[Entry]:
    """Entries that stand for up to `count` items, given the open queries."""
    audits = live.ledger.audits.running()
    if not audits:
        return _for_learning(live, annotator, count, leases, [])
    drawn = list(islice(owed_to_audits(live, annotator, leases), count))
    rng = random.Random(live.ledger.head + len(leases))
    turns = min(len(drawn), sum(rng.random() < audits[0].terms.share for _ in range(count)))
    own = [] if end_of_learning(live) else _for_learning(live, annotator, count - turns, leases, drawn)
    mixed = own + drawn[: count - len(own)]
    rng.shuffle(mixed)
    return mixed


def owed_to_audits(live: LiveSession, annotator: str, leases: Sequence[Entry]) -> Iterator[Entry]:
    for audit in live.ledger.audits.running():
        yield from audit.wanted_from(annotator, leases)


def _for_learning(
    live: LiveSession, annotator: str, count: int, leases: Sequence[Entry], drawn: Sequence[Entry]
) -> list[Entry]:
    count = min(count, budget_room(live, leases))
    if count <= 0:
        return []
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
    quick = live.asker()
    asked = quick.ask(count - len(owed), annotator=annotator, pending=out, skipped=skipped)
    if not asked and (exact := live.learner()) is not quick:  # Only it can say that nothing is left.
        asked = exact.ask(count - len(owed), annotator=annotator, pending=out, skipped=skipped)
    return owed + _subjects(live, asked)


def _subjects(live: LiveSession, asked: Sequence[Query]) -> list[Entry]:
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
