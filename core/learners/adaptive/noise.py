"""How noisy the answers are: each annotator's two flip rates, and the softness of the boundary.

Both are judged by how well the votes agree with leave-one-out predictions.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtr

from halfwise.core.arrays import Floats
from halfwise.core.learners.adaptive.kernels import LEAST_SLACK, Pair
from halfwise.core.learners.adaptive.votes import Tally

USUAL_FLIPS = 0.2
EQUAL_RATES = 0.85  # the prior chance that someone errs equally on both classes
RATE_GAP = 0.2  # else the spread of the difference
INVERTERS = 0.03  # the prior share of a team that is wrong more often than right
STRANGERS = 3.0  # the fixed prior counts as this many teammates
RATE_SHAPE = (1.0, 4.0)  # the prior on a mean rate r is r^1·(1 − r)^4·(1 − 2r)^1.5
ASSUMED_NOISE, CAUTION = 0.26, 5.0  # see `slack_for`
BINS = 40


def _arcsine_grid(size: int) -> Floats:
    """Chances that are closer together near 0 and 1, where small differences count."""
    return np.sin(np.pi / 2 * (np.arange(size) + 0.5) / size) ** 2


@dataclass(frozen=True, eq=False)
class RateGrid:
    """The pairs of flip rates that are considered."""

    flips: Floats  # (pairs, 2): on negatives and on positives
    prior: Floats
    log_likelihood: Floats  # (answer and binned chance of a positive, pairs)


@cache
def rate_grid(size: int, team: bool) -> RateGrid:
    rates = _arcsine_grid(size)
    flips = np.stack(np.meshgrid(rates, rates), axis=-1).reshape(-1, 2)
    mean, gap = flips.mean(axis=1), flips[:, 0] - flips[:, 1]
    widths = np.sqrt(flips * (1 - flips))
    usual = mean ** RATE_SHAPE[0] * (1 - mean) ** RATE_SHAPE[1] * np.maximum(1 - 2 * mean, 0) ** 1.5
    equal, unequal = (gap == 0) * widths[:, 0], np.exp(-0.5 * (gap / RATE_GAP) ** 2) * widths.prod(axis=1)
    prior = EQUAL_RATES * _shares(usual * equal) + (1 - EQUAL_RATES) * _shares(usual * unequal)
    if team:  # alone, an inverter cannot be told from an honest annotator of the opposite question
        prior = prior + INVERTERS * _shares(_shares(equal) + _shares(widths.prod(axis=1)))
    flips, prior = flips[prior > 0], _shares(prior[prior > 0])
    positive = _arcsine_grid(BINS)[:, None]
    yes = positive * (1 - flips[:, 1]) + (1 - positive) * flips[:, 0]
    return RateGrid(flips, prior, np.log(np.vstack([1 - yes, yes])))


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def leave_one_out(mean: Floats, variance: Floats) -> Floats:
    """The log odds that each item is positive, from its cavity. `variance` includes the blur."""
    return np.asarray(logit(np.clip(ndtr(mean / np.sqrt(variance)), LEAST_SLACK, 1 - LEAST_SLACK)))


def rate_beliefs(tally: Tally, log_odds: Floats, flips: Floats, grid: RateGrid) -> Floats:
    """For each annotator, and last for a newcomer, the chance of each pair of rates in the grid.

    A vote is compared with what the model (`log_odds`) and the item's other votes (weighed by `flips`) say.
    """
    each, total = tally.weigh(flips)
    positive = expit((log_odds + total)[tally.item] - each)
    bins = np.minimum((np.arcsin(np.sqrt(positive)) * (2 * BINS / np.pi)).astype(np.int64), BINS - 1)
    cells = (tally.annotator * 2 + tally.yes) * BINS + bins
    counts = np.bincount(cells[~tally.trusted], minlength=(len(tally.names) + 1) * 2 * BINS)
    log_likelihood = counts.reshape(-1, 2 * BINS) @ grid.log_likelihood
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    alone = _shares(likelihood * grid.prior)
    alone[-1] = 0
    teammates = np.maximum(alone.sum(axis=0) - alone, 0)
    return _shares(likelihood * (STRANGERS * grid.prior + teammates))


def upside_down(tally: Tally, flips: Floats) -> bool:
    """Whether most people, with most of the votes, seem to invert. Then it is the model that does.

    The votes fit a model and its mirror image equally well, unless some are trusted.
    """
    inverts = flips[:-1].mean(axis=1) > 0.5
    return bool(min(inverts.mean(), inverts[tally.annotator].mean()) > 0.5 and not tally.trusted.any())


def slack_for(tally: Tally, flips: Floats) -> Pair:
    """The chances of a stray item that scale the votes' flip rates up to a mean of `ASSUMED_NOISE`.

    Near the boundary a flexible model can explain flips away, and would then trust the next ones. Only nearly
    flawless answers escape this, as no rate grows more than `CAUTION` times. It is a regulariser, and no part
    of anyone's reported rate.
    """
    honest = np.where(flips.sum(axis=1, keepdims=True) > 1, 1 - flips, flips)
    rates = honest[tally.annotator].mean(axis=0)
    growth = min(ASSUMED_NOISE / rates.mean(), CAUTION)
    slack = rates * (growth - 1) / max(1 - rates.sum(), 1 - 2 * ASSUMED_NOISE)
    on_negatives, on_positives = np.maximum(slack, LEAST_SLACK).tolist()
    return on_negatives, on_positives


def next_softness(
    softness: float,
    prior: tuple[float, float],
    cavities: tuple[Floats, Floats],
    evidence: Floats,
    slack: Pair,
) -> float:
    """A step towards the most probable softness, given the cavities."""
    (usual, spread), (mean, variance) = prior, cavities
    tried = softness * np.exp(np.linspace(-0.6, 0.6, 7))
    positive = ndtr(mean / np.sqrt(variance + tried[:, None] ** 2))
    positive = slack[0] + (1 - sum(slack)) * positive
    score = np.log1p(np.tanh(evidence / 2) * (2 * positive - 1)).sum(axis=1)
    score -= 0.5 * (np.log(tried / usual) / spread) ** 2
    return float(np.exp(_shares(np.exp(score - score.max())) @ np.log(tried)))
