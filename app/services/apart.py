"""Runs heavy work in a process of its own, so that the server gets the memory back and keeps its pace."""

import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection

from halfwise.app.pools.prepare import Progress
from halfwise.core.errors import TooLarge

# Below this, starting a process takes longer than the work.
_HEAVY_BYTES = 4 * 2**20


def run_by_size(size: int, work: Callable[..., object], progress: Progress | None = None) -> None:
    """Call `work`, with `progress` if there is one. An error from `progress` stops the work."""
    if size < _HEAVY_BYTES:
        work(*[progress] if progress else [])
        return
    context = multiprocessing.get_context("spawn")
    inbox, outbox = context.Pipe(duplex=False)
    child = context.Process(target=_work_and_report, args=(work, outbox, bool(progress)), daemon=True)
    child.start()
    outbox.close()
    try:
        while (news := inbox.recv()) is not None:
            if isinstance(news, Exception):
                raise news
            if progress:
                progress(*news)
    except EOFError:
        raise TooLarge("The process that worked on this file died. The server may lack the memory.") from None
    finally:
        child.kill()
        child.join()
        inbox.close()


def _work_and_report(work: Callable[..., object], outbox: Connection, with_progress: bool) -> None:
    """Sends each step as a tuple, and last an error or None."""
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        work(*[lambda *step: outbox.send(step)] if with_progress else [])
    except Exception as error:
        outbox.send(error)
    else:
        outbox.send(None)
