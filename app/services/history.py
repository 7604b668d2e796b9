"""The labels that stand, as users see them."""

from collections.abc import Sequence
from itertools import repeat

from halfwise.app.log.entries import Entry
from halfwise.app.schemas.labels import Label, LabelPage
from halfwise.app.services.items import data_of
from halfwise.app.services.live import LiveSession


def label_page(
    live: LiveSession, limit: int, offset: int, *, annotator: str | None, newest_first: bool, with_data: bool
) -> LabelPage:
    labels = [label for label in live.ledger.labels.values() if annotator in (None, label.annotator)]
    if newest_first:
        labels.reverse()
    views = label_views(live, labels[offset : offset + limit], with_data=with_data)
    return LabelPage(labels=views, total=len(labels))


def label_views(live: LiveSession, labels: Sequence[Entry], *, with_data: bool) -> list[Label]:
    return [
        Label(
            id=label.id,
            query_id=label.about,
            item_id=label.item_id,
            label=label.label,
            annotator=label.annotator,
            trusted=label.trusted,
            purpose=label.purpose,
            excluded=label.annotator in live.ledger.excluded,
            created_at=label.at,
            data=data,
        )
        for label, data in zip(labels, data_of(live, labels) if with_data else repeat(None), strict=False)
    ]
