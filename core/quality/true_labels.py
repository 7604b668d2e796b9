"""What repeated answers say about the truth, if people err independently of each other and of the item."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import betainc, betaincinv, expit, logit

from halfwise.core.arrays import Floats, Indices, Labels

CHAINS, BURN_IN, KEPT = 16, 30, 50
CLASS_WEIGHT = 10.0  # the team's rate on both classes counts as this many answers about each
TEAM_WEIGHT = 24.0  # the team's rate counts as this many of a person's own answers
ERROR_PRIOR = (0.15, 1.0)  # a Beta prior on the model's error in a stratum


@dataclass(frozen=True, eq=False)
class Answers:
    """One place for each answer."""

    row: Indices  # its place in the sample
    annotator: Indices
    label: Labels
    trusted: NDArray[np.bool_]


def disagreement(answers: Answers) -> float | None:
    """The share of pairs of answers to one row that differ. None if there is no pair."""
    total, yes = np.bincount(answers.row), np.bincount(answers.row, answers.label > 0)
    pairs = total @ (total - 1) / 2
    return float(yes @ (total - yes) / pairs) if pairs else None


def sample_truth(answers: Answers, stratum: Indices, expected: Labels, rng: np.random.Generator) -> Labels:
    """Shape (draws, rows): true labels from the posterior of a Dawid-Skene model, by Gibbs sampling.

    Each person has a flip rate for each class, and the model that `expected` comes from has an error rate
    for each stratum. `stratum` and `expected` are of the rows that have an answer, in rising order.
    """
    answers = replace(answers, row=np.unique(answers.row, return_inverse=True)[1])
    rows, people = len(stratum), int(answers.annotator.max()) + 1
    yes, no = (_counts(answers, ~answers.trusted & (answers.label == side), rows, people) for side in (1, -1))
    by_yes, by_no = yes.T, no.T
    known = np.sign(np.bincount(answers.row, answers.label * answers.trusted, rows))[:, None]
    member = (stratum == np.unique(stratum)[:, None]).astype(np.float64)
    side = expected[:, None].astype(np.float64)

    lead = (yes - no).sum(axis=1)[:, None] + 10 * known + rng.uniform(-0.5, 0.5, (rows, CHAINS))
    positive, kept = (lead > 0).astype(np.float64), []
    for _ in range(BURN_IN + KEPT):
        flipped = np.array([by_yes @ (1 - positive), by_no @ positive])
        false_yes, false_no = _rates(flipped, np.array([by_no @ (1 - positive), by_yes @ positive]), rng)
        wrong = member @ (positive != (side > 0))
        error = rng.beta(ERROR_PRIOR[0] + wrong, ERROR_PRIOR[1] + member.sum(axis=1)[:, None] - wrong)
        log_odds = -side * (member.T @ logit(np.clip(error, 1e-9, 1 - 1e-9)))
        log_odds += yes @ np.log((1 - false_no) / false_yes) + no @ np.log(false_no / (1 - false_yes))
        positive = np.where(known != 0, known > 0, rng.random(log_odds.shape) < expit(log_odds)) * 1.0
        kept.append(np.where(positive.T, 1, -1).astype(np.int8))
    return np.vstack(kept[BURN_IN:])


def _counts(answers: Answers, which: NDArray[np.bool_], rows: int, people: int) -> csr_array:
    places = answers.row[which], answers.annotator[which]
    return csr_array((np.ones(len(places[0])), places), shape=(rows, people))


def _rates(wrong: Floats, right: Floats, rng: np.random.Generator) -> Floats:
    """Shape (classes, people, chains), like the counts.

    A person's rate leans on the team's, and the team's rate for a class on that for both. Without that, and
    its bound of 1/2, the flips on a common class could pass for a rare class that is mostly missed.
    """
    team_wrong, team_right = wrong.sum(axis=1, keepdims=True), right.sum(axis=1, keepdims=True)
    usual = (team_wrong.sum(axis=0) + 1) / (team_wrong.sum(axis=0) + team_right.sum(axis=0) + 2)
    a, b = CLASS_WEIGHT * usual + team_wrong, CLASS_WEIGHT * (1 - usual) + team_right
    team = np.clip(betaincinv(a, b, rng.random(a.shape) * betainc(a, b, 0.5)), 1e-6, 0.5)
    own = rng.beta(TEAM_WEIGHT * team + wrong, TEAM_WEIGHT * (1 - team) + right)
    return np.asarray(np.clip(own, 1e-6, 1 - 1e-6))
