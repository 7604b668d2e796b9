"""Every error leaves as JSON with one `detail` sentence."""

import logging
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from halfwise.app.faults import explain
from halfwise.app.http_status import STATUS_OF
from halfwise.app.schemas.common import Problem
from halfwise.core.errors import HalfwiseError, InvalidInput, Unavailable

log = logging.getLogger(__name__)

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused, and nothing was changed."},
    503: {"model": Problem, "description": "The server cannot serve for now. Send the request again."},
}


def problem(error: HalfwiseError) -> JSONResponse:
    status = next((STATUS_OF[kind] for kind in type(error).__mro__ if kind in STATUS_OF), 400)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "1"}}
    detail = str(error).encode(errors="backslashreplace").decode()
    return JSONResponse({"detail": detail}, status, headers.get(status))


def handle_problems(app: FastAPI) -> None:
    @app.exception_handler(HalfwiseError)
    async def refuse(_request: Request, error: HalfwiseError) -> JSONResponse:
        return problem(error)

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        return problem(InvalidInput(_explain(error.errors())))

    @app.exception_handler(OSError)
    async def wait_for_disk(_request: Request, error: OSError) -> JSONResponse:
        log.error("The disk failed.", exc_info=error)
        return problem(Unavailable(f"The server cannot use its disk ({error.strerror}). Try again later."))

    @app.exception_handler(400)
    async def name_the_cause(request: Request, error: HTTPException) -> JSONResponse:
        """FastAPI has one message for all that can go wrong while it reads a body."""
        match error.__cause__:
            case OSError() as cause:  # An upload is spooled to disk.
                return await wait_for_disk(request, cause)
            case RecursionError():
                return problem(
                    InvalidInput("The JSON is nested too deeply. No request needs over 10 levels.")
                )
            case UnicodeError():
                return problem(InvalidInput("The body is not UTF-8. Encode it as that."))
            case cause:
                return problem(InvalidInput(f"The body cannot be read: {cause or error.detail}"))


def _explain(faults: Sequence[Any]) -> str:
    first = faults[0]
    if first["type"] == "json_invalid":
        return f"The body is not valid JSON at character {first['loc'][-1]}: {first['ctx']['error']}."
    if first["loc"] == ("body",) and isinstance(first["input"], bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    return explain([fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in faults[:5]])
