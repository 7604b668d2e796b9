"""From scores to chances. A score can only judge a label if its model never saw that label."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from halfwise.core.arrays import Floats, Indices
from halfwise.core.fitting.labels import NoisyLabels

Scorer: TypeAlias = Callable[[Indices], Floats]

USUAL_SPREAD = 3.0  # of the log odds
BIAS_SPREAD = 0.3
SHARE_SPREAD = 0.1  # so small that it takes thousands of labels to move a judge's share
USUAL_FLIPS, USUAL_WORTH = 0.1, 10  # the prior on flip rates, and how many labels it counts as
ROUNDS = 20


def held_out(train: Callable[[Indices], Scorer], group: Indices, folds: int, seed: int) -> Floats:
    """Each row's score, by a model that was trained on other groups. Groups are numbered from 0."""
    fold = np.random.default_rng(seed).permutation(group.max() + 1)[group] % folds
    scores = np.empty(len(group))
    for each in np.unique(fold):
        scores[fold == each] = train(np.flatnonzero(fold != each))(np.flatnonzero(fold == each))
    return scores


def blend(judges: Sequence[Floats], shares: Sequence[float], evidence: Floats) -> Floats:
    """The mix of held-out scores that best predicts the items' noisy labels, as log odds of the truth."""
    scores = np.column_stack([_unit(judge) for judge in judges])
    terms = np.column_stack(
        [_unit(scores @ shares), np.full(len(scores), BIAS_SPREAD), SHARE_SPREAD * scores]
    )
    usual = np.r_[USUAL_SPREAD, np.zeros(len(judges) + 1)]

    def loss(weights: Floats) -> tuple[float, Floats]:
        before, away = terms @ weights, weights - usual
        value = np.sum(np.logaddexp(0, before) - np.logaddexp(0, before + evidence)) + away @ away / 2
        return value, (expit(before) - expit(before + evidence)) @ terms + away

    return np.asarray(terms @ minimize(loss, usual, jac=True, method="L-BFGS-B").x)


def judge(scores: Floats, labels: NoisyLabels) -> Floats:
    """The log odds that each item is truly positive, for a method that does not estimate flip rates."""
    flips = np.full((labels.annotator.max() + 1, 2), USUAL_FLIPS)
    for _ in range(ROUNDS):
        evidence = labels.evidence(flips)
        log_odds = blend([scores], [1], evidence) + evidence
        positive = expit(log_odds)[labels.place]
        for side, (chance, wrong_label) in enumerate([(1 - positive, 1), (positive, -1)]):
            wrong = np.bincount(labels.annotator, chance * (labels.label == wrong_label))
            seen = np.bincount(labels.annotator, chance)
            flips[:, side] = (wrong + USUAL_WORTH * USUAL_FLIPS) / (seen + USUAL_WORTH)
    return log_odds


def _unit(scores: Floats) -> Floats:
    return np.asarray(scores / max(np.sqrt(np.mean(scores**2)), 1e-12))
