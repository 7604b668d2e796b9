"""The first entries of a session's log: its schedule, and the labels that came with the pool."""

import numpy as np

from halfwise.app import limits
from halfwise.app.log.entries import Entry
from halfwise.app.pools.prepared import PreparedPool
from halfwise.app.schemas.sessions import Setup
from halfwise.app.services.learners import source_of
from halfwise.core.errors import TooLarge
from halfwise.core.learners.ogd.schedule import learned_dimension, make_schedule

IMPORTED = "imported"  # the annotator of labels that come with no name


def label_limit(setup: Setup) -> int:
    if setup.source is None:
        return limits.LABELS_IN_SESSION
    return min(limits.LABELS_IN_SESSION, limits.NUMBERS_IN_STREAM_LOG // setup.source.dimension)


def opening_entries(setup: Setup, pool: PreparedPool | None) -> list[Entry]:
    start = Entry("started")
    if setup.learner.kind == "ogd":
        schedule = make_schedule(learned_dimension(source_of(setup, pool)), setup.learner)
        if pool is None and schedule.labels > label_limit(setup):
            raise TooLarge(
                f"This schedule takes {schedule.labels:,} labels, and such a session holds "
                f"{label_limit(setup):,}. Raise epsilon, assume less noise, or use `halfwise simulate`."
            )
        start = start._replace(detail=schedule.model_dump(mode="json"))
    return [start, *(_from_label_column(setup, pool) if pool else [])]


def _from_label_column(setup: Setup, pool: PreparedPool) -> list[Entry]:
    labels = pool.labels(setup.classes)
    rows = np.flatnonzero(labels)
    check_import_size(len(rows))
    first_rows = pool.first_row[pool.item_of_row[rows]].tolist()
    return [
        Entry("answered", IMPORTED, item_id=item_id, row=row, label=label, purpose="imported")
        for item_id, row, label in zip(pool.row_ids(rows), first_rows, labels[rows].tolist(), strict=True)
    ]


def check_import_size(count: int) -> None:
    if count > limits.LABELS_IN_IMPORT:
        raise TooLarge(
            f"{count:,} labels are more than the {limits.LABELS_IN_IMPORT:,} that can be imported at once. "
            "Keep a random part of them, or train on the file with `halfwise fit`."
        )
