"""From Halfwise to Label Studio: one task for each item, open while the session wants an answer."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from halfwise.app import limits
from halfwise.app.bridge.studio import Studio
from halfwise.app.bridge.tasks import Project, Task, task_data
from halfwise.app.client.session import RemoteSession
from halfwise.app.schemas.labels import Query
from halfwise.app.schemas.sessions import Session
from halfwise.core.errors import NotFound

# Label Studio's free edition cannot assign a task, so all queries are leased under one name.
HOLDER = "label-studio"


class Questions:
    def __init__(
        self, session: RemoteSession, setup: Session, studio: Studio, project: Project, queue: int
    ) -> None:
        self._session, self._setup, self._studio = session, setup, studio
        self._project, self._queue = project, queue
        self.reason: str | None = None  # why the session had nothing to ask

    def send(self, tasks: Collection[Task]) -> bool:
        """Keep `queue` tasks open that anyone can take. True if it is worth calling again at once."""
        by_item = {task.item_id: task for task in tasks}
        open_tasks = [task for task in by_item.values() if task.is_open][: limits.QUERIES_IN_BATCH]
        # Or else each expiry, all night long, would add more tasks.
        renewed = self._session.renew([task.query_id for task in open_tasks])
        waiting = sum(bool(task.last_words) for task in open_tasks)  # for a second person
        batch = self._session.queries(min(self._queue + waiting, limits.QUERIES_IN_BATCH), HOLDER)
        self.reason = batch.reason

        new = [
            task_data(query, self._setup.classes) for query in batch.queries if query.item_id not in by_item
        ]
        if new:
            self._studio.add_tasks(self._project.id, new)
        present = self._present(tasks)
        held = {query.item_id: query for query in (*renewed, *batch.queries)}
        freed = [self._ask_again(held[item], by_item[item], present) for item in held if item in by_item]
        return any(freed)

    def _ask_again(self, query: Query, task: Task, present: set[int]) -> bool:
        """Put a query to an item's task, or pass on it. True if that frees a place in the queue."""
        wanted = self._can_be_answered(task, present)
        changes: dict[str, object] = {}
        if wanted and task.query_id != query.id:
            changes["data"] = task.data | {"query_id": query.id}
        if wanted != task.is_open:
            changes |= {"overlap": len(task.last_words) + wanted, "is_labeled": not wanted}
        if changes:
            with suppress(NotFound):  # It was deleted just now, which the next round will see.
                self._studio.change_task(task.id, **changes)
        if not wanted:
            self._session.skip(query.id, next=False)
        return not (wanted and task.is_open)

    def _present(self, tasks: Collection[Task]) -> set[int]:
        """Who has worked within the length of a lease."""
        since = datetime.now(UTC) - timedelta(seconds=self._setup.lease_seconds)
        recent = (task for task in tasks if task.updated_at > since)
        return {user for task in recent for user, word in task.last_words.items() if word.updated_at > since}

    def _can_be_answered(self, task: Task, present: set[int]) -> bool:
        """A fixed overlap waits for anyone. A second opinion needs someone present who has not seen it."""
        words = task.last_words
        answers = sum(word.label is not None for word in words.values())
        return not words or 0 < answers < self._setup.overlap or bool(present - words.keys())
