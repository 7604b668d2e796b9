from typing import Annotated

from fastapi import Query, Request

from halfwise.app import limits
from halfwise.app.api.inputs import Here, owner_router
from halfwise.app.schemas.access import IssuedLink, Links, NewLink
from halfwise.app.schemas.team import AnnotatorChange, Annotators, Suspects
from halfwise.app.services import access, team

router = owner_router("Team")


@router.get("/sessions/{session_id}/annotators")
def list_annotators(here: Here, session_id: str) -> Annotators:
    """Each person's labels and estimated error rates."""
    return team.annotators(here, session_id)


@router.patch("/sessions/{session_id}/annotators", status_code=204)
def change_annotator(here: Here, session_id: str, body: AnnotatorChange) -> None:
    """Exclude someone's labels from the model, or include them again."""
    with here.session(session_id) as live:
        team.change_annotator(live, body)


@router.get("/sessions/{session_id}/suspects")
def list_suspects(
    here: Here, session_id: str, limit: Annotated[int, Query(ge=1, le=limits.PAGE_LENGTH)] = 20
) -> Suspects:
    """The labels that are most likely wrong. Confirm or correct one with PATCH and `"trusted": true`."""
    return team.suspects(here, session_id, limit)


@router.post("/sessions/{session_id}/links", status_code=201)
def issue_link(here: Here, request: Request, session_id: str, body: NewLink) -> IssuedLink:
    """A token that can only label in this session, under this name. It replaces an earlier one."""
    return access.issue(here.database, session_id, body.annotator, str(request.base_url))


@router.get("/sessions/{session_id}/links")
def list_links(here: Here, session_id: str) -> Links:
    return access.issued(here.database, session_id)


@router.delete("/sessions/{session_id}/links/{link_id}", status_code=204)
def revoke_link(here: Here, session_id: str, link_id: str) -> None:
    """It stops working at once, on every replica. Its labels stay."""
    access.revoke(here.database, session_id, link_id)
