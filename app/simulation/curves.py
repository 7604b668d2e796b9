"""Learning curves over many seeds."""

from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Floats, Indices
from halfwise.core.simulation.saving import labels_to_reach


@dataclass(frozen=True, eq=False)
class Curves:
    labels: Indices  # the checkpoints, rising
    errors: Floats  # (seeds, checkpoints), as shares

    @property
    def mean(self) -> Floats:
        return np.asarray(self.errors.mean(axis=0))

    @property
    def median(self) -> Floats:
        return np.asarray(np.median(self.errors, axis=0))

    def labels_to_reach(self, error: float) -> float:
        """The labels from which the median run stays at or below this error. Infinite if it never does."""
        return labels_to_reach(self.median, error, self.labels.tolist())


def checkpoints(last: int, count: int = 40, first: int = 10) -> Indices:
    """Up to `count` label counts in equal ratios."""
    return np.unique(np.geomspace(min(first, last), last, count).round().astype(np.int64))
