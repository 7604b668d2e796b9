"""Learning curves, and how many labels one curve saves against another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from halfwise.core.arrays import Floats, Labels

CHECKPOINTS = (20, 40, 60, 80, 100, 130, 160, 200, 250, 300, 350, 400)


def error(scores: Floats, truth: Labels) -> float:
    """The share of rows on the wrong side, in percent."""
    return 100 * float(np.mean((scores > 0) != (truth > 0)))


def balanced_error(scores: Floats, truth: Labels) -> float:
    """The mean of the classes' errors, in percent: always answering "no" scores 50."""
    return float(
        np.mean([error(scores[truth == label], truth[truth == label]) for label in np.unique(truth)])
    )


def log_loss(probabilities: Floats, truth: Labels) -> float:
    of_truth = np.where(truth > 0, probabilities, 1 - probabilities)
    return -float(np.mean(np.log(np.maximum(of_truth, 1e-15))))


def calibration_error(probabilities: Floats, truth: Labels, bins: int = 10) -> float:
    """The mean gap between stated and actual chances, over bins of equal width."""
    which = np.minimum((probabilities * bins).astype(np.int64), bins - 1)
    return float(np.abs(np.bincount(which, probabilities - (truth > 0))).sum() / len(truth))


def combine(errors: ArrayLike) -> Floats:
    """One curve from several data sets' (first axis, in percent), in which no hard set drowns the rest."""
    return np.asarray(np.expm1(np.mean(np.log1p(errors), axis=0)))


def labels_to_reach(curve: Floats, target: float, checkpoints: Sequence[int] = CHECKPOINTS) -> float:
    """The number of labels, interpolated, from which a curve stays at or below a target. Infinite if none."""
    above = np.flatnonzero(curve > target)
    if len(above) == 0:
        return float(checkpoints[0])
    last = int(above[-1])
    if last == len(curve) - 1:
        return np.inf
    share = (curve[last] - target) / (curve[last] - curve[last + 1])
    return float(checkpoints[last] + share * (checkpoints[last + 1] - checkpoints[last]))


def saving(ours: Floats, peer: Floats, checkpoints: Sequence[int] = CHECKPOINTS) -> float:
    """How many times fewer labels we need to match the peer's last error for good. Zero if we never do."""
    return checkpoints[-1] / labels_to_reach(ours, float(peer[-1]), checkpoints)
