"""What people run in place of Halfwise: margin or random sampling around a scikit-learn classifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from halfwise.core.arrays import Floats, Labels

Scorer = Callable[[Floats], Floats]


def _logistic(x: Floats, y: Labels, **options: Any) -> Scorer:
    fitted = LogisticRegression(**options).fit(x, y)
    return lambda rows: rows @ fitted.coef_[0] + fitted.intercept_[0]


def _svm(x: Floats, y: Labels) -> Scorer:
    gamma = 1 / (x.shape[1] * x.var())  # scikit-learn's default
    fitted = SVC(gamma=gamma).fit(x, y)
    support = fitted.support_vectors_

    def scores(rows: Floats) -> Floats:
        """`decision_function` as one matrix product, which is many times quicker."""
        exponent = rows @ (2 * gamma * support.T)
        exponent -= gamma * np.einsum("ij,ij->i", rows, rows)[:, None]
        exponent -= gamma * np.einsum("ij,ij->i", support, support)
        return np.asarray(np.exp(exponent, out=exponent) @ fitted.dual_coef_[0] + fitted.intercept_[0])

    return scores


@dataclass(frozen=True)
class Peer:
    fit: Callable[[Floats, Labels], Scorer]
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
        order = rng.permutation(len(x))
        asked: list[int] = []
        scorer = None
        for checkpoint in checkpoints:
            while len(asked) < min(checkpoint, len(x)):
                if self.by_margin and len(asked) >= warm_up and len(set(answers[asked])) == 2:
                    margins = np.abs((scorer or self._fitted(x[asked], answers[asked]))(x))
                    margins[asked] = np.inf
                    asked.append(int(np.argmin(margins)))
                else:
                    asked.append(int(order[len(asked)]))
                scorer = None
            scorer = self._fitted(x[asked], answers[asked])
            yield scorer

    def _fitted(self, x: Floats, y: Labels) -> Scorer:
        if len(set(y)) == 1:
            return lambda rows: np.full(
                len(rows), y[0] * np.log(len(y) + 1.0)
            )  # Laplace's rule of succession
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return self.fit(x, y)


PEERS = {
    "random-lr": Peer(_logistic, by_margin=False),
    "margin-lr": Peer(_logistic),
    "margin-lr-0.1": Peer(partial(_logistic, C=0.1)),
    "margin-svm": Peer(_svm, logistic=False),
}
