"""Lets labels into the thread pool a few at a time, in the order in which they came."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

T = TypeVar("T")

# A slow one gives up its place, so that one stuck session cannot hold up the others.
_LONGEST_TURN = 0.05


class Turns:
    """Fifty threads that fight over the GIL get a third less done than two, and serve people unevenly."""

    def __init__(self, at_once: int) -> None:
        self._places = asyncio.Semaphore(at_once)

    async def run(self, work: Callable[[], T]) -> T:
        await self._places.acquire()
        holding = True

        def leave() -> None:
            nonlocal holding
            if holding:
                holding = False
                self._places.release()

        overdue = asyncio.get_running_loop().call_later(_LONGEST_TURN, leave)
        try:
            return await run_in_threadpool(work)
        finally:
            overdue.cancel()
            leave()
