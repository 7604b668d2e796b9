"""Mixes a few easy queries in with the learner's, until the answers have been told from chance."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from halfwise.app.log.entries import Entry
from halfwise.app.services.learners import source_of
from halfwise.app.services.live import LiveSession
from halfwise.core.errors import Unavailable
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Query
from halfwise.core.quality import checks


def begin_checks(live: LiveSession) -> None:
    if live.ledger.doubted_at is None:
        # This comes of a look at the advice, which must work while nothing can be written.
        with suppress(Unavailable), live.appending() as append:
            if live.ledger.doubted_at is None:
                append(Entry("doubted"))


def checks_due(
    live: LiveSession, count: int, held: Sequence[Entry], passed: Sequence[Entry]
) -> list[tuple[Query, int]]:
    """Those among the next `count` queries, each with the label that the model expects.

    There are none for `ogd`, whose promise they would void, or in a hunt for positives.
    """
    votes = live.ledger.votes
    if live.setup.learner.kind != "adaptive" or live.hunts or not votes.labels:
        return []
    pending = len({query.item_id for query in held if query.detail and query.row not in votes.on_row})
    start = min(checks.LATEST_START, live.ledger.doubted_at or checks.LATEST_START)
    owed = min(checks.owed(live.ledger.spent + len(held) - start, votes.checks, pending), (count + 1) // 2)
    if not owed:
        return []
    learner = live.asker()
    if isinstance(learner, Adaptive) and learner.refitting():  # Its model would keep the annotator waiting.
        return []
    pool, first = live.pool, len(votes.checks) + pending
    rows = [*votes.on_row, *(entry.row for entry in (*held, *passed) if entry.row is not None)]
    barred = set(pool.item_of_row[rows].tolist()) if pool else set()
    rng = np.random.default_rng([live.setup.seed, len(votes.labels), len(held), len(passed), first])
    source = source_of(live.setup, pool)
    return checks.choose(learner.model(), source, range(first, first + owed), barred, rng)
