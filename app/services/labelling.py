"""Giving a label, changing it, taking it back and skipping. Each is safe to send twice."""

from collections.abc import Sequence

from halfwise.app import limits
from halfwise.app.log.entries import Entry
from halfwise.app.pools.classes import parse_label
from halfwise.app.schemas.common import ANONYMOUS
from halfwise.app.schemas.labels import LabelChange, NewLabel
from halfwise.app.services.asking import held_by, lease_of, may_ask, release_all
from halfwise.app.services.items import rows_of, unknown_item
from halfwise.app.services.live import Append, LiveSession
from halfwise.core.errors import Conflict, Forbidden, TooLarge
from halfwise.core.learners.protocol import Purpose


def give(
    live: LiveSession, given: Sequence[NewLabel], *, unasked: Purpose = "offered", only_as: str | None = None
) -> list[Entry]:
    """Store all of these labels or none. `only_as` is the annotator whom a link ties the caller to."""
    drafts = drafts_of(live, given, unasked, only_as)
    with live.appending() as append:
        return [record(live, append, draft) for draft in drafts]


def drafts_of(
    live: LiveSession, given: Sequence[NewLabel], unasked: Purpose, only_as: str | None
) -> list[Entry]:
    """The labels as entries to `record`. This may read the pool, so call it before `appending`."""
    if only_as and any(one.item_id or one.trusted or one.annotator not in (None, only_as) for one in given):
        raise Forbidden(f"This link only answers the queries of {only_as!r}, and gives no trusted labels.")
    rows = rows_of(live, [one.item_id for one in given if one.item_id])
    return [_draft(live, one, rows, unasked, only_as) for one in given]


def _draft(
    live: LiveSession, given: NewLabel, rows: dict[str, int], unasked: Purpose, only_as: str | None
) -> Entry:
    label = parse_label(given.label, live.classes)
    draft = Entry(
        "answered", given.annotator or ANONYMOUS, label=label, trusted=given.trusted, id=given.id or ""
    )
    if given.item_id is None:
        query = own(live.ledger.query(given.query_id), only_as)
        return _as_answer(draft, query)._replace(annotator=given.annotator or query.annotator)
    if given.item_id not in rows:
        raise unknown_item(given.item_id)
    return draft._replace(item_id=given.item_id, row=rows[given.item_id], purpose=unasked)


def _as_answer(draft: Entry, query: Entry) -> Entry:
    return draft._replace(about=query.id, item_id=query.item_id, row=query.row, purpose=query.purpose)


def record(live: LiveSession, append: Append, draft: Entry) -> Entry:
    """Append a label, unless it is there already. Gives the label that stands. A refusal appends nothing."""
    ledger = live.ledger
    if draft.purpose == "offered" and draft.id not in ledger.labels:
        # An audit may ask about an item that has this person's label already.
        mine = (held for held in ledger.leases_on(draft.row) if held.annotator == draft.annotator)
        if held := next((held for held in mine if held.item_id == draft.item_id), None):
            draft = _as_answer(draft, held) if held.purpose == "audit" else draft
    query = ledger.query(draft.about) if draft.about else None
    if draft.id in ledger.retracted or (query and ledger.is_void(query, draft.annotator)):
        raise Conflict("That label was taken back, and its item is asked anew. Get the next query.")
    earlier = (query and ledger.answer_to(query)) or ledger.label_by(draft.annotator, ledger.topic(draft))
    if earlier:
        if earlier.label != draft.label or (draft.trusted and not earlier.trusted):
            raise Conflict(
                f"Item {draft.item_id!r} has another answer from {earlier.annotator!r} already. "
                f"To change it, use PATCH /sessions/{live.id}/labels/{earlier.id}."
            )
        return earlier
    if draft.id in ledger.labels:
        raise Conflict(f"Another label has the id {draft.id!r}. Choose a new one, or leave it out.")
    if len(ledger.labels) >= limits.LABELS_IN_SESSION:
        raise TooLarge(f"A session holds at most {limits.LABELS_IN_SESSION:,} labels.")

    # Nobody is asked what they have just said, by a late answer or of their own accord.
    for held in ledger.leases_on(draft.row):
        if held.purpose == "audit" and ledger.topic(held) != ledger.topic(draft):
            continue
        if draft.about is None and (held.annotator, held.item_id) == (draft.annotator, draft.item_id):
            draft = _as_answer(draft, held)
        elif held.id != draft.about and (held.annotator == draft.annotator or draft.purpose == "imported"):
            append(Entry("released", held.annotator, held.id))
    return append(draft)


def change(live: LiveSession, label_id: str, new: LabelChange, *, only_as: str | None = None) -> Entry:
    if only_as and new.trusted is not None:
        raise Forbidden("Only the owner says which labels are trusted.")
    value = parse_label(new.label, live.classes)
    with live.appending() as append:
        old = own(live.ledger.label(label_id), only_as)
        if only_as and old.trusted:
            raise Forbidden("The owner has confirmed this label, so only the owner can change it.")
        trusted = old.trusted if new.trusted is None else new.trusted
        if (value, trusted) != (old.label, old.trusted):
            append(Entry("changed", old.annotator, old.id, label=value, trusted=trusted))
    return live.ledger.label(label_id)


def take_back(live: LiveSession, label_id: str, *, again: bool = True, only_as: str | None = None) -> Entry:
    with live.appending() as append:
        if label_id in live.ledger.retracted:
            return own(live.ledger.retracted[label_id], only_as)
        label = own(live.ledger.label(label_id), only_as)
        if only_as and label.trusted:
            raise Forbidden("The owner has confirmed this label, so only the owner can take it back.")
        append(Entry("retracted", label.annotator, label.id))
        if again and label.purpose != "imported" and label.annotator not in live.ledger.excluded:
            release_all(live, append, label.annotator)
            if may_ask(live, label):
                append(lease_of(live, label, label.annotator))
    return label


def skip(
    live: LiveSession, query_id: str, *, annotator: str | None = None, only_as: str | None = None
) -> Entry:
    with live.appending() as append:
        query = own(live.ledger.query(query_id), only_as)
        query = own(query._replace(annotator=annotator or query.annotator), only_as)
        if live.ledger.answer_to(query):
            raise Conflict("That query has an answer. Take the label back, and skip the item then.")
        if not live.ledger.was_skipped(query):
            # After a late skip, the same item may be with the same person under a new query.
            topic = live.ledger.topic
            again = [held for held in held_by(live, query.annotator) if topic(held) == topic(query)]
            append(Entry("skipped", query.annotator, (again or [query])[0].id))
        elif query in held_by(live, query.annotator):
            append(Entry("released", query.annotator, query.id))
    return query


def own(entry: Entry, only_as: str | None) -> Entry:
    """The entry, unless the caller's link is someone else's."""
    if only_as not in (None, entry.annotator):
        raise Forbidden(f"That belongs to someone else, and this link only works as {only_as!r}.")
    return entry
