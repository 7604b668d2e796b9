"""How noisy the answers are: each annotator's two flip rates, and the softness of the boundary.

Both are judged by how well the votes agree with leave-one-out predictions.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtr, softmax

from halfwise.core.arrays import Floats
from halfwise.core.learners.adaptive.kernels import LEAST_SLACK, Pair
from halfwise.core.learners.adaptive.votes import Tally

USUAL_FLIPS = 0.2
EQUAL_RATES = 0.82  # the prior chance that someone errs equally on both classes
RATE_RATIO = 1.6  # else the spread of the log of their ratio
HIGHEST_RATE = (0.47, 0.03)  # of a lone annotator: where the prior fades out, and how quickly
INVERTERS = 0.03  # the prior share of a team that is wrong more often than right
ALIKE = 0.7  # the prior chance that someone has the usual rates of the team, and none of their own
RATE_SHAPE = (1.0, 4.0)  # the prior on a mean rate r is r^1·(1 − r)^4·(1 − 2r)^1.5
ASSUMED_NOISE, CAUTION = 0.26, 2.5  # see `slack_for`
HEAVY_NOISE = {0.15: 0.17, 0.26: 0.42}  # by the lower rate, the least for both, with a line between
BINS = 40
OFFSETS = np.linspace(-1, 1, 9)  # see `offsets_prior`
BALANCED, NARROWING = 0.55, 0.15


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
    if not team:  # With nobody to compare with, a rare class would pass for one that is mostly missed.
        usual *= expit((HIGHEST_RATE[0] - flips.max(axis=1)) / HIGHEST_RATE[1])
    of_ratio = (
        np.exp(-0.5 * (np.log(flips[:, 0] / flips[:, 1]) / RATE_RATIO) ** 2) * mean / flips.prod(axis=1)
    )
    equal, unequal = (gap == 0) * widths[:, 0], of_ratio * widths.prod(axis=1)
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


def offsets_prior(level: float, variance: float) -> Floats:
    """The log prior of adding each of the `OFFSETS` to all scores, whose mean is `level`.

    Answers near the boundary cannot tell unequal flip rates from a shifted boundary. Judged against the
    present one, whichever rates put it there would seem confirmed. So rates are judged against shifted ones
    too, with the chance `BALANCED` that the classes are of about equal size.
    """
    half_square = (level + OFFSETS) ** 2 / (2 * variance)
    narrow = np.log(BALANCED / np.sqrt(NARROWING)) - half_square / NARROWING
    return np.asarray(np.logaddexp(narrow, np.log(1 - BALANCED) - half_square))


def rate_beliefs(
    tally: Tally, log_odds: Floats, flips: Floats, grid: RateGrid, log_prior: Floats | float = 0.0
) -> Floats:
    """For each annotator, and last for a newcomer, the chance of each pair of rates in the grid.

    A vote is compared with what the model and the item's other votes (weighed by `flips`) say. `log_odds` has
    a row for each model that is considered, and `log_prior` weighs those.
    """
    each, total = tally.weigh(flips)
    positive = expit((np.atleast_2d(log_odds) + total)[:, tally.item] - each)
    bins = np.minimum((np.arcsin(np.sqrt(positive)) * (2 * BINS / np.pi)).astype(np.int64), BINS - 1)
    cells, size = (tally.annotator * 2 + tally.yes) * BINS + bins, (len(tally.names) + 1) * 2 * BINS
    counts = np.array([np.bincount(row, ~tally.trusted, size) for row in cells])
    log_likelihood = counts.reshape(len(cells), -1, 2 * BINS) @ grid.log_likelihood
    highest = log_likelihood.max(axis=2)
    by_model = np.exp(log_likelihood - highest[..., None])
    marginal = by_model @ grid.prior
    relative = by_model / marginal[..., None]  # (models, annotators, pairs)

    # One person's few votes cannot show that a class is often missed, but the whole team's can.
    either = ALIKE * relative + (1 - ALIKE)
    of_models = log_prior + (np.log(marginal) + highest).sum(axis=1)
    usual = softmax(of_models[:, None] + np.log(grid.prior) + np.log(either).sum(axis=1))
    own = (1 - ALIKE) * np.einsum("mp,map->ma", usual, 1 / either)
    as_usual = ALIKE * np.einsum("mp,map->ap", usual, relative / either)
    return np.asarray(as_usual + np.einsum("ma,map->ap", own, relative) * grid.prior)


def upside_down(tally: Tally, flips: Floats) -> bool:
    """Whether most people, with most of the votes, seem to invert. Then it is the model that does.

    The votes fit a model and its mirror image equally well, unless some are trusted.
    """
    inverts = flips[:-1].mean(axis=1) > 0.5
    return bool(min(inverts.mean(), inverts[tally.annotator].mean()) > 0.5 and not tally.trusted.any())


def slack_for(tally: Tally, flips: Floats) -> Pair:
    """The chances of a stray item that scale the votes' flip rates up to a mean of `ASSUMED_NOISE`.

    Near the boundary a flexible model can explain flips away, and would then trust the next ones. Only nearly
    flawless answers escape this, as no rate grows more than `CAUTION` times. Where both classes are very
    noisy the rates go higher still. It is a regulariser, and no part of anyone's reported rate.
    """
    honest = np.where(flips.sum(axis=1, keepdims=True) > 1, 1 - flips, flips)
    rates = honest[tally.annotator].mean(axis=0)
    least = np.interp(rates.min(), [*HEAVY_NOISE], [*HEAVY_NOISE.values()], left=0)
    assumed = np.maximum(rates * np.clip(ASSUMED_NOISE / rates.mean(), 1, CAUTION), least)
    slack = (assumed - rates) / max(1 - rates.sum(), 1 - 2 * max(HEAVY_NOISE.values()))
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
