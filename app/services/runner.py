"""Runs the queued jobs, and chores, in background threads."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from halfwise.app.storage import jobs
from halfwise.app.storage.database import Database
from halfwise.app.storage.jobs import JobRecord
from halfwise.core.errors import HalfwiseError, Unavailable

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_ATTEMPTS = 5  # without progress: a job that keeps killing its server must not go on for ever


class Interrupted(Exception):
    """The server is stopping, or the job is no longer this server's."""


class Run:
    """One attempt at a job."""

    def __init__(self, job: JobRecord, stopping: threading.Event) -> None:
        self.job = job
        self.state: dict[str, Any] = {}
        self.over = threading.Event()
        self._stopping = stopping

    def report(self, progress: float, stage: str, result: Any = None) -> None:
        """Call this often: it is also where a job is stopped."""
        if self.over.is_set() or self._stopping.is_set():
            raise Interrupted
        state = {"progress": progress, "stage": stage, "result": result}
        self.state = state | {"attempts": 1} if progress > self.job.progress else state


Work: TypeAlias = Callable[[Run], None]


class Runner:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._stopping = threading.Event()
        self._news = threading.Condition()
        self._threads: list[threading.Thread] = []

    def serve(self, kind: str, work: Work, *, at_once: int) -> None:
        for _ in range(at_once):
            self.repeat(lambda: self._run_queued(kind, work), _POLL_SECONDS)

    def repeat(self, chore: Callable[[], None], seconds: float) -> None:
        """Do the chore now, then on every `wake` and at least this often."""

        def loop() -> None:
            while not self._stopping.is_set():
                try:
                    chore()
                except Unavailable as error:
                    log.warning("Background work has to wait: %s", error)
                except Exception:
                    log.exception("Background work failed.")
                self._await_news(seconds)

        self._threads.append(threading.Thread(target=loop, daemon=True))
        self._threads[-1].start()

    def wake(self) -> None:
        with self._news:
            self._news.notify_all()

    def wait_for(self, job_id: str, seconds: float) -> JobRecord:
        """The job once it has ended, or as it stands after this long."""
        deadline = time.monotonic() + seconds
        self.wake()
        while True:
            with self._database.reading() as db:
                job = jobs.get(db, job_id)
            if job.status in ("done", "failed") or time.monotonic() >= deadline:
                return job
            self._await_news(0.1)

    def stop(self) -> None:
        self._stopping.set()
        self.wake()
        deadline = time.monotonic() + 5
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _await_news(self, seconds: float) -> None:
        with self._news:
            if not self._stopping.is_set():
                self._news.wait(seconds)

    def _run_queued(self, kind: str, work: Work) -> None:
        while not self._stopping.is_set():
            with self._database.reading() as db:
                waiting = jobs.next_unclaimed(db, kind)
            if waiting is None:
                return
            with self._database.writing() as db:
                job = jobs.claim(db, waiting)
            if job is not None:
                self._run(Run(job, self._stopping), work)

    def _run(self, run: Run, work: Work) -> None:
        keeper = threading.Thread(target=self._keep_claim, args=[run], daemon=True)
        keeper.start()
        outcome = _attempt(run, work)
        run.over.set()
        keeper.join()
        with self._database.writing() as db:
            jobs.renew(db, run.job, **run.state | outcome)
        self.wake()

    def _keep_claim(self, run: Run) -> None:
        while not run.over.wait(_POLL_SECONDS):
            with suppress(Unavailable), self._database.writing() as db:
                if not jobs.renew(db, run.job, **run.state):
                    run.over.set()


def _attempt(run: Run, work: Work) -> dict[str, Any]:
    """Do the work, and give what to store of how it ended."""
    if run.job.attempts > _ATTEMPTS:
        return {"status": "failed", "error": "The server died each time it tried this. It may lack memory."}
    later = {"status": "queued", "attempts": run.job.attempts - 1}
    try:
        work(run)
    except Interrupted:
        return later | {"claimed_until": 0}
    except (Unavailable, OSError) as error:
        return later | {"stage": f"Waiting to try again: {error}"}
    except HalfwiseError as error:
        return {"status": "failed", "error": str(error)}
    except Exception as error:
        log.exception("Job %s failed.", run.job.id)
        return {"status": "failed", "error": f"An unexpected {type(error).__name__}. See the server's log."}
    return {"status": "done", "progress": 1.0, "stage": "Done"}
