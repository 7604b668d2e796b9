"""How sure a model is of each item, and how sure it would be had it not learned from that item."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr

from halfwise.core.arrays import Features, Floats
from halfwise.core.learners.adaptive.readouts import Hindsight
from halfwise.core.learners.protocol import Answer, Learner
from halfwise.core.models.protocol import Model
from halfwise.core.sources.pool import Pool

FOLDS = 10
MOSTLY_LABELLED = 0.4
QUICK_TO_REFIT = 1000  # answers


def chances(model: Model, x: Features | Floats) -> Floats:
    """Above 1/2 for the positive class. For a model with no probabilities, a guess from its scores."""
    if (known := model.probabilities(x)) is not None:
        return known
    scores = model.scores(x)
    return ndtr(2 * scores / (scores.std() or 1))


def held_out_chances(
    hindsight: Hindsight | None, new_learner: Callable[[], Learner], pool: Pool, answers: Sequence[Answer]
) -> dict[int, float]:
    """By labelled item.

    The adaptive learner has them in its `hindsight`, but its kernel was fitted to every answer, so they
    flatter it a little. Where labelled items are much of the pool that would show, so it takes folds.
    """
    items = np.unique(np.array([answer.query.item for answer in answers]))
    worth_folds = len(items) > MOSTLY_LABELLED * len(pool) and len(answers) <= QUICK_TO_REFIT
    if hindsight and not worth_folds:
        opinions = hindsight.opinions()
        return dict(zip(opinions.items.tolist(), opinions.predicted.tolist(), strict=True))
    found: dict[int, float] = {}
    for fold in (items[first::FOLDS] for first in range(min(FOLDS, len(items)))):
        left_out, other = set(fold.tolist()), new_learner()
        if rest := [answer for answer in answers if answer.query.item not in left_out]:
            other.tell(*rest)
            guesses = chances(other.model(), pool.x[np.concatenate([fold, pool.sample(200)])])
            found |= dict(zip(fold.tolist(), guesses.tolist(), strict=False))
    return found
