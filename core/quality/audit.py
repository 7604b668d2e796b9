"""An audit from end to end: draw rows for a frozen model, then turn their answers into figures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Features, Floats, Indices
from halfwise.core.models.protocol import Model
from halfwise.core.quality.chances import chances
from halfwise.core.quality.figures import Drawn, Figures, estimate
from halfwise.core.quality.sample import draw_sample
from halfwise.core.quality.terms import Basis
from halfwise.core.quality.true_labels import Answers, disagreement, sample_truth

SCORED_ROWS, FEWEST_SCORED, SCORED_NUMBERS = 20_000, 5_000, 8_000_000
LEAST_ROWS = 20
MOST_DISAGREEMENT = 0.42  # between two people who each err on 30% of items


@dataclass(frozen=True, slots=True)
class Finding:
    basis: Basis
    figures: Figures
    answered: int  # rows
    unknown: int  # rows that count as wrong at each lower end, and as right at each upper end
    disagreement: float | None  # between two answers to one row


def rows_to_score(dimension: int) -> int:
    """Of a larger pool, a random part of this size is stratified. It can fill the largest audit."""
    return min(max(SCORED_NUMBERS // dimension, FEWEST_SCORED), SCORED_ROWS)


def score_rows(
    model: Model,
    x: Features | Floats,
    item_of_row: Indices,
    held_out: Mapping[int, float],
    rng: np.random.Generator,
) -> tuple[Indices, Floats]:
    """The rows to draw from, and the model's chance that each is positive.

    The unlabelled rest lacks the hard items, so labelled ones are among them. The model has seen their
    answers, so they are judged by `held_out`, its chances without them. An item that fills several rows is
    the exception: new rows will repeat it as well.
    """
    rows = rng.choice(len(item_of_row), min(len(item_of_row), rows_to_score(x.shape[1])), replace=False)
    items, place = np.unique(item_of_row[rows], return_inverse=True)
    positive = chances(model, x[items])
    alone = np.bincount(item_of_row)[items] == 1
    positive[alone] = [*map(held_out.get, items[alone].tolist(), positive[alone].tolist())]
    return rows, positive[place]


def draw_audit(rows: Indices, positive: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Drawn]:
    """Some of the scored rows in random order, with what the model predicts of them."""
    predicted = np.where(positive > 0.5, 1, -1).astype(np.int8)
    sample = draw_sample(predicted, np.minimum(positive, 1 - positive), size, rng)
    return rows[sample.rows], Drawn(sample.strata, sample.stratum, predicted[sample.rows])


def judge(drawn: Drawn, answers: Answers, skipped: Indices) -> Finding | None:
    """What the answers show, or None if they are too few. They may cover just a first part of the rows."""
    rows, rng = len(drawn.stratum), np.random.default_rng(0)
    answered, first_answers = np.unique(answers.row, return_index=True)
    if len(answered) < min(LEAST_ROWS, rows):
        return None
    split = disagreement(answers)
    repeated = 2 * np.sum(np.bincount(answers.row) > 1) >= len(answered)

    basis: Basis = "agreement"
    found = answers.label[first_answers]
    if len(np.unique(answers.row[answers.trusted])) == len(answered):
        trusted = np.flatnonzero(answers.trusted)
        basis = "trusted_labels"
        found = answers.label[trusted[np.unique(answers.row[trusted], return_index=True)[1]]]
    elif repeated and split is not None and split <= MOST_DISAGREEMENT:
        basis = "repeated_answers"
        found = sample_truth(answers, drawn.stratum[answered], drawn.predicted[answered], rng)
    truth = np.zeros((len(np.atleast_2d(found)), rows), np.int8)
    truth[:, answered] = found

    # A stratum that was never reached is unknown, and one of its rows stands for that.
    reached = np.union1d(answered, skipped)
    strata, firsts = np.unique(drawn.stratum, return_index=True)
    kept = np.union1d(reached, firsts[~np.isin(strata, drawn.stratum[reached])])
    figures = estimate(Drawn(drawn.strata, drawn.stratum[kept], drawn.predicted[kept]), truth[:, kept], rng)
    return Finding(basis, figures, len(answered), len(kept) - len(answered), split)
