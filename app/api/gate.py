"""Decides who is calling, before any of the request's body is read."""

import secrets
from urllib.parse import urlsplit

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from halfwise.app.api.problems import problem
from halfwise.app.loopback import is_loopback
from halfwise.app.schemas.access import Caller
from halfwise.app.services import access
from halfwise.app.settings import ServerSettings
from halfwise.core.errors import Forbidden, HalfwiseError, Unauthorized

_OWNER = Caller(role="owner")
_PUBLIC_PATHS = {"/", "/healthz", "/readyz", "/docs", "/openapi.json", "/favicon.ico"}
_PUBLIC_FOLDERS = ("/page/", "/docs/")


class Gate:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().encode() if settings.token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            try:
                if self._token is None:
                    _check_local(request)
                if not _is_public(scope["path"]):
                    request.state.caller = await self._caller(request)
            except HalfwiseError as error:
                return await problem(error)(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _caller(self, request: Request) -> Caller:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if self._token is not None and secrets.compare_digest(token.encode("latin-1"), self._token):
            return _OWNER
        if token.startswith(access.LINK_PREFIX):
            caller = await run_in_threadpool(access.holder_of, request.state.workspace.database, token)
            path = request.scope["path"]
            if path != "/me" and not path.startswith(f"/sessions/{caller.session_id}/"):
                raise Forbidden("This link is only for labelling in its own session.")
            return caller
        if self._token is not None:
            raise Unauthorized("Send the server's HALFWISE_TOKEN in the header Authorization: Bearer TOKEN.")
        return _OWNER


def _is_public(path: str) -> bool:
    return path in _PUBLIC_PATHS or path.startswith(_PUBLIC_FOLDERS)


def _check_local(request: Request) -> None:
    """With no token, the only proof is to be on this machine, as a foreign page in a browser also is."""
    host = request.headers.get("host", "")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not (local and request.client and is_loopback(request.client.host)):
        raise Forbidden(
            "Without HALFWISE_TOKEN this server answers only on localhost. Set one to go further."
        )
    foreign_origin = request.headers.get("origin") not in (None, f"{request.scope['scheme']}://{host}")
    foreign_fetch = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign_origin or (foreign_fetch and not _is_public(request.scope["path"])):
        raise Forbidden("Requests from other web pages are refused.")
