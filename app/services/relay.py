"""Keeps the queries coming while a learner is rebuilt.

When a label is changed, taken back or excluded, a learner must hear the labels again, which can take seconds.
That happens in the background. Meanwhile the old one, which has heard a little too much, chooses the items.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from halfwise.app.log.entries import Entry
from halfwise.app.services.learners import LONG_REFITS
from halfwise.app.services.trainer import Trainer, answer_of
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Learner

_QUICK_LABELS = 100  # So few are heard again before a labeller notices.


class Relay:
    """`labels` is the ledger's list, which only grows until the ledger replaces it."""

    def __init__(self, new_trainer: Callable[[], Trainer]) -> None:
        self._new_trainer = new_trainer
        self._trainer = new_trainer()
        self._rebuilding: tuple[_StandIn, Future[Trainer]] | None = None

    def exact(self, labels: Sequence[Entry]) -> Learner:
        self._hand_over()
        return self._trainer.taught(labels)

    def at_once(self, labels: Sequence[Entry]) -> Learner:
        if self._rebuilding and self._rebuilding[1].done():
            self._hand_over()
        # Only `adaptive` is slow to replay, and the promise of `ogd` needs every query to be exact.
        slow = len(labels) > _QUICK_LABELS and isinstance(self._trainer.learner, Adaptive)
        if slow and not self._rebuilding and self._trainer.has_heard_other_than(labels):
            self._rebuilding = _StandIn(self._trainer), LONG_REFITS.submit(self._rebuild, list(labels))
        return self._rebuilding[0].taught(labels) if self._rebuilding else self._trainer.taught(labels)

    def unfinished(self, labels: Sequence[Entry]) -> Future[Any] | None:
        """The background work that the exact model would have to wait for."""
        learner = self.at_once(labels)
        if self._rebuilding:
            return self._rebuilding[1]
        return learner.refitting() if isinstance(learner, Adaptive) else None

    def _hand_over(self) -> None:
        if self._rebuilding:
            self._trainer, self._rebuilding = self._rebuilding[1].result(), None

    def _rebuild(self, labels: Sequence[Entry]) -> Trainer:
        trainer = self._new_trainer()
        trainer.taught(labels).model()
        return trainer


class _StandIn:
    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._heard = {label.id for label in trainer.heard()}
        self._labels: Sequence[Entry] = ()
        self._seen = 0

    def taught(self, labels: Sequence[Entry]) -> Learner:
        unseen = labels[self._seen :] if labels is self._labels else labels
        new = [label for label in unseen if label.id not in self._heard]
        self._trainer.learner.tell(*(answer_of(label, self._trainer.pool) for label in new))
        self._heard.update(label.id for label in new)
        self._labels, self._seen = labels, len(labels)
        return self._trainer.learner
