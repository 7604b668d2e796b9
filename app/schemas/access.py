"""Who is calling, and the links that let a colleague label."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from halfwise.app.pools.options import Role
from halfwise.app.schemas.common import Classes, Name, Reply
from halfwise.core.settings import Settings


class Caller(Reply):
    role: Literal["owner", "annotator"]
    annotator: str | None = None
    session_id: str | None = None


class NewLink(Settings):
    annotator: Name = Field(min_length=1, examples=["reviewer-1"])


class Link(Reply):
    id: str
    annotator: str
    created_at: datetime


class IssuedLink(Link):
    token: str
    """Shown only this once. It is the bearer token of this annotator in this session."""
    url: str
    """The labelling page, with the token."""


class Links(Reply):
    links: list[Link]


class ShownColumn(Reply):
    name: str
    kind: Role
    looks_like_answer: bool


class Task(Reply):
    """All that an annotator needs to know of a session."""

    name: str
    classes: Classes
    annotator: str
    labels: int
    """How many this annotator has given."""
    columns: list[ShownColumn]
    """Those that a query's `data` holds, in the file's order. A stream has none."""
