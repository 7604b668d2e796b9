"""What an annotator is told about a session."""

from collections.abc import Sequence

from halfwise.app.pools.cards import shown_columns
from halfwise.app.pools.classes import class_key
from halfwise.app.pools.options import Column, PoolSummary
from halfwise.app.schemas.access import ShownColumn, Task
from halfwise.app.services.live import LiveSession
from halfwise.app.storage import pools


def task_of(live: LiveSession, annotator: str) -> Task:
    columns = []
    if live.record.pool_id:  # from the database, since the pool may still be preparing
        with live.database.reading() as db:
            columns = shown_columns(PoolSummary.model_validate(pools.get(db, live.record.pool_id).summary))
    return Task(
        name=live.record.name,
        classes=live.classes,
        annotator=annotator,
        labels=live.ledger.labels_by_annotator[annotator],
        columns=[_shown(column, live.classes) for column in columns],
    )


def _shown(column: Column, classes: Sequence[str]) -> ShownColumn:
    """The classes are named after the upload, so only now can a column be seen to hold their names."""
    values = {*map(class_key, column.samples)}
    telling = column.looks_like_answer or (bool(values) and values <= {*map(class_key, classes)})
    return ShownColumn(**dict(column) | {"looks_like_answer": telling})
