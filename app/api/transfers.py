"""Files in and out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from fastapi import UploadFile
from fastapi.responses import StreamingResponse

from halfwise.app import limits

# For a route that answers with a file.
AS_FILE: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": {200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}},
}


def name_of(upload: UploadFile) -> str:
    """Fit to store and to show. The end is kept, since it tells the format."""
    name = re.split(r"[/\\]", upload.filename or "")[-1]
    return "".join(filter(str.isprintable, name))[-limits.NAME_LENGTH :].strip() or "upload"


def download(pieces: Iterable[bytes], filename: str, media_type: str) -> StreamingResponse:
    """`filename` must be ours. The first piece is made here, while a failure can still be reported."""
    rest: Iterator[bytes] = iter(pieces)
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingResponse(chain([next(rest)], rest), headers=headers, media_type=media_type)
