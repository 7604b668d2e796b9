"""Asking and answering. These are the only routes that an annotator's link opens."""

from typing import Annotated, TypeAlias

from fastapi import APIRouter, Query, Request

from halfwise.app import limits
from halfwise.app.api.inputs import Annotator, Here, OnlyAs
from halfwise.app.api.turns import Turns
from halfwise.app.log.entries import Entry
from halfwise.app.schemas.access import Caller, Task
from halfwise.app.schemas.labels import (
    Batch,
    LabelChange,
    NewLabel,
    NewLabels,
    NewSkip,
    Next,
    Receipt,
    Receipts,
    Renewal,
)
from halfwise.app.services import asking, labelling, renewing
from halfwise.app.services.answering import Submission
from halfwise.app.services.live import LiveSession
from halfwise.app.services.task import task_of

router = APIRouter(tags=["Labelling"])

WantNext: TypeAlias = Annotated[bool, Query(alias="next", description="Whether to lease the next query.")]


@router.post("/sessions/{session_id}/labels")
async def give_label(
    only_as: OnlyAs, request: Request, session_id: str, body: NewLabel, want_next: WantNext = True
) -> Receipt:
    """Store a label durably, and get the next query. The same answer sent twice counts once."""
    turns: Turns[Submission, Receipt] = request.state.turns
    return await turns.take(session_id, Submission(body, only_as, want_next))


@router.get("/sessions/{session_id}/query")
def get_query(here: Here, annotator: Annotator, session_id: str) -> Next:
    """The annotator's open query: the same one until it is answered, skipped or expired."""
    with here.session(session_id) as live:
        return asking.next_query(live, annotator)


@router.get("/sessions/{session_id}/queries")
def get_queries(
    here: Here,
    annotator: Annotator,
    session_id: str,
    count: Annotated[int, Query(ge=1, le=limits.QUERIES_IN_BATCH)] = 10,
) -> Batch:
    """The annotator's open queries, topped up to `count` with varied ones."""
    with here.session(session_id) as live:
        return asking.next_queries(live, annotator, count)


@router.post("/sessions/{session_id}/labels/batch", max_body_size=limits.BATCH_JSON_BYTES)
def give_labels(here: Here, only_as: OnlyAs, session_id: str, body: NewLabels) -> Receipts:
    """Store all of these labels, or none. Those given by `item_id` count as imported."""
    with here.session(session_id) as live:
        labels = labelling.give(live, body.labels, unasked="imported", only_as=only_as)
    return Receipts(ids=[label.id for label in labels])


@router.post("/sessions/{session_id}/skips")
def skip(here: Here, only_as: OnlyAs, session_id: str, body: NewSkip, want_next: WantNext = True) -> Receipt:
    """Pass on a query. Its item does not come back to that annotator."""
    with here.session(session_id) as live:
        query = labelling.skip(live, body.query_id, annotator=body.annotator, only_as=only_as)
        return _receipt(live, query, want_next)


@router.post("/sessions/{session_id}/renewals")
def renew(here: Here, only_as: OnlyAs, session_id: str, body: Renewal) -> Batch:
    """Lease the items of these expired queries to the same annotators again. Gives the new queries."""
    with here.session(session_id) as live:
        renewed = renewing.renew(live, body.query_ids, only_as=only_as)
        return Batch(queries=asking.query_views(live, renewed) if renewed else [])


@router.patch("/sessions/{session_id}/labels/{label_id}")
def change_label(here: Here, only_as: OnlyAs, session_id: str, label_id: str, body: LabelChange) -> Receipt:
    """Change an earlier answer. The model becomes the one that always had the new answer."""
    with here.session(session_id) as live:
        return Receipt(id=labelling.change(live, label_id, body, only_as=only_as).id, next=None)


@router.delete("/sessions/{session_id}/labels/{label_id}")
def take_label_back(
    here: Here,
    only_as: OnlyAs,
    session_id: str,
    label_id: str,
    want_next: WantNext = True,
    again: Annotated[bool, Query(description="False leaves every lease as it is.")] = True,
) -> Receipt:
    """Undo a label. Its annotator's open queries are released, and the item is asked again."""
    with here.session(session_id) as live:
        label = labelling.take_back(live, label_id, again=again, only_as=only_as)
        return _receipt(live, label, want_next and again and label.purpose != "imported")


@router.get("/sessions/{session_id}/task")
def get_task(here: Here, annotator: Annotator, session_id: str) -> Task:
    """The names of the classes and the columns, and how many labels this annotator has given."""
    with here.session(session_id) as live:
        return task_of(live, annotator)


@router.get("/me")
async def get_caller(request: Request) -> Caller:
    """Whose token this is."""
    caller: Caller = request.state.caller
    return caller


def _receipt(live: LiveSession, entry: Entry, want_next: bool) -> Receipt:
    following = asking.next_after_write(live, [entry.annotator] if want_next else [])
    return Receipt(id=entry.id, next=following.get(entry.annotator))
