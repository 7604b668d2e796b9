from halfwise.app.api.inputs import Here, Page, RequestKey, owner_router
from halfwise.app.schemas.sessions import NewSession, Session, SessionChange, SessionPage
from halfwise.app.services import sessions

router = owner_router("Sessions")


@router.post("/sessions", status_code=201)
def create_session(here: Here, body: NewSession, key: RequestKey = None) -> Session:
    """Start learning on a pool, which may still be preparing, or on a synthetic stream."""
    return get_session(here, sessions.create(here, body, key))


@router.get("/sessions")
def list_sessions(here: Here, page: Page) -> SessionPage:
    """Newest first."""
    return sessions.listing(here, page.limit, page.offset)


@router.get("/sessions/{session_id}")
def get_session(here: Here, session_id: str, wait: bool = True) -> Session:
    """How the session stands, with the advice to stop or go on. Advice that is due gets a moment's `wait`."""
    return sessions.describe(here, session_id, wait=wait)


@router.patch("/sessions/{session_id}")
def change_session(here: Here, session_id: str, body: SessionChange) -> Session:
    """Rename it, or change its budget or its leases. A larger budget reopens a finished session."""
    sessions.change(here, session_id, body)
    return get_session(here, session_id)


@router.delete("/sessions/{session_id}", status_code=204)
def delete_session(here: Here, session_id: str) -> None:
    """Delete the session with its labels and links, for good. Its pool stays."""
    sessions.delete(here, session_id)
