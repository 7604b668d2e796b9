from fastapi import Response, UploadFile

from halfwise.app.api.inputs import Here, RequestKey, owner_router
from halfwise.app.api.transfers import AS_FILE, download
from halfwise.app.schemas.sessions import Session
from halfwise.app.services import backups, sessions

router = owner_router("Operations")
uploads = owner_router("Operations")


@router.get("/sessions/{session_id}/backup", **AS_FILE)
def back_up(here: Here, session_id: str) -> Response:
    """The session with its whole log and its pool, as one file. Annotators' links stay behind."""
    return download(backups.back_up(here, session_id), "backup.zip", "application/zip")


@uploads.post("/restore", status_code=201)
def restore(here: Here, file: UploadFile, key: RequestKey = None) -> Session:
    """Make a new session and pool from a backup."""
    return sessions.describe(here, backups.restore(here, file.file, key))
