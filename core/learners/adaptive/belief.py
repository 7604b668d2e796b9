"""What the learner believes after some votes: a refit, and the votes since taken in one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from halfwise.core.arrays import Floats
from halfwise.core.learners.adaptive.kernels import Joint, observe
from halfwise.core.learners.adaptive.refit import Fit
from halfwise.core.learners.adaptive.solvers import Solver, solver_for
from halfwise.core.learners.adaptive.votes import Key, Tally, Vote, evidence_of
from halfwise.core.models.gaussian_process import Posterior

NO_SITE = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Belief:
    fit: Fit
    count: int  # of the votes that it has seen
    posterior: Posterior
    projector: Floats | None  # as in `Solver`
    sites: dict[Key, tuple[float, float, float]]  # precision, shift and evidence
    annotators: dict[str, int]  # their rows in `fit.flips`

    @classmethod
    def without_votes(cls, fit: Fit) -> Self:
        nothing = np.zeros((0, len(fit.kernel.variances)))
        return cls(fit, 0, Posterior(fit.kernel, nothing, np.zeros(0), np.zeros((0, 0))), None, {}, {})

    @classmethod
    def of(cls, fit: Fit, tally: Tally, rows: Floats, solver: Solver | None) -> Self:
        solver = solver or solver_for(fit.kernel, rows)
        posterior = solver.solve(fit.precision, fit.shift).posterior
        sites = zip(
            fit.precision.tolist(), fit.shift.tolist(), tally.weigh(fit.flips)[1].tolist(), strict=True
        )
        annotators = {name: number for number, name in enumerate(tally.names)}
        return cls(
            fit,
            fit.count,
            posterior,
            solver.projector,
            dict(zip(tally.keys, sites, strict=True)),
            annotators,
        )

    def flips_of(self, annotator: str) -> tuple[float, float]:
        on_negatives, on_positives = self.fit.flips[self.annotators.get(annotator, -1)].tolist()
        return on_negatives, on_positives

    def to_basis(self, rows: Floats) -> Floats:
        return self.fit.kernel(rows, self.posterior.basis)

    def joint(self, keys: Sequence[Key], rows: Floats, k: Floats) -> Joint:
        """`k` is what `to_basis` gives for the rows. It is slow on a wide pool, so callers keep it."""
        kernel = self.fit.kernel
        blur = np.full(len(rows), self.fit.softness**2)
        if self.projector is None:
            prior = kernel.among(rows)[0]
        else:
            prior = k @ self.projector @ k.T
            blur += np.maximum(kernel.diagonal(rows) - prior.diagonal(), 0)
        prior -= k @ self.posterior.shrinkage @ k.T
        return Joint(k @ self.posterior.weights, prior, blur, *self.sites_of(keys))

    def extended(self, joint: Joint, keys: Sequence[Key], rows: Floats, k: Floats) -> Joint:
        """A joint about the first of these items, which has heard votes since, with the others added."""
        kernel, size = self.fit.kernel, len(joint.mean)
        new = self.joint(keys[size:], rows[size:], k[size:])
        if self.projector is None:
            before = kernel(rows[size:], rows[:size]) - k[size:] @ self.posterior.shrinkage @ k[:size].T
        else:
            before = (k[size:] @ self.projector - k[size:] @ self.posterior.shrinkage) @ k[:size].T
        precision, shift, _ = self.sites_of(keys[:size])
        pulled = before * (joint.precision - precision)
        across = before - pulled @ joint.covariance
        return Joint(
            np.r_[joint.mean, new.mean + before @ (joint.shift - shift) - pulled @ joint.mean],
            np.block([[joint.covariance, across.T], [across, new.covariance - pulled @ across.T]]),
            *map(np.concatenate, zip(joint[2:], new[2:], strict=True)),
        )

    def marginals(self, rows: Floats) -> Floats:
        """Shape (3, rows): the mean, variance and blur that `joint` would give."""
        k = self.to_basis(rows)
        whole = self.fit.kernel.diagonal(rows)
        prior = whole if self.projector is None else np.einsum("ij,ij->i", k @ self.projector, k)
        variance = np.maximum(prior - np.einsum("ij,ij->i", k @ self.posterior.shrinkage, k), 1e-14)
        return np.array(
            [k @ self.posterior.weights, variance, self.fit.softness**2 + np.maximum(whole - prior, 0)]
        )

    def sites_of(self, keys: Sequence[Key]) -> Floats:
        """Shape (3, items): precision, shift and evidence."""
        return np.array([self.sites.get(key, NO_SITE) for key in keys]).reshape(-1, 3).T.copy()

    def observe(self, joint: Joint, places: dict[Key, int], votes: Sequence[Vote]) -> None:
        """Update a joint belief, in which `places` says where each item is."""
        if votes:
            keys, names, yes, trusted, _ = zip(*votes, strict=True)
            evidence = evidence_of(np.array([*map(self.flips_of, names)]), np.array(yes), np.array(trusted))
            observe(joint, np.array([places[key] for key in keys]), evidence, self.fit.slack)

    def after(self, votes: Sequence[Vote], keys: Sequence[Key], rows: Floats) -> Self:
        """The belief after a few more votes on these distinct items."""
        k = self.to_basis(rows)
        before = self.joint(keys, rows, k)
        joint = Joint(*(part.copy() for part in before))
        self.observe(joint, {key: place for place, key in enumerate(keys)}, votes)

        # The changes of the sites act on the whole posterior as one update of low rank.
        gained = joint.precision - before.precision
        system = np.eye(len(keys)) + gained[:, None] * before.covariance
        pull = joint.shift - before.shift - gained * before.mean
        solved = np.linalg.solve(system, np.column_stack([pull, np.diag(gained)]))
        basis, weights, shrinkage = self.posterior.basis, self.posterior.weights, self.posterior.shrinkage
        if self.projector is None:
            along = np.vstack([-shrinkage @ k.T, np.eye(len(keys))])
            basis = np.vstack([basis, rows])
        else:
            along = self.projector @ k.T - shrinkage @ k.T
        new_weights, new_shrinkage = along @ solved[:, 0], along @ solved[:, 1:] @ along.T
        new_weights[: len(weights)] += weights
        new_shrinkage[: len(weights), : len(weights)] += shrinkage
        sites = zip(joint.precision.tolist(), joint.shift.tolist(), joint.evidence.tolist(), strict=True)
        return replace(
            self,
            count=self.count + len(votes),
            posterior=Posterior(self.fit.kernel, basis, new_weights, new_shrinkage),
            sites=self.sites | dict(zip(keys, sites, strict=True)),
        )
