"""The Python client."""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import httpx

from halfwise.app.client.connection import Connection
from halfwise.app.client.session import RemoteSession
from halfwise.app.loopback import is_loopback
from halfwise.app.schemas.access import Caller
from halfwise.app.schemas.pools import Pool, PoolPage
from halfwise.app.schemas.sessions import Session, SessionBrief, SessionPage
from halfwise.core.errors import InvalidInput


class Client:
    """Talks to a Halfwise server, by default the one at HALFWISE_URL or on this machine.

    A request that meets a restart or a lost reply is sent again for up to `retry_seconds`, and never
    counts twice. Refusals are raised as the errors of `halfwise.core.errors`.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 300,
        retry_seconds: float = 60,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        address = httpx.URL(url or os.environ.get("HALFWISE_URL") or "http://127.0.0.1:8000")
        token = token or os.environ.get("HALFWISE_TOKEN")
        http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(timeout, connect=5),
            transport=transport,
            trust_env=not is_loopback(address.host),  # No proxy stands between us and this machine.
        )
        self._connection = Connection(http, retry_seconds)

    def upload(self, path: str | Path, *, wait: bool = True, **options: Any) -> Pool:
        """Make a pool of a file. `options` are the fields of POST /pools, such as `id_column="key"`."""
        if "roles" in options:
            options["roles"] = json.dumps(options["roles"])
        with Path(path).open("rb") as file:
            pool = self._connection.create(Pool, "/pools", files={"file": file}, data=options)
        return self.wait_for(pool) if wait else pool

    def demo(self) -> Pool:
        """A pool of handwritten digits, even or odd, with a truth column for a simulated oracle."""
        return self.wait_for(self._connection.call(Pool, "POST", "/demo"))

    def wait_for(self, pool: Pool) -> Pool:
        while pool.status == "preparing":
            time.sleep(0.25)
            pool = self.pool(pool.id)
        if pool.status == "failed":
            raise InvalidInput(pool.error)
        return pool

    def pool(self, pool_id: str) -> Pool:
        return self._connection.call(Pool, "GET", f"/pools/{pool_id}")

    def pools(self, *, limit: int = 1000, offset: int = 0) -> list[Pool]:
        return self._connection.call(
            PoolPage, "GET", "/pools", params={"limit": limit, "offset": offset}
        ).pools

    def delete_pool(self, pool_id: str, *, sessions_too: bool = False) -> None:
        self._connection.delete(f"/pools/{pool_id}", sessions_too=sessions_too)

    def create_session(
        self, pool_id: str | None = None, *, source: Mapping[str, Any] | None = None, **options: Any
    ) -> RemoteSession:
        """`options` are the fields of POST /sessions: `classes`, `budget`, `learner`, `seed` and so on."""
        body = {"pool_id": pool_id, "source": source, **options}
        return self.session(self._connection.create(Session, "/sessions", json=body).id)

    def session(self, session_id: str | None = None) -> RemoteSession:
        """A session that exists. With an annotator's token, no id is needed."""
        session_id = session_id or self._connection.call(Caller, "GET", "/me").session_id
        if session_id is None:
            raise InvalidInput("Say which session: `client.sessions()` lists them.")
        return RemoteSession(self._connection, session_id)

    def sessions(self, *, limit: int = 1000, offset: int = 0) -> list[SessionBrief]:
        params = {"limit": limit, "offset": offset}
        return self._connection.call(SessionPage, "GET", "/sessions", params=params).sessions

    def restore(self, path: str | Path) -> RemoteSession:
        """Make a new session, with its pool, from a backup."""
        with Path(path).open("rb") as file:
            return self.session(self._connection.create(Session, "/restore", files={"file": file}).id)

    def close(self) -> None:
        self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
