"""Coordinates that vary slowly along the pool's clusters, and quickly across the gaps between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from halfwise.core.arrays import Features

ANCHORS = 400
NEIGHBOURS = 3
COORDINATES = 64
LLOYD_ROUNDS = 4
LEAK = 0.02  # the smaller, the more an island of the graph counts beside a direction inside one
_IN_CACHE = 512  # rows


@dataclass(frozen=True, eq=False)
class AnchorGraph:
    """The smoothest eigenvectors of a graph that links each row to its nearest k-means centres."""

    anchors: Features
    coordinates: Features  # of each anchor

    @classmethod
    def fit(cls, sample: Features) -> Self:
        """From rows in random order."""
        anchors = sample[: min(ANCHORS, len(sample) // 5 + NEIGHBOURS)]
        for _ in range(LLOYD_ROUNDS):
            members = _links(sample, anchors, 1)
            sizes: Features = members.sum(axis=0)
            anchors = (members.T @ sample)[sizes > 0] / sizes[sizes > 0, None]
        links = _links(sample, anchors, NEIGHBOURS)
        root_degrees = np.sqrt(links.sum(axis=0, dtype=np.float64) + 1e-9)
        affinity = (links.T @ links).toarray() / np.outer(root_degrees, root_degrees)
        constant = root_degrees / np.linalg.norm(root_degrees)
        values, vectors = linalg.eigh(affinity - np.outer(constant, constant), driver="evd")
        coordinates = vectors / root_degrees[:, None] / np.sqrt(1 + LEAK - values)
        return cls(anchors, coordinates[:, ::-1][:, :COORDINATES].astype(np.float32))

    def apply(self, rows: Features) -> Features:
        return np.asarray(_links(rows, self.anchors, NEIGHBOURS) @ self.coordinates)


def _links(rows: Features, anchors: Features, count: int) -> "sparse.csr_array[np.float32]":
    """Each row's weights on its nearest anchors. They sum to 1."""
    count = min(count, len(anchors))
    doubled, lengths = -2 * anchors.T, np.einsum("ij,ij->i", anchors, anchors)
    nearest = np.empty((len(rows), count), dtype=np.int32)
    gaps = np.empty((len(rows), count), dtype=np.float32)
    for start in range(0, len(rows), _IN_CACHE):
        part = slice(start, start + _IN_CACHE)
        distances = rows[part] @ doubled  # squared, and less each row's own squared length
        distances += lengths
        each = np.arange(len(distances))
        for rank in range(count):  # several times quicker than a partial sort
            nearest[part, rank] = found = distances.argmin(axis=1)
            gaps[part, rank] = distances[each, found]
            distances[each, found] = np.inf
    gaps = np.maximum(gaps + np.einsum("ij,ij->i", rows, rows)[:, None], 1e-9)
    weights = np.exp(-gaps / gaps.mean(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(len(rows) + 1, dtype=np.int32) * count
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=(len(rows), len(anchors)))
