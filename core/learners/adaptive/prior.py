"""The prior over scores, and how the labels reshape it to favour the features that matter.

The shape is the *emphasis*: logs of multipliers of the prior's variances, which are zero before any label.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from halfwise.core.arrays import Features, Floats
from halfwise.core.features.expansion import COLUMN, Expansion
from halfwise.core.models.gaussian_process import Kernel, Posterior
from halfwise.core.sources.pool import FeatureKind

BLOCK_VARIANCES = (0.4, 0.25, 0.25, 0.55, 1.0)  # the expansion's blocks, then the RBF
BLOCKS = len(BLOCK_VARIANCES)
CONSTANT = 0.2
SHARPNESS = 1.15
BLOCK_SPREAD, COLUMN_SPREAD, FEATURE_SPREAD, SHARPNESS_SPREAD = 1.3, 2.1, 1.0, 0.7  # of the emphasis
WIDE_UNTIL, NARROWING, NARROWEST = 100, 0.4, 0.5  # how the features' spreads shrink with the chosen votes
TAIL = 3.0  # the degrees of freedom, as of a t distribution, that let a telling number keep its spread
STEP = 0.9


class Prior(Protocol):
    @property
    def softness(self) -> tuple[float, float]:
        """The median and the spread of a log-normal."""

    def neutral(self) -> Floats: ...

    def kernel(self, emphasis: Floats) -> Kernel: ...

    def learn(
        self, emphasis: Floats, posterior: Posterior, closeness: Features | None, chosen: int
    ) -> Floats:
        """A better emphasis. `closeness` is the RBF among the basis. `chosen` votes were not imported."""


class StreamPrior:
    """A halfspace through the origin. No direction is special, and the boundary may be very sharp."""

    softness = (0.1, 1.0)

    def __init__(self, dimension: int) -> None:
        self._kernel = Kernel(0.0, np.ones(dimension), 0.0, np.zeros(0))

    def neutral(self) -> Floats:
        return np.zeros(0)

    def kernel(self, emphasis: Floats) -> Kernel:
        return self._kernel

    def learn(
        self, emphasis: Floats, posterior: Posterior, closeness: Features | None, chosen: int
    ) -> Floats:
        return emphasis


class PoolPrior:
    """Each block, each feature and the RBF's sharpness has an emphasis. A column's counts in the RBF too."""

    softness = (0.55, 0.45)

    def __init__(self, expansion: Expansion, kinds: Sequence[FeatureKind], *, linear: bool) -> None:
        self._blocks = expansion.blocks
        self._columns = slice(int(np.sum(self._blocks == COLUMN)))
        indicators = np.flatnonzero([kind == "indicator" for kind in kinds if kind != "embedding"])
        self._numbers = BLOCKS + np.delete(np.arange(self._columns.stop), indicators)
        self._variances = np.array(BLOCK_VARIANCES)
        self._variances[-1] *= not linear
        of_features = np.where(self._blocks == COLUMN, COLUMN_SPREAD, FEATURE_SPREAD)
        self._spreads = np.r_[np.full(BLOCKS, BLOCK_SPREAD), of_features, SHARPNESS_SPREAD]

    def neutral(self) -> Floats:
        return np.zeros(len(self._spreads))

    def kernel(self, emphasis: Floats) -> Kernel:
        blocks, features = self._variances * np.exp(emphasis[:BLOCKS]), np.exp(emphasis[BLOCKS:-1])
        metric = SHARPNESS * np.exp(emphasis[-1]) * features[self._columns] / features[self._columns].mean()
        return Kernel(CONSTANT, blocks[self._blocks] * features, float(blocks[-1]), metric)

    def learn(
        self, emphasis: Floats, posterior: Posterior, closeness: Features | None, chosen: int
    ) -> Floats:
        """A Newton step on the evidence, whose gradient is half of: variance used less variance expected."""
        kernel, rows, weights = posterior.kernel, posterior.basis, posterior.weights
        of_features = kernel.variances * np.array(
            [(weights @ rows) ** 2, np.einsum("ij,ij->j", rows, posterior.shrinkage @ rows)]
        )
        of_blocks = of_features @ np.eye(BLOCKS)[self._blocks]
        of_sharpness = np.zeros((2, 1))
        if closeness is not None:
            pairs = np.outer(weights, weights) * closeness, posterior.shrinkage * closeness
            of_blocks[:, -1] = [kernel.smooth * each.sum() for each in pairs]
            used, expected = (_along_metric(kernel, rows[:, self._columns], each) for each in pairs)
            gain, size = used - expected, np.abs(expected)
            of_sharpness[:, 0] = gain.sum() + size.sum(), size.sum()
            gain -= kernel.metric / kernel.metric.sum() * gain.sum()  # a column gains at the others' cost
            of_features[:, self._columns] += [gain + size, size]
        used, expected = np.hstack([of_blocks, of_features, of_sharpness])
        spreads = self._spreads_after(chosen, emphasis)
        gradient = (used - expected) / 2 - emphasis / spreads**2
        curvature = np.maximum(expected, 0) / 2 + 1 / spreads**2
        return np.asarray(emphasis + np.clip(STEP * gradient / curvature, -1, 1))

    def _spreads_after(self, chosen: int, emphasis: Floats) -> Floats:
        """Votes near the boundary are mostly noise, and many features together could learn it by heart.

        So the spreads shrink. A column of numbers cannot single out a few votes, as a rare level can, and
        keeps its spread once it stands out.
        """
        spreads: Floats = self._spreads.copy()
        numbers = self._numbers
        spreads[BLOCKS:-1] *= max((WIDE_UNTIL / max(chosen, WIDE_UNTIL)) ** NARROWING, NARROWEST)
        widened = np.sqrt(spreads[numbers] ** 2 + np.maximum(emphasis[numbers], 0) ** 2 / TAIL)
        spreads[numbers] = np.minimum(widened, COLUMN_SPREAD)
        return spreads


def _along_metric(kernel: Kernel, columns: Floats, pairs: Floats) -> Floats:
    """The derivative of a weighted sum of the RBF by the log of each column's weight in the distance."""
    gaps = pairs.sum(axis=1) @ columns**2 - np.einsum("ij,ij->j", columns, pairs @ columns)
    return np.asarray(-2 * kernel.smooth * kernel.metric * gaps)
