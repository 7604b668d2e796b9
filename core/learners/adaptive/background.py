"""Where a learner may do its slow work, so that `ask` can go on with an older result meanwhile."""

from collections.abc import Callable, Hashable
from concurrent.futures import Executor, Future
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Background(NamedTuple):
    refits: Executor
    draws: Executor  # of working sets, which are quick, and must not queue behind refits


class Latest(Generic[T]):
    """The result for the latest key. An older one can stand in while that is worked out."""

    def __init__(self) -> None:
        self.value: T | None = None
        self._key: Hashable = None
        self._coming: tuple[Hashable, Future[T]] | None = None

    def get(self, key: Hashable, make: Callable[[], T], aside: Executor | None) -> T:
        """With `aside`, the caller will take an older result."""
        if self._coming and (aside is None or self._coming[1].done()):
            (came, future), self._coming = self._coming, None
            if not future.cancel():
                self._key, self.value = came, future.result()
        if self.value is None or (key != self._key and aside is None):
            self._key, self.value = key, make()
        elif key != self._key and aside and not self._coming:
            self._coming = key, aside.submit(make)
        return self.value
