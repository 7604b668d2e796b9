"""A Gaussian belief about the score: a halfspace in the space of a kernel, with its uncertainty."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from halfwise.core.arrays import Features, Floats, State, nest, unnest
from halfwise.core.features.expansion import Expansion
from halfwise.core.models.halfspace import Halfspace

Rows = TypeVar("Rows", Features, Floats)  # expanded rows; results have the same precision
CHUNK = 2048


@dataclass(frozen=True, eq=False)
class Kernel:
    """The prior covariance of the scores of expanded rows: a constant, a weighted dot product and an RBF."""

    constant: float
    variances: Floats  # of each feature's weight
    smooth: float  # the RBF's variance
    metric: Floats  # weighs the squared distance along each of the leading features

    def __call__(self, a: Rows, b: Rows) -> Rows:
        covariance: Rows = a @ (b * self.variances.astype(a.dtype)).T
        covariance += self._curved(self.closeness(a, b)) if self.smooth else self.constant
        return covariance

    def among(self, rows: Floats) -> tuple[Floats, Features | None]:
        """The rows' covariance, and their `closeness` if there is an RBF."""
        scaled = rows * np.sqrt(self.variances)
        covariance: Floats = scaled @ scaled.T
        closeness = self.closeness(rows, rows) if self.smooth else None
        covariance += self.constant if closeness is None else self._curved(closeness)
        return covariance, closeness

    def _curved(self, closeness: Features) -> Features:
        curved = closeness * np.float32(self.smooth)
        curved += np.float32(self.constant)
        return curved

    def diagonal(self, rows: Rows) -> Rows:
        return np.asarray(rows**2 @ self.variances.astype(rows.dtype) + self.constant + self.smooth)

    def closeness(self, a: Rows, b: Rows) -> Features:
        """The RBF, from 0 to 1. Single precision and one product for the whole exponent make it quick."""
        exponent = self._lifted(a, 0) @ self._lifted(b, 1).T
        np.exp(exponent, out=exponent)
        return exponent

    def _lifted(self, rows: Rows, side: int) -> Features:
        width = len(self.metric)
        lifted = np.empty((len(rows), width + 2), np.float32)
        stretched = np.multiply(rows[:, :width], np.sqrt(2 * self.metric).astype(np.float32), lifted[:, 2:])
        lifted[:, side], lifted[:, 1 - side] = np.einsum("ij,ij->i", stretched, stretched) / -2, 1
        return lifted

    def state(self) -> dict[str, NDArray[Any]]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(float(state["constant"]), state["variances"], float(state["smooth"]), state["metric"])


@dataclass(frozen=True, eq=False)
class Posterior:
    """With k = kernel(row, basis), a score has mean k·weights, and k·shrinkage·k less variance."""

    kernel: Kernel
    basis: Floats
    weights: Floats
    shrinkage: Floats

    @cached_property
    def linear_part(self) -> tuple[Floats, float]:
        slopes = self.kernel.variances * (self.weights @ self.basis)
        return slopes, self.kernel.constant * float(self.weights.sum())

    def mean(self, rows: Rows) -> Rows:
        slopes, bias = self.linear_part
        mean: Rows = rows @ slopes.astype(rows.dtype) + bias
        if self.kernel.smooth:
            closeness = self.kernel.closeness(rows, self.basis.astype(rows.dtype, copy=False))
            mean += closeness @ (self.kernel.smooth * self.weights).astype(rows.dtype)
        return mean

    def moments(self, rows: Rows) -> tuple[Floats, Floats]:
        k = self.kernel(rows, self.basis.astype(rows.dtype, copy=False)).astype(np.float64, copy=False)
        explained = np.einsum("ij,ij->i", k @ self.shrinkage, k)
        return k @ self.weights, np.maximum(self.kernel.diagonal(rows) - explained, 0)


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """The adaptive learner's model.

    An item is positive when its score, blurred by `softness`, is above zero.
    """

    expansion: Expansion
    posterior: Posterior
    softness: float
    kind = "gaussian_process"

    def scores(self, x: Features | Floats) -> Floats:
        return np.concatenate([self.posterior.mean(rows) for rows in self._expanded(x)])

    def moments(self, x: Features | Floats) -> tuple[Floats, Floats]:
        """The posterior mean and standard deviation of each row's score."""
        mean, variance = np.hstack([self.posterior.moments(rows) for rows in self._expanded(x)])
        return mean, np.sqrt(variance)

    def probabilities(self, x: Features | Floats) -> Floats:
        mean, deviation = self.moments(x)
        return ndtr(mean / np.hypot(deviation, self.softness))

    def halfspace(self) -> Halfspace | None:
        if self.posterior.kernel.smooth:
            return None
        slopes, constant = self.posterior.linear_part
        weights, bias = self.expansion.on_rows(slopes)
        return Halfspace(weights, bias + constant)

    def _expanded(self, x: Features | Floats) -> Iterator[Floats]:
        for start in range(0, max(len(x), 1), CHUNK):
            yield self.expansion.apply(x[start : start + CHUNK]).astype(np.float64)

    def state(self) -> State:
        return {
            **nest("expansion", self.expansion.state()),
            **nest("kernel", self.posterior.kernel.state()),
            "basis": self.posterior.basis.astype(np.float32),  # exact, as it came from float32
            "weights": self.posterior.weights,
            "shrinkage": self.posterior.shrinkage[np.tril_indices(len(self.posterior.basis))],
            "softness": np.array(self.softness),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        basis = state["basis"].astype(np.float64)
        shrinkage = np.empty((len(basis), len(basis)))
        lower = np.tril_indices(len(basis))
        shrinkage[lower] = shrinkage.T[lower] = state["shrinkage"]
        posterior = Posterior(Kernel.from_state(unnest("kernel", state)), basis, state["weights"], shrinkage)
        return cls(Expansion.from_state(unnest("expansion", state)), posterior, float(state["softness"]))
