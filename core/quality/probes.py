"""Items drawn at random to try a model on, from a pool or a stream."""

from collections.abc import Sequence

import numpy as np

from halfwise.core.arrays import Features, Floats, Indices
from halfwise.core.learners.protocol import Query
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

PROBES = 2000


def draw_queries(source: Pool | Stream, count: int, rng: np.random.Generator) -> list[Query]:
    if isinstance(source, Stream):
        return [Query(x=point) for point in draw(source, count, rng)]
    items = np.sort(rng.choice(len(source), min(count, len(source)), replace=False))
    return [Query(item=item) for item in items.tolist()]


def features_of(queries: Sequence[Query], source: Pool | Stream) -> Features | Floats:
    if isinstance(source, Stream):
        return np.array([query.x for query in queries])
    return np.asarray(source.x[np.array([query.item for query in queries])])


def probes(source: Pool | Stream, item_of_row: Indices | None) -> Features | Floats:
    """The same ones every time. An item that fills many rows counts as often."""
    rng = np.random.default_rng(0)
    if isinstance(source, Stream) or item_of_row is None:
        return features_of(draw_queries(source, PROBES, rng), source)
    return np.asarray(source.x[rng.choice(item_of_row, min(PROBES, len(item_of_row)), replace=False)])
