"""What the votes say about the annotators and the labelled items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from threading import Condition
from typing import NamedTuple

import numpy as np
from cachetools import cached
from scipy.special import expit

from halfwise.core.arrays import Floats, Indices
from halfwise.core.estimate import Estimate
from halfwise.core.learners.adaptive import noise
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.items import Items
from halfwise.core.learners.adaptive.votes import Tally, Vote
from halfwise.core.models.gaussian_process import CHUNK

RATES = 96
ROUNDS = 4
COVERAGE = 0.95


@dataclass(frozen=True, slots=True)
class Annotator:
    name: str
    labels: int
    on_negatives: Estimate  # the chance of calling a negative item positive
    on_positives: Estimate
    error_rate: Estimate  # on the mix of classes that this annotator was given


@dataclass(frozen=True, eq=False)
class Opinions:
    items: Indices  # the labelled items, rising; on a stream, the number of each point's first answer
    positive: Floats  # the chance that each is truly positive, given everything
    predicted: Floats  # the same without the item's own votes
    wrong: Floats  # for each answer in the order told, the chance that it is wrong


class _Judgement(NamedTuple):
    tally: Tally
    log_odds: Floats  # of each item, without its own votes
    positive: Floats
    flips: Floats  # the pairs of rates that are considered
    rates: Floats  # each annotator's chance of each pair


def _judge(belief: Belief, votes: Sequence[Vote], items: Items) -> _Judgement:
    tally = Tally.of(votes)
    chunks = (tally.keys[at : at + CHUNK] for at in range(0, len(tally.keys), CHUNK))
    mean, variance, blur = np.hstack([belief.marginals(items.rows(keys)) for keys in chunks])
    precision, shift, _ = belief.sites_of(tally.keys)
    rest = np.maximum(1 - precision * variance, 1e-9)
    log_odds = noise.leave_one_out((mean - shift * variance) / rest, variance / rest + blur)
    grid = noise.rate_grid(RATES, team=len(tally.names) > 1)
    flips = np.array([belief.flips_of(name) for name in tally.names])
    for _ in range(ROUNDS):
        rates = noise.rate_beliefs(tally, log_odds, flips, grid)
        flips = rates @ grid.flips
    return _Judgement(tally, log_odds, expit(log_odds + tally.weigh(flips)[1]), grid.flips, rates)


class Hindsight:
    """Every vote, judged against the other votes and a model that leaves its item out.

    It is quick to make, and does its work on first use. Later votes leave it alone, and threads may share it.
    """

    def __init__(self, belief: Belief, votes: Sequence[Vote], items: Items) -> None:
        self._judged = cached({}, condition=Condition())(partial(_judge, belief, list(votes), items))

    def opinions(self) -> Opinions:
        tally, log_odds, positive, _, _ = self._judged()
        wrong = np.empty(len(tally.item))
        wrong[tally.place] = np.abs(tally.yes - positive[tally.item])
        first_answers = tally.place[np.unique(tally.item, return_index=True)[1]]
        items = first_answers if isinstance(tally.keys[0], bytes) else np.array(tally.keys)
        return Opinions(items, positive, expit(log_odds), wrong)

    def annotators(self) -> list[Annotator]:
        tally, _, positive, flips, chances = self._judged()
        labels = np.bincount(tally.annotator)
        shares = np.bincount(tally.annotator, positive[tally.item]) / labels
        only_trusted = np.bincount(tally.annotator, tally.trusted) == labels
        found = []
        for number, name in enumerate(tally.names):
            rates = [
                Estimate(0.0, 0.0, 0.0) if only_trusted[number] else _estimate(flips @ mix, chances[number])
                for mix in ((1, 0), (0, 1), (1 - shares[number], shares[number]))
            ]
            found.append(Annotator(name, int(labels[number]), *rates))
        return found


def _estimate(values: Floats, chances: Floats) -> Estimate:
    likely = chances > 1e-7
    tails = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2
    low, high = np.quantile(values[likely], tails, weights=chances[likely], method="inverted_cdf")
    value = float(values @ chances)
    half_cell = np.pi / 2 / RATES * np.sqrt(value * (1 - value))
    return Estimate(
        value, float(max(min(low, value) - half_cell, 0)), float(min(max(high, value) + half_cell, 1))
    )
