"""Second opinions on each labelled item, from trees that never saw it. They err where a kernel does not."""

from typing import Any

import numpy as np
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)

from halfwise.core.arrays import Features, Floats, Indices
from halfwise.core.fitting.judging import Scorer, blend, held_out
from halfwise.core.fitting.labels import Report

TREES = 100  # of a forest that judge each item: those that did not draw it
FOLDS = 8
MOST_ROWS, MOST_FEATURES = 8000, 40  # that one tree learns from, and that one split tries
MOST_CELLS = 20_000_000  # that boosting learns from


def with_trees(x: Features, models: list[Floats], evidence: Floats, seed: int, report: Report) -> Floats:
    """Better log odds than those of the `models`, and like those without each item's own `evidence`."""
    said = np.tanh(evidence / 2)
    report(0, "Judging the labels")
    judges = [*models, _out_of_bag(ExtraTreesRegressor, x, said, leaf=4, share=0.7, seed=seed)]
    report(0.3, "Judging the labels")
    judges.append(_boosted(x, said, seed))
    report(0.6, "Judging the labels")
    # The last forest learns from the labels as the others have corrected them.
    shares = [1.0] * len(judges)
    believed = np.tanh((blend(judges, shares, evidence) + evidence) / 2)
    last = _out_of_bag(RandomForestRegressor, x, believed, leaf=2, share=0.33, seed=seed)
    return blend([*judges, np.arctanh(0.95 * last)], [*shares, 3], evidence)


def _out_of_bag(kind: Any, x: Features, targets: Floats, *, leaf: int, share: float, seed: int) -> Floats:
    drawn = min(len(x), MOST_ROWS)
    forest = kind(
        int(TREES * np.exp(drawn / len(x))),
        min_samples_leaf=leaf,
        max_features=_tried(x, share),
        bootstrap=True,
        max_samples=drawn,
        oob_score=True,
        random_state=seed,
    )
    return np.asarray(forest.fit(x, targets).oob_prediction_)


def _boosted(x: Features, targets: Floats, seed: int) -> Floats:
    """Small trees on few rows. On many, large ones, for as long as they help."""
    rng, many = np.random.default_rng(seed), len(x) > MOST_ROWS
    if many:
        trees = HistGradientBoostingRegressor(max_iter=300, min_samples_leaf=50, early_stopping=True)
    else:
        trees = GradientBoostingRegressor(
            n_estimators=60,
            learning_rate=0.08,
            min_samples_leaf=10,
            subsample=0.6,
            max_features=_tried(x, 0.5),
        )

    def train(rows: Indices) -> Scorer:
        rows = rng.permutation(rows)[: MOST_CELLS // x.shape[1]]
        trees.set_params(random_state=seed).fit(x[rows], targets[rows])
        return lambda others: trees.predict(x[others])

    return held_out(train, np.arange(len(x)), FOLDS // 2 if many else FOLDS, seed)


def _tried(x: Features, share: float) -> int:
    return int(np.clip(share * x.shape[1], 1, MOST_FEATURES))
