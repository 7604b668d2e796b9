"""How the classic remedies train a halfspace: to convergence, or as a pair by small steps."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from halfwise.core.arrays import Features, Floats, Labels
from halfwise.core.models.halfspace import Halfspace

# From both models' margins y·f(x) on a batch, shape (2, rows), and the share of the training that is done:
# the rows that each of them learns from.
Choice: TypeAlias = Callable[[Floats, float], NDArray[np.bool_]]

STEPS, BATCH = 1500, 128
RATE = 2.0


def logistic(x: Features, y: Labels, weights: Floats | None = None) -> Halfspace:
    if len(np.unique(y)) < 2:
        return Halfspace(np.zeros(x.shape[1]), float(np.sign(y.sum())))
    fitted = LogisticRegression(max_iter=1000).fit(x, y, weights)
    return Halfspace(fitted.coef_[0].astype(np.float64), float(fitted.intercept_[0]))


def train_pair(x: Features, y: Labels, choose: Choice, seed: int) -> Halfspace:
    """Two logistic models from different starts, by stochastic gradient descent. Gives their mean."""
    rng = np.random.default_rng(seed)
    sample = x[rng.integers(len(x), size=5000)]
    centre, spread = sample.mean(axis=0), max(float(np.sqrt(sample.var(axis=0).sum())), 1e-6)
    pair, mean = rng.normal(size=(2, x.shape[1] + 1)), np.zeros(x.shape[1] + 1)
    for step, rows in enumerate(rng.integers(len(x), size=(STEPS, BATCH))):
        signed = np.column_stack([(x[rows] - centre) / spread, np.ones(BATCH)]) * y[rows, None]
        margins = pair @ signed.T
        pair += RATE / BATCH * (choose(margins, step / STEPS) * expit(-margins)) @ signed
        mean += 0.01 * (pair.mean(axis=0) - mean)
    weights = mean[:-1] / spread
    return Halfspace(weights, float(mean[-1] - weights @ centre))
