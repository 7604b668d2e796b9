"""From sites to the posterior: exactly while they are few, and on a bounded basis after that."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from halfwise.core.arrays import Features, Floats
from halfwise.core.models.gaussian_process import Kernel, Posterior

EXACT = 640  # the most rows that are solved exactly
BASIS = 400
JITTER = 1e-4  # covers the RBF's rounding
_PART = 1024  # rows that are worked on at once


@dataclass(frozen=True, eq=False)
class Solution:
    posterior: Posterior
    cavity_mean: Floats
    cavity_variance: Floats


class Solver(Protocol):
    @property
    def unexplained(self) -> Floats:
        """The prior variance of each row's score that the basis cannot express. It counts as blur."""

    @property
    def projector(self) -> Floats | None:
        """The inverse of the basis's prior covariance, if the basis is bounded."""

    @property
    def closeness(self) -> Features | None:
        """The kernel's RBF among the basis, if it has one."""

    def solve(self, precision: Floats, shift: Floats) -> Solution: ...


class Exact:
    """Every labelled row is in the basis."""

    projector = None

    def __init__(self, kernel: Kernel, rows: Floats) -> None:
        self._kernel, self._rows = kernel, rows
        self._prior, self.closeness = kernel.among(rows)
        self.unexplained = np.zeros(len(rows))

    def solve(self, precision: Floats, shift: Floats) -> Solution:
        noisy = self._prior.copy()
        noisy.flat[:: len(noisy) + 1] += 1 / precision
        shrinkage = _inverse(noisy)
        targets = shift / precision
        weights, diagonal = shrinkage @ targets, shrinkage.diagonal()
        posterior = Posterior(self._kernel, self._rows, weights, shrinkage)
        return Solution(
            posterior, targets - weights / diagonal, np.maximum(1 / diagonal - 1 / precision, 1e-12)
        )


class Bounded:
    """Scores are projected onto a basis, so the cost is linear in the number of rows.

    SciPy's triangular products would be quicker, but they hold the GIL, and a refit must not slow the server.
    """

    def __init__(self, kernel: Kernel, rows: Floats, basis: Floats) -> None:
        self._kernel, self._basis = kernel, basis
        prior, self.closeness = kernel.among(basis)
        prior.flat[:: len(prior) + 1] += JITTER * kernel.smooth + 1e-9 * prior.diagonal()
        self._whitener = _inverse_root(prior)
        self.projector: Floats = self._whitener.T @ self._whitener
        self._features = np.empty((len(rows), len(basis)))
        self._parts = [slice(start, start + _PART) for start in range(0, len(rows), _PART)]
        for part in self._parts:
            self._features[part] = kernel(rows[part], basis) @ self._whitener.T
        self.unexplained = np.maximum(kernel.diagonal(rows) - _squared_norms(self._features), 0)

    def solve(self, precision: Floats, shift: Floats) -> Solution:
        system = np.eye(len(self._basis))
        for part in self._parts:
            weighted = self._features[part] * np.sqrt(precision[part])[:, None]
            system += weighted.T @ weighted
        root = _inverse_root(system)
        centre = root @ (shift @ self._features) @ root
        variance = np.concatenate([_squared_norms(self._features[part] @ root.T) for part in self._parts])
        rest = np.maximum(1 - precision * variance, 1e-9)
        left = root @ self._whitener
        posterior = Posterior(
            self._kernel, self._basis, centre @ self._whitener, self.projector - left.T @ left
        )
        return Solution(posterior, (self._features @ centre - shift * variance) / rest, variance / rest)


def _choose_basis(kernel: Kernel, rows: Floats) -> Floats | None:
    """None while the exact solver is the cheaper one."""
    width = rows.shape[1]
    if not kernel.smooth:
        return None if len(rows) <= width else np.eye(width + bool(kernel.constant), width)
    if len(rows) <= EXACT:
        return None
    some = rows[np.random.default_rng(0).permutation(len(rows))[: 2 * BASIS]]
    _, pivots, rank, _ = lapack.dpstrf(kernel.among(some)[0], tol=JITTER * kernel.smooth)
    return np.asarray(some[pivots[: min(rank, BASIS)] - 1])


def solver_for(kernel: Kernel, rows: Floats) -> Solver:
    basis = _choose_basis(kernel, rows)
    return Exact(kernel, rows) if basis is None else Bounded(kernel, rows, basis)


def _inverse_root(matrix: Floats) -> Floats:
    """The lower triangular R with RᵀR = matrix⁻¹. The matrix is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("A covariance is not positive definite.")
    return np.asarray(lapack.dtrtri(factor, lower=1, overwrite_c=1)[0])


def _inverse(matrix: Floats) -> Floats:
    root = _inverse_root(matrix)
    return root.T @ root


def _squared_norms(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
