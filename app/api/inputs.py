"""What routes take from a request. These are `async` only to save a trip to the thread pool."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from fastapi import APIRouter, Depends, Header, Query, Request

from halfwise.app import limits
from halfwise.app.schemas.common import ANONYMOUS, Name
from halfwise.app.services.workspace import Workspace
from halfwise.core.errors import Forbidden


@dataclass(frozen=True)
class Slice:
    limit: int
    offset: int


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.state.workspace
    return workspace


async def _only_as(request: Request) -> str | None:
    annotator: str | None = request.state.caller.annotator
    return annotator


async def _annotator(request: Request, annotator: Annotated[Name, Query()] = "") -> str:
    only_as = await _only_as(request)
    if only_as and annotator not in ("", only_as):
        raise Forbidden(f"This link only works as {only_as!r}.")
    return only_as or annotator or ANONYMOUS


async def _slice(
    limit: Annotated[int, Query(ge=0, le=limits.PAGE_LENGTH)] = 1000,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Slice:
    return Slice(limit, offset)


async def _owner_only(request: Request) -> None:
    if request.state.caller.role != "owner":
        raise Forbidden("This link is only for labelling. The rest takes the owner's token.")


def owner_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], dependencies=[Depends(_owner_only)])


Here: TypeAlias = Annotated[Workspace, Depends(_workspace)]
OnlyAs: TypeAlias = Annotated[str | None, Depends(_only_as)]
Annotator: TypeAlias = Annotated[str, Depends(_annotator)]
Page: TypeAlias = Annotated[Slice, Depends(_slice)]
RequestKey: TypeAlias = Annotated[
    Name | None,
    Header(alias="Idempotency-Key", description="Sent again with the same key, this makes nothing new."),
]
