"""Second opinions on each labelled item, from trees that never saw it. They err where a kernel does not."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)

from halfwise.core.arrays import Features, Floats, Indices
from halfwise.core.fitting.judging import Scorer, blend, held_out
from halfwise.core.fitting.labels import Report

TREES, FOLDS = 150, 8
MOST_ROWS, MOST_FEATURES = 8000, 40  # that one tree learns from, and that one split tries
MOST_CELLS = 20_000_000  # that boosting learns from


def with_trees(x: Features, predicted: Floats, evidence: Floats, seed: int, report: Report) -> Floats:
    """Better log odds than `predicted`, and like those without each item's own `evidence`."""
    said = np.tanh(evidence / 2)
    report(0, "Judging the labels")
    extra = _out_of_bag(ExtraTreesRegressor, x, said, leaf=4, share=0.7, seed=seed)
    report(0.3, "Judging the labels")
    judges = [predicted, extra, _boosted(x, said, seed)]
    report(0.6, "Judging the labels")
    # The last forest learns from the labels as the others have corrected them.
    believed = 2 * expit(blend(judges, [1, 1, 1], evidence) + evidence) - 1
    judges.append(_out_of_bag(RandomForestRegressor, x, believed, leaf=2, share=0.33, seed=seed))
    return blend(judges, [1, 1, 1, 3], evidence)


def _out_of_bag(kind: Any, x: Features, targets: Floats, *, leaf: int, share: float, seed: int) -> Floats:
    forest = kind(
        TREES,
        min_samples_leaf=leaf,
        max_features=_tried(x, share),
        bootstrap=True,
        max_samples=min(len(x), MOST_ROWS),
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
