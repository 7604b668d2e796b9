"""Leasing expired queries again, for a tool that still shows their items."""

import time
from collections.abc import Sequence

from halfwise.app.log.entries import Entry
from halfwise.app.services.asking import is_wanted, lease_of
from halfwise.app.services.labelling import own
from halfwise.app.services.live import LiveSession


def renew(live: LiveSession, query_ids: Sequence[str], *, only_as: str | None = None) -> list[Entry]:
    """Gives the new queries. An item that is leased, or no longer wanted from that annotator, gets none."""
    queries = [own(live.ledger.query(query_id), only_as) for query_id in query_ids]
    leased = {query.id for query in live.ledger.leases(time.time())}
    if leased.issuperset(query_ids):
        return []
    with live.appending() as append:
        return [append(lease_of(live, query, query.annotator)) for query in queries if _is_free(live, query)]


def _is_free(live: LiveSession, query: Entry) -> bool:
    ledger, name, topic = live.ledger, query.annotator, live.ledger.topic(query)
    if ledger.answer_to(query) or ledger.label_by(name, topic) or ledger.was_skipped(query):
        return False
    if name in ledger.excluded or not is_wanted(live, query):
        return False
    leases = ledger.leases(time.time())
    return query.purpose == "audit" or all(held.item_id != query.item_id for held in leases)
