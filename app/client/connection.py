"""Sends requests, sends them again when that helps, and raises the server's errors as our own."""

import secrets
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random_exponential

from halfwise.app.http_status import STATUS_OF
from halfwise.core.errors import Busy, HalfwiseError, InvalidInput, NotFound, Unavailable

R = TypeVar("R", bound=BaseModel)

_ERROR_OF = {status: error for error, status in STATUS_OF.items()}
_ERROR_OF |= {502: Unavailable, 504: Unavailable}


class Connection:
    """Every request may be repeated: the API's writes are idempotent, or are made so by a key."""

    def __init__(self, http: httpx.Client, retry_seconds: float) -> None:
        self.http = http
        self._reached = False
        self._retrying = Retrying(
            # A server that never answered is more likely a wrong address than a restart.
            retry=retry_if_exception(lambda error: self._reached and isinstance(error, Unavailable | Busy)),
            wait=wait_random_exponential(0.05, max=1),
            stop=stop_after_delay(retry_seconds),
            reraise=True,
        )

    def call(self, reply: type[R], method: str, path: str, **options: Any) -> R:
        return reply.model_validate_json(self.send(method, path, **options).content)

    def create(self, reply: type[R], path: str, **options: Any) -> R:
        return self.call(reply, "POST", path, headers={"Idempotency-Key": secrets.token_hex(16)}, **options)

    def delete(self, path: str, **params: Any) -> None:
        try:
            self.send("DELETE", path, params=params)
        except NotFound:
            if self._retrying.statistics["attempt_number"] == 1:  # Else it was our own first try that worked.
                raise

    def download(self, path: str, target: str | Path, **params: Any) -> Path:
        """The target appears only once it is whole."""
        partial = Path(f"{target}.partial")
        try:
            self.send("GET", path, into=partial, params=params)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def send(self, method: str, path: str, *, into: Path | None = None, **options: Any) -> httpx.Response:
        for name in {"params", "data"} & options.keys():
            options[name] = {key: value for key, value in options[name].items() if value is not None}
        if "json" in options:
            options["json"] = to_jsonable_python(
                options["json"], inf_nan_mode="constants", fallback=_from_numpy
            )
        return self._retrying(self._send_once, method, path, into, options)

    def _send_once(
        self, method: str, path: str, into: Path | None, options: dict[str, Any]
    ) -> httpx.Response:
        try:
            request = self.http.build_request(method, path, **options)
        except ValueError as error:
            raise InvalidInput(f"{error}. Send None for a missing value, and no infinity.") from error
        try:
            response = self.http.send(request, stream=True)
            self._reached = True
            try:
                _receive(response, into)
            finally:
                response.close()
        except httpx.TransportError as error:
            self._reached |= not isinstance(
                error, httpx.ConnectError | httpx.ConnectTimeout | httpx.UnsupportedProtocol
            )
            raise Unavailable(
                f"No answer from {self.http.base_url} ({error}). Is `halfwise serve` running there?"
            ) from None
        return response


def _receive(response: httpx.Response, into: Path | None) -> None:
    if into and response.is_success:
        with into.open("wb") as file:
            file.writelines(response.iter_bytes())
        return
    response.read()
    if not response.is_success:
        ours = response.headers.get("content-type") == "application/json"
        detail = response.json().get("detail") if ours else f"{response.status_code}: {response.text[:200]}"
        raise _ERROR_OF.get(response.status_code, HalfwiseError)(detail)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InvalidInput(f"A value of type {type(value).__name__} cannot be sent as JSON.")
    return value.tolist()
