"""Fits the sites, the noise and the prior to a set of votes, by expectation propagation."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from halfwise.core.arrays import Floats, State
from halfwise.core.learners.adaptive import noise
from halfwise.core.learners.adaptive.kernels import LEAST_PRECISION, LEAST_SLACK, Pair, sweep
from halfwise.core.learners.adaptive.prior import Prior
from halfwise.core.learners.adaptive.solvers import Solver, solver_for
from halfwise.core.learners.adaptive.votes import Tally
from halfwise.core.models.gaussian_process import Kernel, Posterior

# In which rounds the prior is reshaped too. Without an earlier fit it takes more of them.
ROUNDS = (False, True, False)
FIRST_ROUNDS = (False, False, *[True] * 8, False, False)
STEP = 0.7
RATES = 24
USUAL_CLOSENESS = 0.2  # the RBF between two items drawn at random


@dataclass(frozen=True, eq=False)
class Fit:
    """What a refit finds. The posterior follows from it by one solve."""

    count: int  # of the votes that it saw
    emphasis: Floats  # the prior's shape
    kernel: Kernel
    softness: float
    slack: Pair
    flips: Floats  # (annotators + 1, 2), the last for a newcomer
    precision: Floats  # of each item's site
    shift: Floats

    @classmethod
    def without_votes(cls, prior: Prior) -> Self:
        emphasis, flips = prior.neutral(), np.full((1, 2), noise.USUAL_FLIPS)
        kernel = prior.kernel(emphasis)
        return cls(
            0,
            emphasis,
            kernel,
            prior.softness[0],
            (LEAST_SLACK, LEAST_SLACK),
            flips,
            np.zeros(0),
            np.zeros(0),
        )

    def state(self) -> State:
        return {name: np.asarray(value) for name, value in vars(self).items() if name != "kernel"}

    @classmethod
    def from_state(cls, state: State, prior: Prior) -> Self:
        parts: dict[str, Any] = {name: part if part.ndim else part.item() for name, part in state.items()}
        parts["slack"] = tuple(state["slack"].tolist())
        return cls(kernel=prior.kernel(state["emphasis"]), **parts)


def refit(earlier: Fit, tally: Tally, rows: Floats, prior: Prior, chosen: int) -> tuple[Fit, Solver]:
    """`earlier` saw the first of the tally's votes, and `rows` are the tally's items, expanded."""
    seen = tally.place < earlier.count
    old_items, old_names = np.unique(tally.item[seen]), np.unique(tally.annotator[seen])
    precision, shift = np.full(len(rows), LEAST_PRECISION), np.zeros(len(rows))
    precision[old_items], shift[old_items] = earlier.precision, earlier.shift
    flips = np.tile(earlier.flips[-1], (len(tally.names) + 1, 1))
    flips[old_names] = earlier.flips[:-1]
    emphasis, kernel, softness = earlier.emphasis, earlier.kernel, earlier.softness

    grid = noise.rate_grid(RATES, team=len(tally.names) > 1)
    solver = solver_for(kernel, rows)
    for done, reshape in enumerate(ROUNDS if earlier.count else FIRST_ROUNDS):
        solution = solver.solve(precision, shift)
        mean, variance = solution.cavity_mean, solution.cavity_variance
        settled = done > (0 if earlier.count else 1)
        if settled:
            offsets, log_prior = _offsets(solution.posterior)
            log_odds = noise.leave_one_out(mean + offsets, variance + solver.unexplained + softness**2)
            flips = noise.rate_beliefs(tally, log_odds, flips, grid, log_prior) @ grid.flips
            if noise.upside_down(tally, flips):
                flips[:-1], mean, shift = 1 - flips[:-1, ::-1], -mean, -shift
        evidence, slack = tally.weigh(flips)[1], noise.slack_for(tally, flips)
        if settled:
            cavities = mean, variance + solver.unexplained
            softness = noise.next_softness(softness, prior.softness, cavities, evidence, slack)
        blur = softness**2 + solver.unexplained
        sweep(mean, variance, blur, evidence, slack, precision, shift, STEP if done else 1.0)
        if reshape and len(emphasis):
            emphasis = prior.learn(emphasis, solution.posterior, solver.closeness, chosen)
            kernel = prior.kernel(emphasis)
            solver = solver_for(kernel, rows)
    return Fit(len(tally.item), emphasis, kernel, softness, slack, flips, precision, shift), solver


def _offsets(posterior: Posterior) -> tuple[Floats | float, Floats | float]:
    """A column of shifts of the boundary, and their log prior. One through the origin cannot shift."""
    variance = posterior.kernel.constant + USUAL_CLOSENESS * posterior.kernel.smooth  # of the mean score
    if not variance:
        return 0.0, 0.0
    return noise.OFFSETS[:, None], noise.offsets_prior(variance * posterior.weights.sum(), variance)
