"""What people run in place of Halfwise: margin or random sampling around a scikit-learn classifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.special import expit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from halfwise.core.arrays import Floats, Labels
from halfwise.core.models.gaussian_process import Kernel

Scorer = Callable[[NDArray[Any]], Floats]  # quicker on rows in single precision
Trainer = Callable[[Floats, Labels], Scorer]

NARROW = 256  # columns


def _logistic(c: float = 1.0) -> Trainer:
    """`LogisticRegression(C=c)`. Each fit starts from the one before, which finds the same optimum sooner."""
    stock, last = LogisticRegression(C=c, warm_start=True), None

    def train(x: Floats, y: Labels) -> Scorer:
        nonlocal last
        if x.shape[1] > NARROW:
            last = np.r_[stock.fit(x, y).coef_[0], stock.intercept_]
        else:
            last = _newton(x, y, c, np.zeros(x.shape[1] + 1) if last is None else last)
        weights, bias = last[:-1], last[-1]
        return lambda rows: rows @ weights.astype(rows.dtype) + bias

    return train


def _newton(x: Floats, y: Labels, c: float, weights: Floats) -> Floats:
    """Minimises scikit-learn's objective, without the overhead that is most of its time on few columns."""
    signed = np.column_stack([x, np.ones(len(x))]) * y[:, None]
    penalty = np.r_[np.full(x.shape[1], 1 / c), 1e-12]

    def loss(weights: Floats) -> float:
        return float(np.logaddexp(0, -(signed @ weights)).sum() + penalty @ weights**2 / 2)

    while True:
        miss = expit(-(signed @ weights))
        downhill = miss @ signed - penalty * weights
        scaled = signed * np.sqrt(miss * (1 - miss))[:, None]
        step = lapack.dposv(scaled.T @ scaled + np.diag(penalty), downhill)[1]
        if not step @ downhill > 1e-3:
            return np.asarray(weights + step)
        before = loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights = weights + step


def _svm(x: Floats, y: Labels) -> Scorer:
    """The default `SVC()`, with its kernel computed as matrix products, which is many times quicker."""
    gamma = 1 / (x.shape[1] * x.var() or 1)
    rbf = Kernel(0.0, np.zeros(0), 1.0, np.full(x.shape[1], gamma)).closeness
    fitted = SVC(kernel="precomputed").fit(rbf(x, x), y)
    support, weights = x[fitted.support_], fitted.dual_coef_[0].astype(np.float32)
    return lambda rows: rbf(rows, support) @ weights + fitted.intercept_[0]


@dataclass(frozen=True)
class Peer:
    new_trainer: Callable[[], Trainer]
    by_margin: bool = True
    logistic: bool = True  # whether its scores are log odds

    def run(
        self,
        x: Floats,
        answers: Labels,
        checkpoints: Sequence[int],
        rng: np.random.Generator,
        warm_up: int = 0,
    ) -> Iterator[Scorer]:
        """Label rows of `x` one by one, and yield the classifier at each checkpoint.

        `x` holds standardised numbers and one-hot categories. Queries are random for the first `warm_up`
        labels, and until both classes have been seen. A checkpoint past the pool's end gets the last
        classifier.
        """
        order, train, single = rng.permutation(len(x)), self.new_trainer(), x.astype(np.float32)
        asked: list[int] = []
        scorer = None
        for checkpoint in checkpoints:
            while len(asked) < min(checkpoint, len(x)):
                if self.by_margin and len(asked) >= warm_up and len(np.unique(answers[asked])) == 2:
                    margins = np.abs((scorer or _fitted(train, x[asked], answers[asked]))(single))
                    margins[asked] = np.inf
                    asked.append(int(np.argmin(margins)))
                else:
                    asked.append(int(order[len(asked)]))
                scorer = None
            scorer = _fitted(train, x[asked], answers[asked])
            yield scorer


def _fitted(train: Trainer, x: Floats, y: Labels) -> Scorer:
    if len(np.unique(y)) == 1:  # Laplace's rule of succession
        return lambda rows: np.full(len(rows), y[0] * np.log(len(y) + 1.0))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return train(x, y)


PEERS = {
    "random-lr": Peer(_logistic, by_margin=False),
    "margin-lr": Peer(_logistic),
    "margin-lr-0.1": Peer(partial(_logistic, c=0.1)),
    "margin-svm": Peer(lambda: _svm, logistic=False),
}
