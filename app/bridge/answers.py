"""From Label Studio to Halfwise: making a session's labels agree with a project's annotations."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from halfwise.app import limits
from halfwise.app.bridge.studio import Studio
from halfwise.app.bridge.tasks import NOBODY, Annotation, Project, Task
from halfwise.app.client.session import RemoteSession
from halfwise.app.schemas.labels import Label
from halfwise.core.errors import Conflict, InvalidInput, NotFound

log = logging.getLogger(__name__)


class Answers:
    """A label's id says where it came from: ls-PROJECT-TASK-USER-VERSION. No other record is needed."""

    def __init__(self, session: RemoteSession, studio: Studio, project: Project) -> None:
        self._session, self._studio = session, studio
        # Another installation of Label Studio counts from 1 too.
        self._start = f"ls-{_digest(project.id, project.created_at.timestamp())}-"

    def bring(self, tasks: Sequence[Task]) -> None:
        """Safe to repeat, and to interrupt anywhere."""
        labels = self._session.labels() if tasks else []
        answered = {label.query_id for label in labels}
        by_task: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        for label in labels:
            if label.id.startswith(self._start):
                task_id, user, _ = label.id.removeprefix(self._start).split("-")
                by_task[task_id][user] = label
        for task in tasks:
            standing, words = by_task[str(task.id)], task.last_words
            # The labels of a deleted account stay, although its annotations no longer say whose they are.
            if words.pop(NOBODY, None) is None:
                for user, label in standing.items():
                    if int(user) not in words or words[int(user)].label is None:
                        self._take_back(label)
            for author, word in words.items():
                if word.label is None:
                    self._skip(task, author)
                elif str(author) in standing:
                    self._change(standing[str(author)], word.label)
                else:
                    self._give(task, author, word, asked=task.query_id not in answered)
                    answered.add(task.query_id)

    def _give(self, task: Task, author: int, word: Annotation, *, asked: bool) -> None:
        assert word.label is not None
        label_id = f"{self._start}{task.id}-{author}-{_digest(word.id, word.updated_at.timestamp())}"
        name, stored = self._name(author), None
        if asked:
            with suppress(Conflict, NotFound):  # An answer to that query was taken back.
                stored = self._session.label(
                    task.query_id, word.label, next=False, annotator=name, id=label_id
                )
        try:
            stored = stored or self._session.label_item(task.item_id, word.label, annotator=name, id=label_id)
        except (Conflict, NotFound, InvalidInput) as error:
            log.warning("The answer of %s to task %d is left out. %s", name, task.id, error)
        else:
            log.info("%s labelled item %r.", name, task.item_id)

    def _change(self, label: Label, value: int) -> None:
        if label.label != value and not label.trusted:  # The owner's ruling stands.
            with suppress(NotFound):
                self._session.relabel(label.id, value)
                log.info("%s changed item %r.", label.annotator, label.item_id)

    def _take_back(self, label: Label) -> None:
        if not label.trusted:
            self._session.undo(label.id, again=False)  # Label Studio opens the task again by itself.
            log.info("The label of %s on item %r is taken back.", label.annotator, label.item_id)

    def _skip(self, task: Task, author: int) -> None:
        with suppress(Conflict, NotFound):  # Someone else has answered since.
            self._session.skip(task.query_id, annotator=self._name(author), next=False)

    def _name(self, user: int) -> str:
        return self._studio.name_of(user)[: limits.NAME_LENGTH]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]
