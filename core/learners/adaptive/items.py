"""A pool or a stream as the learner sees it: keys, expanded rows and a supply of candidates."""

from collections.abc import Collection, Sequence
from threading import Lock
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from halfwise.core.arrays import Features, Floats
from halfwise.core.errors import InvalidInput
from halfwise.core.features.expansion import Expansion
from halfwise.core.learners.adaptive.prior import PoolPrior, Prior, StreamPrior
from halfwise.core.learners.adaptive.votes import Key
from halfwise.core.learners.protocol import Query
from halfwise.core.models.gaussian_process import Posterior
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

SCAN = 5000  # the most rows that are looked at in one go
SCAN_CELLS = 1_500_000  # and the most numbers
FIRST_SCAN, PER_LABEL = 1500, 8  # Early on the band is crowded, and draws are frequent: fewer rows will do.


class Items(Protocol):
    @property
    def expansion(self) -> Expansion: ...

    @property
    def prior(self) -> Prior: ...

    @property
    def common(self) -> Sequence[Key]:
        """The items that fill so many rows that no sample should lack them."""

    def weights(self, keys: Sequence[Key]) -> Floats:
        """How much each item counts, in a scan that the `common` ones have joined."""

    def key(self, query: Query) -> Key:
        """`InvalidInput` if the query is not from this source."""

    def query(self, key: Key) -> Query: ...

    def as_array(self, keys: Sequence[Key]) -> np.ndarray:
        """The items' numbers, or the points."""

    def rows(self, keys: Sequence[Key]) -> Floats: ...

    def scan(
        self, posterior: Posterior, barred: Collection[Key], rng: np.random.Generator
    ) -> tuple[Sequence[Key], Features]:
        """Many items that are not barred, with their expanded rows."""


def _scan_size(dimension: int) -> int:
    return max(1000, min(SCAN, SCAN_CELLS // dimension))


# Sessions on one pool share its expansion, and the expanded rows of a small one.
_shared: WeakKeyDictionary[Pool, dict[object, tuple[Expansion, Features | None]]] = WeakKeyDictionary()
_sharing = Lock()


class PoolItems:
    def __init__(self, pool: Pool, *, linear: bool, fine: bool) -> None:
        self._x, self._size = pool.x, _scan_size(pool.dimension)
        with _sharing:
            known = _shared.setdefault(pool, {})
            if (form := (linear, fine)) not in known:
                sample = np.random.default_rng(0).choice(len(pool), min(len(pool), self._size), replace=False)
                expansion = Expansion.fit(np.asarray(pool.x[sample]), pool.kinds, linear=linear, fine=fine)
                known[form] = expansion, expansion.apply(pool.x) if len(pool) <= 2 * self._size else None
            self.expansion, self._expanded = known[form]
        self.prior = PoolPrior(self.expansion, pool.kinds, linear=linear)
        self._copies, self.common = pool.copies, pool.common

    def weights(self, keys: Sequence[int]) -> Floats:
        if self._copies is None:
            return np.ones(len(keys))
        copies, scanned = self._copies[self.as_array(keys)], len(keys) / len(self._x)
        return np.asarray(np.where(np.isin(keys, self.common), scanned * copies, copies))

    def key(self, query: Query) -> int:
        if query.item is None or not 0 <= query.item < len(self._x):
            raise InvalidInput(f"This pool has the items 0 to {len(self._x) - 1}, and no item {query.item}.")
        return int(query.item)

    def query(self, key: int) -> Query:
        return Query(item=key)

    def as_array(self, keys: Sequence[int]) -> np.ndarray:
        return np.array(keys, dtype=np.int64)

    def rows(self, keys: Sequence[int]) -> Floats:
        return self._rows(self.as_array(keys)).astype(np.float64)

    def _rows(self, items: np.ndarray) -> Features:
        return self.expansion.apply(self._x[items]) if self._expanded is None else self._expanded[items]

    def scan(
        self, posterior: Posterior, barred: Collection[int], rng: np.random.Generator
    ) -> tuple[list[int], Features]:
        size = self._size
        if self._expanded is None:
            size = min(size, max(FIRST_SCAN, PER_LABEL * len(barred)))
        drawn = rng.choice(len(self._x), min(len(self._x), size + len(barred)), replace=False)
        items = np.sort(drawn[~np.isin(drawn, np.fromiter(barred, np.int64))][:size])
        return items.tolist(), self._rows(items)


class StreamItems:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.expansion = Expansion.identity(stream.dimension)
        self.prior = StreamPrior(stream.dimension)
        self.common: list[bytes] = []

    def weights(self, keys: Sequence[bytes]) -> Floats:
        return np.ones(len(keys))

    def key(self, query: Query) -> bytes:
        dimension = self._stream.dimension
        if query.x is None or np.shape(query.x) != (dimension,) or not np.all(np.abs(query.x) < 1e6):
            raise InvalidInput(
                f"A point of this stream is {dimension} numbers, each under a million in size."
            )
        return np.asarray(query.x, dtype=np.float64).tobytes()

    def query(self, key: bytes) -> Query:
        return Query(x=np.frombuffer(key).copy())

    def as_array(self, keys: Sequence[bytes]) -> np.ndarray:
        return np.frombuffer(b"".join(keys)).reshape(len(keys), self._stream.dimension)

    def rows(self, keys: Sequence[bytes]) -> Floats:
        return self.expansion.apply(self.as_array(keys)).astype(np.float64)

    def scan(
        self, posterior: Posterior, barred: Collection[bytes], rng: np.random.Generator
    ) -> tuple[list[bytes], Features]:
        """Points of the band around the boundary that is as wide as the doubt about a score there."""
        direction = posterior.linear_part[0]
        length = float(np.linalg.norm(direction))
        if length > 0:
            probes = draw(self._stream, 32, rng, direction / length, 1e-9)
            doubt = np.sqrt(posterior.moments(self.expansion.apply(probes).astype(np.float64))[1].mean())
            width = max(doubt * np.sqrt(len(direction)) / length, 1e-6)
            points = draw(self._stream, 600, rng, direction / length, width)
        else:
            points = draw(self._stream, 600, rng)
        points = points[[point.tobytes() not in barred for point in points]]
        return [point.tobytes() for point in points], self.expansion.apply(points)
