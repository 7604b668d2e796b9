"""Asking and answering in one session on a server."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from halfwise.app.client.connection import Connection
from halfwise.app.schemas.access import Task
from halfwise.app.schemas.labels import Batch, Next, Query, Receipt, Receipts
from halfwise.app.schemas.sessions import Session

Value: TypeAlias = int | bool | str  # 1 or -1, or the name of a class

_LABELS_BETWEEN_ADVICE = 10


class Labelling:
    """Holds nothing but the id, so any number of threads or programs can work on the same session."""

    def __init__(self, connection: Connection, session_id: str) -> None:
        self.id = session_id
        self._connection = connection
        self._path = f"/sessions/{session_id}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"

    def status(self) -> Session:
        return self._connection.call(Session, "GET", self._path)

    def run(
        self,
        answer: Callable[[Query], Value | None],
        *,
        annotator: str | None = None,
        limit: int | None = None,
        stop_on_advice: bool = False,
    ) -> int:
        """Answer queries until none is left, and give how many labels that took. None skips a query."""
        given, following = 0, self.query(annotator) if limit != 0 else None
        while following and (following.query or following.retry_after):
            if (query := following.query) is None:
                time.sleep(following.retry_after or 0)
                following = self.query(annotator)
            elif (label := answer(query)) is None:
                following = self.skip(query.id).next
            else:
                given += 1
                advised = stop_on_advice and given % _LABELS_BETWEEN_ADVICE == 0 and self.status().advice.stop
                following = self.label(query.id, label, next=given != limit and not advised).next
        return given

    def query(self, annotator: str | None = None) -> Next:
        return self._connection.call(Next, "GET", f"{self._path}/query", params={"annotator": annotator})

    def queries(self, count: int, annotator: str | None = None) -> Batch:
        params = {"count": count, "annotator": annotator}
        return self._connection.call(Batch, "GET", f"{self._path}/queries", params=params)

    def renew(self, query_ids: Sequence[str]) -> list[Query]:
        """Lease the items of expired queries again, where they are free. Gives the new queries."""
        body = {"query_ids": query_ids}
        return self._connection.call(Batch, "POST", f"{self._path}/renewals", json=body).queries

    def label(self, query_id: str, label: Value, *, next: bool = True, **fields: Any) -> Receipt:
        """`fields` are the others of POST /sessions/{id}/labels: `trusted`, `annotator` and `id`."""
        body = {"query_id": query_id, "label": label, **fields}
        return self._connection.call(
            Receipt, "POST", f"{self._path}/labels", json=body, params={"next": next}
        )

    def label_item(self, item_id: str, label: Value, **fields: Any) -> Receipt:
        """Give a label that nobody asked for, with the same `fields`."""
        body = _with_id({"item_id": item_id, "label": label, **fields})
        return self._connection.call(
            Receipt, "POST", f"{self._path}/labels", json=body, params={"next": False}
        )

    def label_many(self, labels: Iterable[Mapping[str, Any]]) -> list[str]:
        """All or none, each with the fields of POST /sessions/{id}/labels. Gives the labels' ids."""
        body = {"labels": [_with_id(label) for label in labels]}
        return self._connection.call(Receipts, "POST", f"{self._path}/labels/batch", json=body).ids

    def skip(self, query_id: str, *, annotator: str | None = None, next: bool = True) -> Receipt:
        body = {"query_id": query_id, "annotator": annotator}
        return self._connection.call(Receipt, "POST", f"{self._path}/skips", json=body, params={"next": next})

    def undo(self, label_id: str, *, again: bool = True) -> Receipt:
        """Take a label back. With `again`, its item is its annotator's next query."""
        path = f"{self._path}/labels/{label_id}"
        return self._connection.call(Receipt, "DELETE", path, params={"again": again})

    def relabel(self, label_id: str, label: Value, *, trusted: bool | None = None) -> None:
        body = {"label": label, "trusted": trusted}
        self._connection.send("PATCH", f"{self._path}/labels/{label_id}", json=body)

    def task(self, annotator: str | None = None) -> Task:
        return self._connection.call(Task, "GET", f"{self._path}/task", params={"annotator": annotator})


def _with_id(label: Mapping[str, Any]) -> dict[str, Any]:
    return {"id": secrets.token_hex(10), **label}
