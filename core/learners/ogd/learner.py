"""Zhang and Li's active learner of halfspaces (COLT 2021, arXiv 2102.05312), behind `ask` and `tell`."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from halfwise.core.arrays import Floats, Indices, State
from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.learners.ogd import descent
from halfwise.core.learners.ogd.schedule import Schedule, learned_dimension, make_schedule
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.learners.ogd.whitening import whitening
from halfwise.core.learners.protocol import Answer, Progress, Query, asking_rng
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.pool_band import draw_items
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

SNAPSHOT_VERSION = "ogd 1"
CHUNK = 1024  # answers whitened at a time, so that a large import takes little memory
MAX_COORDINATE = 1e6  # of a stream's point, whose coordinates have unit variance


class Ogd:
    """Online gradient descent on labels from a shrinking band around the present boundary.

    Every answer is one step, in the order told, whoever gave it and however late. Only answers that were
    asked for use up the schedule, and once that has run out the model stays as it is. On a stream the
    (ε, δ) promise holds until an answer was not asked for, or lies outside the band as it stands when the
    answer is told. A pool gets no promise, and each of its items is asked once.
    """

    def __init__(
        self, source: Pool | Stream, settings: OgdSettings, *, seed: int = 0, schedule: Schedule | None = None
    ) -> None:
        dimension = learned_dimension(source)
        self.source, self.settings, self.seed = source, settings, seed
        self.schedule = schedule or make_schedule(dimension, settings)
        self._descent = descent.begin(self.schedule, dimension)
        self._told = 0
        self._items = np.empty(0, dtype=np.int64)  # those with an answer, sorted

    def ask(
        self,
        count: int = 1,
        *,
        annotator: str = "",
        pending: Sequence[Query] = (),
        skipped: Sequence[Query] = (),
    ) -> list[Query]:
        count = min(count, self._labels_left() - len(pending))
        if count <= 0:
            return []
        rng = asking_rng(self.seed, self._told, pending, skipped)
        direction, width, held = self._descent.direction, descent.band(self._descent), [*pending, *skipped]
        if isinstance(self.source, Stream):
            return _fresh_points(self.source, direction, width, count, held, rng)
        taken = self._items_with(held)
        items = draw_items(self.source, self._halfspace(direction), width, count, taken, rng)
        return [Query(item=int(item)) for item in items]

    def tell(self, *answers: Answer) -> None:
        for answer in answers:
            _check(self.source, answer.query)
        for first in range(0, len(answers), CHUNK):
            chunk = answers[first : first + CHUNK]
            points = np.array([self._point(answer.query) for answer in chunk], dtype=np.float64)
            labels = np.array([answer.label for answer in chunk], dtype=np.int64)
            asked = np.array([answer.purpose == "asked" for answer in chunk], dtype=np.int64)
            descent.learn_all(self._descent, points, labels, asked)
        self._told += len(answers)
        if isinstance(self.source, Pool):
            self._items = self._items_with([answer.query for answer in answers])

    def progress(self) -> Progress:
        counts = self._descent.counts
        return Progress(
            phase="initialize" if counts[descent.STAGE] <= self.schedule.candidates else "refine",
            planned=self.schedule.labels,
            done=self._labels_left() == 0,
            promise_holds=not counts[descent.STRAYS] if isinstance(self.source, Stream) else None,
        )

    def model(self) -> Halfspace:
        if not self._told:
            raise Conflict("There is no model before the first label. Answer a query first.")
        direction = np.empty_like(self._descent.direction)
        descent.estimate(self._descent, direction)
        return self._halfspace(direction)

    def snapshot(self) -> State:
        arrays = {name: array.copy() for name, array in self._descent._asdict().items()}
        own = {
            "version": np.array(SNAPSHOT_VERSION),
            "told": np.array(self._told),
            "items": self._items.copy(),
        }
        return arrays | own

    def restore(self, state: State) -> None:
        current = self._descent._asdict()
        if (
            str(state.get("version")) != SNAPSHOT_VERSION
            or any(state[name].shape != array.shape for name, array in current.items())
            or not np.array_equal(state["stages"], current["stages"])
        ):
            raise InvalidInput("This snapshot is of another learner or schedule. Tell the answers again.")
        for name, array in current.items():
            array[:] = state[name]
        self._told, self._items = int(state["told"]), np.array(state["items"])

    def _labels_left(self) -> int:
        stage, taken = self._descent.counts[[descent.STAGE, descent.TAKEN]]
        return int(self._descent.stages[stage:, descent.LABELS].sum() - taken)

    def _items_with(self, queries: Sequence[Query]) -> Indices:
        more = np.unique(np.array([query.item for query in queries], dtype=np.int64))
        more = more[np.isin(more, self._items, assume_unique=True, invert=True)]
        return np.insert(self._items, np.searchsorted(self._items, more), more)

    def _halfspace(self, direction: Floats) -> Halfspace:
        if isinstance(self.source, Pool):
            return whitening(self.source).halfspace(direction)
        return Halfspace(direction)

    def _point(self, query: Query) -> Floats | None:
        if isinstance(self.source, Pool):
            return whitening(self.source).point(self.source.x[query.item])
        return query.x


def _check(source: Pool | Stream, query: Query) -> None:
    if isinstance(source, Pool):
        if not isinstance(query.item, int | np.integer) or not 0 <= query.item < len(source):
            raise InvalidInput(f"This pool has items 0 to {len(source) - 1}, not {query.item!r}.")
        return
    x = np.asarray(query.x, dtype=np.float64)
    if x.shape != (source.dimension,) or not np.abs(x).max() <= MAX_COORDINATE:
        raise InvalidInput(
            f"A point of this stream is {source.dimension} finite numbers within ±{MAX_COORDINATE:,.0f}."
        )


def _fresh_points(
    stream: Stream, direction: Floats, width: float, count: int, held: Sequence[Query], rng: Generator
) -> list[Query]:
    # An earlier call with as many held queries drew the same points, and some of those may still be out.
    out = {np.asarray(query.x).tobytes() for query in held}
    points = draw(stream, count + len(held), rng, direction, width)
    return [Query(x=x.copy()) for x in points if x.tobytes() not in out][:count]


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no request has to."""
    learner = Ogd(Stream(dimension=2), OgdSettings(noise=Massart(eta=0)))
    learner.tell(Answer(learner.ask()[0], 1))
    learner.ask()
    learner.model()
