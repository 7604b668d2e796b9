"""The classic remedies for noisy labels, each for a halfspace."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from halfwise.core.arrays import Features, Floats, Indices, Labels
from halfwise.core.fitting.judging import Scorer, held_out, judge
from halfwise.core.fitting.labels import NoisyLabels, Outcome, Report
from halfwise.core.fitting.linear import logistic, train_pair
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool

Remedy: TypeAlias = Callable[[Features, Labels, int], Halfspace]  # rows, their labels and a seed

FOLDS = 5
WARM_UP = 0.2  # the share of a pair's training that comes before its remedy is in full force


def erm(x: Features, y: Labels, seed: int) -> Halfspace:
    """No remedy: the least logistic loss on the labels as they are."""
    return logistic(x, y)


def rank_pruning(x: Features, y: Labels, seed: int) -> Halfspace:
    """Drop the least likely labels of each class, as many as seem wrong, and weigh up the rest."""
    kept = ~_pruned(x, y, seed)
    side = (y > 0).astype(np.int64)
    weights = np.bincount(side)[side[kept]] / np.bincount(side[kept])[side[kept]]
    return logistic(x[kept], y[kept], weights)


def decoupling(x: Features, y: Labels, seed: int) -> Halfspace:
    """Two models learn only where they disagree, so a label that both reject has no pull."""
    return train_pair(x, y, lambda margins, done: (margins.prod(axis=0) <= 0) | (done < WARM_UP), seed)


def co_teaching(x: Features, y: Labels, seed: int) -> Halfspace:
    """Each of two models passes its rows of least loss to the other."""
    wrong = _pruned(x, y, seed).mean()

    def choose(margins: Floats, done: float) -> NDArray[np.bool_]:
        dropped = int(wrong * min(done / WARM_UP, 1) * margins.shape[1])
        return (margins >= np.sort(margins, axis=1)[:, [dropped]])[::-1]

    return train_pair(x, y, choose, seed)


def _pruned(x: Features, y: Labels, seed: int) -> NDArray[np.bool_]:
    """A row surely belongs to a class if it looks more like it than that class's average row does."""
    own = expit(y * _held_out_scores(erm, x, y, np.arange(len(y)), seed))  # the chance of the given label
    pruned = np.zeros(len(y), np.bool_)
    for label in (1, -1) if len(np.unique(y)) == 2 else ():
        rows = np.flatnonzero(y == label)
        right = np.sum(own[rows] >= own[rows].mean())
        wrong = np.sum(1 - own[rows] >= own[y != label].mean())
        pruned[rows[np.argsort(own[rows])[: len(rows) * wrong // max(right + wrong, wrong + 1)]]] = True
    return pruned


def _held_out_scores(remedy: Remedy, x: Features, y: Labels, group: Indices, seed: int) -> Floats:
    def train(rows: Indices) -> Scorer:
        halfspace = remedy(x[rows], y[rows], seed)
        return lambda others: halfspace.scores(x[others])

    return held_out(train, group, FOLDS, seed)


def fit_remedy(remedy: Remedy, pool: Pool, labels: NoisyLabels, seed: int, report: Report) -> Outcome:
    x = pool.x[labels.items[labels.place]]
    report(0, "Learning")
    model = remedy(x, labels.label, seed)
    report(1 / FOLDS, "Judging the labels")
    scores = np.empty(len(labels.items))
    scores[labels.place] = _held_out_scores(remedy, x, labels.label, labels.place, seed)
    return Outcome(model, labels, judge(scores, labels))
