"""Fits everything to a set of votes from scratch, by expectation propagation.

The votes' order plays no part.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from halfwise.core.arrays import Floats, State, nest, unnest
from halfwise.core.learners.adaptive import noise
from halfwise.core.learners.adaptive.kernels import sweep
from halfwise.core.learners.adaptive.relevance import Relevance
from halfwise.core.learners.adaptive.solvers import choose_basis, solver_for
from halfwise.core.learners.adaptive.votes import Tally
from halfwise.core.models.gaussian_process import Kernel

ROUNDS = 12
STEP = 0.7
RATES = 24


@dataclass(frozen=True, eq=False)
class Fit:
    """What a refit finds. The posterior follows from it by one solve."""

    kernel: Kernel
    softness: float
    slack: float
    flips: Floats  # (annotators + 1, 2), the last for a newcomer
    precision: Floats  # of each item's site
    shift: Floats

    @classmethod
    def without_votes(cls, kernel: Kernel) -> Self:
        flips = np.full((1, 2), noise.USUAL_FLIPS)
        return cls(kernel, noise.USUAL_SOFTNESS, 0.0, flips, np.zeros(0), np.zeros(0))

    def state(self) -> State:
        plain = {name: np.asarray(value) for name, value in vars(self).items() if name != "kernel"}
        return plain | nest("kernel", self.kernel.state())

    @classmethod
    def from_state(cls, state: State) -> Self:
        kernel = Kernel.from_state(unnest("kernel", state))
        softness, slack = float(state["softness"]), float(state["slack"])
        return cls(kernel, softness, slack, state["flips"], state["precision"], state["shift"])


def refit(tally: Tally, rows: Floats, kernel: Kernel, relevance: Relevance | None) -> Fit:
    """`rows` are the tally's items, expanded. Without `relevance` the kernel stays as it is."""
    grid = noise.rate_grid(RATES, team=len(tally.names) > 1)
    flips = np.full((len(tally.names) + 1, 2), noise.USUAL_FLIPS)
    softness = noise.USUAL_SOFTNESS
    basis = choose_basis(kernel, rows)
    solver = solver_for(kernel, rows, basis)
    precision, shift, mean = np.zeros((3, len(rows)))
    variance = kernel.diagonal(rows)
    for done in range(ROUNDS + 1):
        if done:
            solution = solver.solve(precision, shift)
            mean, variance = solution.cavity_mean, solution.cavity_variance
        if done > 1:
            log_odds = noise.leave_one_out(mean, variance + solver.unexplained + softness**2)
            flips = noise.rate_beliefs(tally, log_odds, flips, grid) @ grid.flips
        evidence, slack = tally.weigh(flips)[1], noise.slack_for(tally, flips)
        if done > 1:
            softness = noise.next_softness(softness, mean, variance + solver.unexplained, evidence, slack)
        blur = softness**2 + solver.unexplained
        sweep(mean, variance, blur, evidence, slack, precision, shift, STEP if done else 1.0)
        if relevance and 0 < done < ROUNDS - 2:
            relevance.learn(solution.posterior)
            kernel = relevance.kernel()
            solver = solver_for(kernel, rows, basis)
    return Fit(kernel, softness, slack, flips, precision, shift)
