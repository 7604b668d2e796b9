"""What an annotator is told about a session."""

from halfwise.app.pools.options import PoolSummary
from halfwise.app.schemas.access import ShownColumn, Task
from halfwise.app.services.live import LiveSession
from halfwise.app.storage import pools


def task_of(live: LiveSession, annotator: str) -> Task:
    columns = []
    if live.record.pool_id:  # from the database, since the pool may still be preparing
        with live.database.reading() as db:
            columns = PoolSummary.model_validate(pools.get(db, live.record.pool_id).summary).columns
    return Task(
        name=live.record.name,
        classes=live.classes,
        annotator=annotator,
        labels=live.ledger.labels_by_annotator[annotator],
        columns=[ShownColumn(**dict(column)) for column in columns if column.kind != "label"],
    )
