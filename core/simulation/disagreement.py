"""The share of a stream on which two halfspaces through the origin disagree."""

from functools import lru_cache

import numpy as np
from scipy.special import kolmogi

from halfwise.core.arrays import Floats
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import LOGISTIC_SCALE

MIXTURE_SIZE = 2048


def angles(weights: Floats, target: Floats) -> Floats:
    """Shape (n,): the angle from each row to a target of unit length; a right angle for a row of zeros."""
    along = weights @ target
    across = np.linalg.norm(weights - np.outer(along, target), axis=1)
    return np.where(weights.any(axis=1), np.arctan2(across, along), np.pi / 2)


def disagreement(stream: Stream, weights: Floats, target: Floats) -> Floats:
    """Shape (n,), for weights of shape (n, d).

    With rotation invariance it is the angle over π. A Laplace or logistic coordinate is a Gaussian of random
    variance, so there it is the mean of that over rescaled axes: within about 1% of itself, however small.
    """
    if stream.distribution in ("gaussian", "uniform_ball"):
        return angles(weights, target) / np.pi
    variances = _variances(stream)
    lengths = np.sqrt((weights**2 @ variances) * (target**2 @ variances))
    cosines = (weights * target) @ variances / np.maximum(lengths, 1e-300)
    shares: Floats = np.arccos(np.clip(cosines, -1, 1)).mean(axis=1) / np.pi
    return shares


@lru_cache(maxsize=4)
def _variances(stream: Stream) -> Floats:
    """Shape (d, MIXTURE_SIZE): a Latin hypercube of each coordinate's variance."""
    levels = (np.arange(MIXTURE_SIZE) + 0.5) / MIXTURE_SIZE
    laplace = stream.distribution == "laplace"
    variances = -np.log(levels) if laplace else (2 * LOGISTIC_SCALE * kolmogi(levels)) ** 2
    return np.random.default_rng(0).permuted(np.tile(variances, (stream.dimension, 1)), axis=1)
