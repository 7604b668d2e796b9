"""Which rows an audit asks about: a stratified random sample, with more of those that the model doubts."""

from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Floats, Indices, Labels

LEAST_PER_STRATUM = 12  # fewer would hide the spread within it
MOST_PER_CLASS = 4
BLIND_SPOTS = 0.02  # the error that is allowed for where the model is sure
RARE_SHARE = 0.15  # of the sample, for a class that is seldom predicted
FEW_ERRORS = 3.0


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Indices  # in random order, so that any first part is a random sample too
    stratum: Indices  # of each drawn row
    strata: Indices  # how many rows each stratum holds


def draw_sample(predicted: Labels, doubt: Floats, size: int, rng: np.random.Generator) -> Sample:
    """`doubt` guesses each row's chance of being predicted wrongly. A poor guess costs width, and no bias."""
    size = min(size, len(predicted))
    effort = _efforts(predicted, doubt, size)
    strata = [
        part
        for label in (-1, 1)
        for part in _split(np.flatnonzero(predicted == label), doubt, effort, rng)
        if len(part)
    ]
    sizes = np.array([len(part) for part in strata])
    counts = _whole_numbers(np.array([effort[part].sum() for part in strata]), sizes, size)
    rows = np.concatenate(
        [rng.choice(part, n, replace=False) for part, n in zip(strata, counts, strict=True)]
    )
    order = rng.permutation(size)
    return Sample(rows[order], np.repeat(np.arange(len(strata)), counts)[order], sizes)


def _efforts(predicted: Labels, doubt: Floats, size: int) -> Floats:
    """Each row's chance of being drawn: Neyman's allocation, hedged against an overconfident model."""
    # With few errors to find, the width is set by the stratum that is sampled most thinly.
    floor = BLIND_SPOTS + 0.25 / (1 + size * doubt.mean() / FEW_ERRORS) ** 2
    effort: Floats = np.sqrt(doubt * (1 - doubt) + floor)
    for label in (-1, 1):
        rows = predicted == label
        if rows.any() and effort[rows].sum() < RARE_SHARE * effort.sum():
            effort[rows] *= RARE_SHARE / (1 - RARE_SHARE) * effort[~rows].sum() / effort[rows].sum()
    for _ in range(10):  # No row is drawn twice.
        effort = np.minimum(effort * size / effort.sum(), 1)
    return effort


def _split(rows: Indices, doubt: Floats, effort: Floats, rng: np.random.Generator) -> list[Indices]:
    """Bands of doubt that get equal parts of the sample."""
    rows = rows[np.lexsort([rng.random(len(rows)), doubt[rows]])]
    total = effort[rows].sum()
    count = int(np.clip(total // LEAST_PER_STRATUM, 1, MOST_PER_CLASS))
    return np.split(rows, np.searchsorted(effort[rows].cumsum(), total * np.arange(1, count) / count))


def _whole_numbers(wanted: Floats, sizes: Indices, total: int) -> Indices:
    counts = np.clip(wanted.astype(np.int64), 1, sizes)
    while (missing := total - counts.sum()) != 0:
        movable = counts < sizes if missing > 0 else counts > 1
        counts[np.argmax(np.where(movable, np.sign(missing) * (wanted - counts), -np.inf))] += np.sign(
            missing
        )
    return counts
