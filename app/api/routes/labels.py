from typing import Annotated

from fastapi import Form, Query, Response, UploadFile

from halfwise.app.api.inputs import Here, Page, owner_router
from halfwise.app.api.transfers import AS_FILE, download, name_of
from halfwise.app.schemas.common import Id, Name
from halfwise.app.schemas.labels import Imported, LabelPage
from halfwise.app.schemas.pools import Items
from halfwise.app.services import exports, history, imports, items
from halfwise.app.tables.write import MEDIA_TYPES, Format, write_table
from halfwise.core.errors import InvalidInput

router = owner_router("Labels")
uploads = owner_router("Labels")


@router.get("/sessions/{session_id}/labels")
def list_labels(
    here: Here,
    page: Page,
    session_id: str,
    annotator: Name | None = None,
    newest_first: bool = False,
    data: bool = False,
) -> LabelPage:
    """The labels that stand, oldest first. With `annotator`, one person's history."""
    with here.session(session_id) as live:
        return history.label_page(
            live, page.limit, page.offset, annotator=annotator, newest_first=newest_first, with_data=data
        )


@router.get("/sessions/{session_id}/exports/labels", **AS_FILE)
def export_labels(here: Here, session_id: str, format: Format = "csv") -> Response:
    """Every label, with its item's consensus and the chance that it is wrong."""
    frames = exports.labels(here, session_id)
    return download(write_table(frames, format), f"labels.{format}", MEDIA_TYPES[format])


@uploads.post("/sessions/{session_id}/imports")
def import_labels(
    here: Here,
    session_id: str,
    file: UploadFile | None = None,
    from_session: Annotated[Id | None, Form()] = None,
    trusted: Annotated[bool, Form()] = False,
) -> Imported:
    """From a file with the columns `id`, `label` and perhaps `annotator`, or from another session."""
    if file is not None and from_session is None:
        return imports.from_file(here, session_id, file.file, name_of(file), trusted=trusted)
    if file is None and from_session is not None:
        return imports.from_session(here, session_id, from_session, trusted=trusted)
    raise InvalidInput("Give either a file or from_session.")


@router.get("/sessions/{session_id}/items")
def search_items(
    here: Here,
    session_id: str,
    words: Annotated[str | None, Query(max_length=1000)] = None,
    like: Annotated[Id | None, Query(description="The id of an example.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
) -> Items:
    """Find items by their words or by an example, such as to label a first positive."""
    with here.session(session_id) as live:
        pool, labelled = items.pool_of(live), set(live.ledger.votes.on_row)
    return items.search(pool, labelled, words, like, limit)
