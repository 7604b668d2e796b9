"""The metrics that are read from the database, and so are the same on every replica."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from halfwise.app.storage import jobs, pools, sessions
from halfwise.app.storage.database import Database
from halfwise.core.errors import Unavailable


class StoredTotals(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self._database.reading() as db:
                totals = {
                    "pools": pools.count(db),
                    "sessions": sessions.count(db),
                    "labels": sessions.count_labels(db),
                    "unfinished_jobs": jobs.count_unfinished(db),
                }
        except Unavailable:
            totals = {}
        yield GaugeMetricFamily("halfwise_database_up", "Whether the database answers.", float(bool(totals)))
        for name, total in totals.items():
            yield GaugeMetricFamily(
                f"halfwise_{name}", f"How many {name.replace('_', ' ')} there are.", total
            )
