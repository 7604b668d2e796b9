"""Keeps a session and a Label Studio project in step.

It stores nothing. Each round reads both sides and mends the difference, so it may be killed at any moment.
"""

import logging
import time
from datetime import datetime, timedelta

from halfwise.app.bridge.answers import Answers
from halfwise.app.bridge.questions import Questions
from halfwise.app.bridge.studio import Studio
from halfwise.app.bridge.tasks import Task, mark_of, new_project
from halfwise.app.client.session import RemoteSession
from halfwise.core.errors import Busy, Conflict, InvalidInput, NotFound, Unavailable

log = logging.getLogger(__name__)

LATE_COMMITS = timedelta(seconds=5)  # A change may become visible after one with a later time.
SECONDS_BETWEEN_FULL_READS = 600
MOST_ROUNDS_AT_ONCE = 10
LONGEST_WAIT = 30


class Bridge:
    def __init__(self, session: RemoteSession, studio: Studio, *, queue: int = 10) -> None:
        setup = session.status()
        if setup.pool_id is None:
            raise InvalidInput("This session asks about synthetic points. Bridge one that has a pool.")
        self.project = studio.find_project(mark_of(setup.id)) or studio.create_project(new_project(setup))
        self._studio = studio
        self._answers = Answers(session, studio, self.project)
        self._questions = Questions(session, setup, studio, self.project, queue)
        self._tasks: dict[int, Task] = {}  # as they were when their answers were last brought
        self._read_all_at = 0.0

    @property
    def address(self) -> str:
        return f"{self._studio.url}/projects/{self.project.id}"

    def step(self) -> None:
        for _ in range(MOST_ROUNDS_AT_ONCE):
            tasks = self._read()
            ours = [task for task in tasks.values() if task.is_ours]
            self._answers.bring([task for task in ours if task != self._tasks.get(task.id)])
            self._tasks = tasks
            if not self._questions.send(ours):
                return

    def run(self, seconds: float) -> None:
        """For ever, through restarts of either server."""
        wait, told = seconds, None
        while True:
            try:
                self.step()
                wait = seconds
            except (Unavailable, Busy, Conflict) as error:
                wait = max(seconds, min(2 * wait, LONGEST_WAIT))
                log.warning("%s Trying again in %g s.", error, wait)
            if self._questions.reason not in (None, told):
                told = self._questions.reason
                log.info("Nothing to ask for now (%s). Late answers and edits still come back.", told)
            time.sleep(wait)

    def _read(self) -> dict[int, Task]:
        """Every task. Mostly it is enough to fetch those that changed, but a deleted one leaves no trace."""
        project = self.project.id
        try:
            if self._tasks and time.monotonic() < self._read_all_at:
                changed = self._studio.tasks(project, since=self._latest_change() - LATE_COMMITS)
                tasks = self._tasks | {task.id: task for task in changed}
                if len(tasks) == self._studio.count_tasks(project):
                    return tasks
            tasks = {task.id: task for task in self._studio.tasks(project)}
        except NotFound:
            raise NotFound(
                f"{self.address} is gone. Its labels stay. Start again for a new project."
            ) from None
        self._read_all_at = time.monotonic() + SECONDS_BETWEEN_FULL_READS
        return tasks

    def _latest_change(self) -> datetime:
        return max(task.updated_at for task in self._tasks.values())
