"""Serves the requests that wait for one session together, and the sessions in turn."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from starlette.concurrency import run_in_threadpool

Request = TypeVar("Request")
Reply = TypeVar("Reply")

# A slow session gives up its place, so that a stuck one cannot hold up the others.
_LONGEST_TURN = 0.1


class Turns(Generic[Request, Reply]):
    """Fifty threads that fight over the GIL get a third less done than two, and serve people unevenly.

    `serve` runs in a thread. Given a session and its requests, it returns a reply or an error for each.
    """

    def __init__(
        self, serve: Callable[[str, Sequence[Request]], Sequence[Reply | Exception]], *, at_once: int
    ) -> None:
        self._serve, self._places = serve, asyncio.Semaphore(at_once)
        self._waiting: dict[str, list[tuple[Request, asyncio.Future[Reply | Exception]]]] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def take(self, session_id: str, request: Request) -> Reply:
        served: asyncio.Future[Reply | Exception] = asyncio.Future()
        self._waiting.setdefault(session_id, []).append((request, served))
        if session_id not in self._tasks:
            self._tasks[session_id] = asyncio.create_task(self._serve_all(session_id))
        if isinstance(outcome := await served, Exception):
            raise outcome
        return outcome

    async def _serve_all(self, session_id: str) -> None:
        while session_id in self._waiting:
            async with self._places:
                requests, futures = zip(*self._waiting.pop(session_id), strict=True)
                work = asyncio.ensure_future(run_in_threadpool(self._serve, session_id, requests))
                await asyncio.wait([work], timeout=_LONGEST_TURN)
            try:
                outcomes = await work
            except Exception as error:
                outcomes = [error] * len(requests)
            for served, outcome in zip(futures, outcomes, strict=True):
                if not served.cancelled():
                    served.set_result(outcome)
        del self._tasks[session_id]
