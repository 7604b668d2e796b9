"""The per-label arithmetic, compiled. It is one file, since Numba's cache misses a change in another.

Each labelled item has one *site*: the Gaussian factor exp(shift·f − precision·f²/2) on its score f that
stands in for all its votes. Their *evidence* is the log of how much likelier they are if the item is
positive.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from halfwise.core.arrays import Floats, Indices

CERTAIN = 1e6  # the evidence of a trusted answer
LEAST_SLACK = 1e-3  # even a true label can lie where no smooth boundary can follow it
LEAST_PRECISION = 1e-4
BONUS = 0.25  # see `worth`

Pair = tuple[float, float]  # chances of a flip: on negatives, and on positives
Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


class Joint(NamedTuple):
    """The belief about a few items' scores, and their sites. The kernels change it in place."""

    mean: Floats
    covariance: Floats
    blur: Floats  # the variance that is added to a score before its sign is taken
    precision: Floats
    shift: Floats
    evidence: Floats


@compiled
def _normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@compiled
def _expit(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


@compiled
def tilt(mean: float, variance: float, blur: float, evidence: float, slack: Pair) -> tuple[float, float]:
    """How votes move a score: its mean gains a·variance and its variance loses b·variance². Returns a, b.

    `slack` holds the chances that an item's class is not its score's sign. It bounds any one item's pull.
    """
    up, down = (LEAST_SLACK, LEAST_SLACK) if abs(evidence) > CERTAIN / 2 else slack
    sure = math.tanh(evidence / 2)
    floor, lean = (1 - sure) / 2 + sure * up, sure * (1 - up - down)
    spread = math.sqrt(variance + blur)
    z = mean / spread
    r = lean * math.exp(-z * z / 2) / math.sqrt(2 * math.pi) / (floor + lean * _normal_cdf(z))
    return r / spread, r * (r + z) / spread**2


@compiled
def site(mean: float, variance: float, blur: float, evidence: float, slack: Pair) -> tuple[float, float]:
    """The precision and shift that match the tilted moments of a cavity.

    A surprise never widens the belief.
    """
    a, b = tilt(mean, variance, blur, evidence, slack)
    precision = max(b / (1 - b * variance), LEAST_PRECISION)
    return precision, a * (1 + precision * variance) + precision * mean


@compiled
def sweep(
    mean: Floats,
    variance: Floats,
    blur: Floats,
    evidence: Floats,
    slack: Pair,
    precision: Floats,
    shift: Floats,
    step: float,
) -> None:
    """Move every site part of the way to the one that its cavity calls for."""
    for i in range(len(mean)):
        new_precision, new_shift = site(mean[i], variance[i], blur[i], evidence[i], slack)
        precision[i] += step * (new_precision - precision[i])
        shift[i] += step * (new_shift - shift[i])


@compiled
def _cavity(joint: Joint, j: int) -> tuple[float, float]:
    variance = max(joint.covariance[j, j], 1e-14)
    rest = max(1 - joint.precision[j] * variance, 1e-9)
    return (joint.mean[j] - joint.shift[j] * variance) / rest, variance / rest


@compiled
def _step(joint: Joint, j: int, a: float, b: float) -> None:
    """The rank-one update along item j's covariances c: mean += a·c, covariance −= b·ccᵀ."""
    along = joint.covariance[j].copy()
    for i in range(len(along)):
        joint.mean[i] += a * along[i]
        row, factor = joint.covariance[i], b * along[i]
        for k in range(len(along)):
            row[k] -= factor * along[k]


@compiled
def observe(joint: Joint, members: Indices, evidence: Floats, slack: Pair) -> None:
    """Take in votes, one after the other. Each replaces its item's site."""
    for t in range(len(members)):
        j = members[t]
        mean, variance = _cavity(joint, j)
        joint.evidence[j] += evidence[t]
        precision, shift = site(mean, variance, joint.blur[j], joint.evidence[j], slack)
        gained = precision - joint.precision[j]
        scale = 1 / (1 + gained * joint.covariance[j, j])
        _step(joint, j, (shift - joint.shift[j] - gained * joint.mean[j]) * scale, gained * scale)
        joint.precision[j], joint.shift[j] = precision, shift


@compiled
def forecast(joint: Joint, j: int, flips: Pair, slack: Pair) -> tuple[float, float]:
    """The chance that item j is positive, and the b of `_step` that one more vote is expected to bring.

    `flips` are the voter's rates on negatives and on positives.
    """
    mean, variance = _cavity(joint, j)
    blur, evidence = joint.blur[j], joint.evidence[j]
    prior = slack[0] + (1 - slack[0] - slack[1]) * _normal_cdf(mean / math.sqrt(variance + blur))
    positive = _expit(math.log(prior / (1 - prior)) + evidence)
    yes = positive * (1 - flips[1]) + (1 - positive) * flips[0]
    up = tilt(mean, variance, blur, evidence + math.log((1 - flips[1]) / flips[0]), slack)[0]
    down = tilt(mean, variance, blur, evidence + math.log(flips[1] / (1 - flips[0])), slack)[0]
    now = max(joint.covariance[j, j], 1e-14)
    return positive, min(yes * (1 - yes) * ((up - down) * variance / now) ** 2, 0.9 / now)


@compiled
def expect(joint: Joint, members: Indices, flips: Pair, slack: Pair) -> None:
    """Shrink the covariance as answers on these items are expected to."""
    for j in members:
        _step(joint, j, 0.0, forecast(joint, j, flips, slack)[1])


@compiled
def worth(
    joint: Joint, stands_for: Floats, wanted: NDArray[np.bool_], flips: Pair, slack: Pair, focus: float
) -> Floats:
    """For each wanted item, by how much a vote on it is expected to lower the variance near the boundary.

    Item i stands for `stands_for[i]` items of the pool. A `focus` of 1 would follow the Brier score, and
    more suits the error rate. Doubtful items get a `BONUS`, since they also teach the prior and the rates.
    """
    size = len(stands_for)
    total, spreads = np.zeros(size), np.empty(size)
    for i in range(size):
        spread = spreads[i] = max(joint.covariance[i, i], 0.0) + joint.blur[i]
        weight = stands_for[i] * math.exp(-focus * joint.mean[i] ** 2 / spread) / spread
        row = joint.covariance[i]
        for j in range(size):
            total[j] += weight * row[j] * row[j]
    for j in range(size):
        total[j] *= spreads[j] ** BONUS * forecast(joint, j, flips, slack)[1] if wanted[j] else 0.0
    return total
