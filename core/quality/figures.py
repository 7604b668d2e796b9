"""Accuracy, precision and recall from a stratified sample, with 95% intervals.

An interval's ends are quantiles of a stratified Bayesian bootstrap. Each end also gets an imagined row that
pulls it outwards, so that a sample with no mistake in it does not prove that there are none. With one stratum
and a whole imagined row, that is Clopper and Pearson's exact interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Floats, Indices, Labels
from halfwise.core.estimate import Estimate

DRAWS = 8000
TAIL = 0.025
IMAGINED_HIT = 0.6  # of a row, for accuracy: labelled rows flatter it, so its upper end needs less
TN, FN, FP, TP = range(4)


@dataclass(frozen=True, slots=True)
class Figures:
    accuracy: Estimate
    precision: Estimate | None  # None if no row of the sample bears on it
    recall: Estimate | None
    positive_share: float


@dataclass(frozen=True, eq=False)
class Drawn:
    """The rows of a sample, and the strata that they stand for. Every stratum has a row."""

    strata: Indices  # how many rows each holds
    stratum: Indices
    predicted: Labels


def estimate(drawn: Drawn, truth: Labels, rng: np.random.Generator) -> Figures:
    """`truth` has shape (rows,), or (draws, rows) if it is uncertain.

    Where it is 0 for unknown, the row counts as wrong at each lower end and as right at each upper end.
    """
    truth = np.atleast_2d(truth)
    weights = drawn.strata / drawn.strata.sum() / np.bincount(drawn.stratum)
    # The pool is itself a sample of the rows to come, so the strata's shares are uncertain too.
    shares = rng.dirichlet(drawn.strata, DRAWS)
    counts = _counts(drawn, truth)
    if truth.all():
        worst = best = _bootstrap(counts, shares, rng)
    else:
        filled = (np.where(truth, truth, side * drawn.predicted) for side in (-1, 1))
        worst, best = (_bootstrap(_counts(drawn, labels), shares, rng) for labels in filled)
    known = counts.mean(axis=0)
    table = drawn.strata / np.maximum(known.sum(axis=1), 1e-9) @ known

    def imagined(*predicted: int) -> Floats:
        """A row's weight, as the errors among such rows would feel it."""
        among = weights[drawn.stratum[np.isin(drawn.predicted, predicted)]]
        return rng.exponential(among @ among / among.sum() if len(among) else weights.max(), DRAWS)

    def figure(hits: Sequence[int], misses: Sequence[int], miss: Floats, hit: Floats) -> Estimate | None:
        if table[[*hits, *misses]].sum() < 1e-9:
            return None
        value = table[hits].sum() / table[[*hits, *misses]].sum()
        low = worst[:, hits].sum(axis=1) / (worst[:, [*hits, *misses]].sum(axis=1) + miss)
        high = 1 - best[:, misses].sum(axis=1) / (best[:, [*hits, *misses]].sum(axis=1) + hit)
        ends = min(np.quantile(low, TAIL), value), max(np.quantile(high, 1 - TAIL), value)
        return Estimate(float(value), *map(float, ends))

    any_row = imagined(1, -1)
    accuracy = figure([TN, TP], [FN, FP], any_row, IMAGINED_HIT * any_row)
    assert accuracy is not None, "no row has an answer"
    return Figures(
        accuracy,
        precision=figure([TP], [FP], imagined(1), imagined(1)),
        recall=figure([TP], [FN], imagined(-1), imagined(1)),
        positive_share=float((table[FN] + table[TP]) / table.sum()),
    )


def _counts(drawn: Drawn, truth: Labels) -> Floats:
    """Shape (draws, strata, 4): a confusion table of each stratum."""
    cells = 4 * drawn.stratum + 2 * (drawn.predicted > 0)
    size = 4 * len(drawn.strata)
    tables = [np.bincount(cells + (labels > 0), labels != 0, size) for labels in truth]
    return np.reshape(tables, (len(truth), -1, 4))


def _bootstrap(counts: Floats, shares: Floats, rng: np.random.Generator) -> Floats:
    """Shape (DRAWS, 4): confusion tables of the population, as shares."""
    masses = rng.gamma(np.resize(counts, (DRAWS, *counts.shape[1:])))
    return np.asarray(np.einsum("ds,dsc->dc", shares / masses.sum(axis=2), masses))
