"""What every response gets: protective headers, a count in the metrics and a line in the log."""

import logging
import time

from prometheus_client import Histogram
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from halfwise.app.api.problems import problem
from halfwise.core.errors import TooLarge

log = logging.getLogger(__name__)

_SECONDS = Histogram(
    "halfwise_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=[0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
)
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, replaced = time.perf_counter(), 500, False

        async def send_wrapped(message: Message) -> None:
            nonlocal status, replaced
            if message["type"] == "http.response.start":
                status, headers = message["status"], dict(message["headers"])
                if replaced := status == 413 and _is_bare_refusal(headers):
                    limit = f"{scope.get(MAX_BODY_SIZE_SCOPE_KEY, 0) / 2**20:,.0f} MB"
                    refusal = TooLarge(f"The body is larger than the {limit} that this endpoint takes.")
                    await problem(refusal)(scope, receive, send)
                uncached = [] if b"cache-control" in headers else [(b"cache-control", b"no-store")]
                message["headers"] = [*message["headers"], *_HEADERS, *uncached]
            if not replaced:
                await send(message)

        try:
            return await self._app(scope, receive, send_wrapped)
        finally:
            _note(scope, status, time.perf_counter() - began)


def _is_bare_refusal(headers: dict[bytes, bytes]) -> bool:
    """Starlette's own 413 does not say what the limit is."""
    return int(headers.get(b"content-length", 0)) <= len('{"detail":"Content Too Large"}')


def _note(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, never the address as it was sent, which may hold a name or a secret.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if route != "other" else "any"
    _SECONDS.labels(method, route, status).observe(seconds)
    request = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
    log.log(logging.WARNING if status >= 500 else logging.INFO, "request", extra=request)
