"""The prior over scores, and how the labels reshape it to favour the features that matter."""

import numpy as np

from halfwise.core.arrays import Floats
from halfwise.core.features.expansion import COLUMN, Expansion
from halfwise.core.models.gaussian_process import Kernel, Posterior

BLOCK_VARIANCES = (0.3, 0.2, 0.15, 0.3)
SMOOTH = 0.5
CONSTANT = 0.2
SHARPNESS = 0.5
BLOCK_SPREAD = 1.0
FEATURE_SPREAD = 1.5


class Relevance:
    """Log-normal multipliers of the prior's variances, moved by Newton steps on the evidence."""

    def __init__(self, expansion: Expansion, features: str) -> None:
        self._blocks = expansion.blocks
        self._columns = int(np.sum(self._blocks == COLUMN))
        self._curved = features != "linear"
        self._of_blocks = np.zeros(5)
        self._of_features = np.zeros(len(self._blocks))

    def kernel(self) -> Kernel:
        blocks = np.exp(self._of_blocks) * (*BLOCK_VARIANCES, SMOOTH * self._curved)
        features = np.exp(self._of_features)
        columns = features[: self._columns]
        return Kernel(
            CONSTANT, blocks[self._blocks] * features, blocks[-1], SHARPNESS * columns / columns.mean()
        )

    def learn(self, posterior: Posterior) -> None:
        kernel, rows, weights = posterior.kernel, posterior.basis, posterior.weights
        used = kernel.variances * (weights @ rows) ** 2
        expected = kernel.variances * np.einsum("ij,ij->j", rows, posterior.shrinkage @ rows)
        block_used, block_expected = np.array([used, expected]) @ np.eye(5)[self._blocks]
        if kernel.smooth:
            smooth = kernel.smooth * kernel.closeness(rows, rows)
            block_used[-1], block_expected[-1] = (
                weights @ smooth @ weights,
                np.vdot(posterior.shrinkage, smooth),
            )
        self._of_features += _step(self._of_features, used, expected, FEATURE_SPREAD)
        self._of_blocks += _step(self._of_blocks, block_used, block_expected, BLOCK_SPREAD)


def _step(logs: Floats, used: Floats, expected: Floats, spread: float) -> Floats:
    gradient = (used - expected) / 2 - logs / spread**2
    return np.clip(0.7 * gradient / (np.maximum(expected, 0) / 2 + 1 / spread**2), -1, 1)
