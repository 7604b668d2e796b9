"""Whether a session can go on."""

import time

from halfwise.app.schemas.sessions import Finish
from halfwise.app.services.live import LiveSession
from halfwise.app.services.opening import label_limit


def _budget_left(live: LiveSession) -> int:
    limit = label_limit(live.setup)
    return min(live.record.budget or limit, limit) - live.ledger.spent


def budget_room(live: LiveSession) -> int:
    """How many more queries may be leased."""
    return _budget_left(live) - len(live.ledger.leases(time.time()))


def finish(live: LiveSession) -> Finish | None:
    """Why the session is finished, if it is. This is never stored, so an undo or a new budget reopens it."""
    if _budget_left(live) <= 0:
        return "budget"
    if live.learner().progress().done:
        return "schedule_done"
    if live.pool is not None and len(live.ledger.votes.settled) >= len(live.pool.source):
        return "pool_exhausted"
    return None
