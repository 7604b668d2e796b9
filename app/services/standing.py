"""Whether a session can go on."""

from collections.abc import Sequence

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.sessions import Finish
from halfwise.app.services.live import LiveSession
from halfwise.app.services.opening import label_limit


def _budget_left(live: LiveSession) -> int:
    limit = label_limit(live.setup)
    return min(live.record.budget or limit, limit) - live.ledger.spent


def budget_room(live: LiveSession, leases: Sequence[Entry]) -> int:
    """How many more of the learner's queries may be leased. An audit's size is its own budget."""
    return _budget_left(live) - sum(query.purpose != "audit" for query in leases)


def finish(live: LiveSession) -> Finish | None:
    """Why the session is finished, if it is. This is never stored, so an undo or a new budget reopens it."""
    return None if live.ledger.audits.running() else end_of_learning(live)


def end_of_learning(live: LiveSession) -> Finish | None:
    if _budget_left(live) <= 0:
        return "budget"
    if live.asker().progress().done:
        return "schedule_done"
    if live.pool is not None and len(live.ledger.votes.settled) >= len(live.pool.source):
        return "pool_exhausted"
    return None
