"""Draws a pool's items from a band around a boundary, at a cost that does not grow with the pool."""

import numpy as np
from numpy.random import Generator

from halfwise.core.arrays import Indices
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool

# Ever larger random samples are searched. The nearest item of the last lies about 0.0001 from the boundary.
SAMPLES = (256, 2048, 16_384)


def draw_items(
    pool: Pool, boundary: Halfspace, width: float, count: int, taken: Indices, rng: Generator
) -> Indices:
    """Up to `count` random items with |score| ≤ width, then the nearest. `taken` is sorted and distinct."""
    free = len(pool) - len(taken)
    weights = boundary.weights.astype(np.float32)
    free_before = taken - np.arange(len(taken))
    for size in SAMPLES:
        ranks = rng.choice(free, min(max(size, count), free), replace=False)
        items = ranks + np.searchsorted(free_before, ranks, side="right")
        distances = np.abs(pool.x[items] @ weights + boundary.bias)
        if len(items) == free or np.count_nonzero(distances <= width) >= count:
            break
    # Items in the band tie, and a stable sort leaves them in their random order.
    return items[np.argsort(np.maximum(distances, width), kind="stable")[:count]]
