"""Keeps the queries coming while a learner is rebuilt.

When a label is changed, taken back or excluded, a learner must hear the labels again, which can take seconds.
That happens in the background. Meanwhile the old one, which has heard a little too much, chooses the items.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from halfwise.app.log.entries import Entry
from halfwise.app.services.learners import BACKGROUND
from halfwise.app.services.trainer import Trainer
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.readouts import Hindsight
from halfwise.core.learners.protocol import Learner

_QUICK_LABELS = 100  # So few are heard again before a labeller notices.


class Relay:
    """`labels` is the ledger's list, which only grows until the ledger replaces it."""

    def __init__(self, new_trainer: Callable[[], Trainer]) -> None:
        self._new_trainer = new_trainer
        self._trainer = new_trainer()
        self._rebuilding: _Rebuild | None = None

    def exact(self, labels: Sequence[Entry]) -> Learner:
        self._hand_over()
        return self._trainer.taught(labels)

    def hindsight(self, labels: Sequence[Entry]) -> Hindsight | None:
        learner = self.exact(labels)
        return learner.hindsight() if isinstance(learner, Adaptive) else None

    def at_once(self, labels: Sequence[Entry]) -> Learner:
        if self._rebuilding and self._rebuilding.work.done():
            self._hand_over()
        # Only `adaptive` is slow to replay, and the promise of `ogd` needs every query to be exact.
        slow = len(labels) > _QUICK_LABELS and isinstance(self._trainer.learner, Adaptive)
        if slow and not self._rebuilding and self._trainer.has_heard_other_than(labels):
            self._rebuilding = _Rebuild(self._trainer, self._new_trainer(), labels)
        return self._rebuilding.stand_in(labels) if self._rebuilding else self._trainer.taught(labels)

    def unfinished(self, labels: Sequence[Entry]) -> Future[Any] | None:
        """The background work that the exact model would have to wait for."""
        learner = self.at_once(labels)
        if self._rebuilding:
            return self._rebuilding.work
        return learner.refitting() if isinstance(learner, Adaptive) else None

    def rebuilt_share(self) -> float | None:
        """How far a rebuild is, if one is running."""
        learner = self._rebuilding.new.learner if self._rebuilding else None
        return learner.fitted_share() if isinstance(learner, Adaptive) else None

    def _hand_over(self) -> None:
        if self._rebuilding:
            self._rebuilding.work.result()
            self._trainer, self._rebuilding = self._rebuilding.new, None


def _get_ready(trainer: Trainer, labels: Sequence[Entry]) -> None:
    """Do the refits and draw the candidates, which the first query would otherwise wait for."""
    learner = trainer.taught(labels)
    learner.model()
    learner.ask(annotator=labels[-1].annotator)


class _Rebuild:
    def __init__(self, old: Trainer, new: Trainer, labels: Sequence[Entry]) -> None:
        self._old, self.new = old, new
        self.work = BACKGROUND.refits.submit(_get_ready, new, list(labels))
        self._heard = {label.id for label in old.heard()}
        self._labels: Sequence[Entry] = ()
        self._seen = 0

    def stand_in(self, labels: Sequence[Entry]) -> Learner:
        """The old learner, having heard what is new to it, and forgotten nothing."""
        unseen = labels[self._seen :] if labels is self._labels else labels
        new = [label for label in unseen if label.id not in self._heard]
        self._old.tell(new)
        self._heard.update(label.id for label in new)
        self._labels, self._seen = labels, len(labels)
        return self._old.learner
