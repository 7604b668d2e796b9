"""Turns the list of votes into a belief, along a route that depends on their number alone.

There is a refit from scratch at each *milestone*, and after the last imported vote. The votes since are taken
in by blocks of a fixed size. So any list of votes needs just one refit, however it arrived.
"""

from concurrent.futures import Executor, Future

import numpy as np

from halfwise.core.arrays import State, nest, unnest
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.items import Items, PoolItems
from halfwise.core.learners.adaptive.refit import Fit, refit
from halfwise.core.learners.adaptive.relevance import Relevance
from halfwise.core.learners.adaptive.votes import Tally, Vote
from halfwise.core.models.gaussian_process import Kernel

GROWTH = 0.125
LEAST_STEP = 4
BLOCK = 16
QUICK_REFIT = 200_000  # votes × (votes + features) up to which a refit takes some tens of milliseconds
MOST_BEHIND = 0.5  # the share by which the votes may outgrow the fit that `ask` uses


def last_milestone(count: int) -> int:
    milestone = 0
    while (following := milestone + max(LEAST_STEP, int(GROWTH * milestone))) <= count:
        milestone = following
    return milestone


class History:
    def __init__(self, items: Items, features: str, background: Executor | None) -> None:
        self.votes: list[Vote] = []
        self._items, self._features, self._background = items, features, background
        self._imported = 0  # the number of votes up to the last imported one
        self._whole_blocks = self._latest = Belief.without_votes(Fit.without_votes(self._prior()[0]))
        self._running: tuple[int, Future[Belief]] | None = None
        self._restored: tuple[int, Fit] | None = None

    def add(self, vote: Vote) -> None:
        self.votes.append(vote)
        if vote.imported:
            self._imported = len(self.votes)

    def recent(self) -> Belief:
        """A belief that lacks less than a block of the votes.

        It may rest on an older fit while a refit runs.
        """
        self._refit(wait=False)
        return self._take_whole_blocks()

    def current(self) -> Belief:
        self._refit(wait=True)
        belief = self._take_whole_blocks()
        if (self._latest.fitted, self._latest.count) != (belief.fitted, len(self.votes)):
            self._latest = self._after_block(belief)
        return self._latest

    def _take_whole_blocks(self) -> Belief:
        while self._whole_blocks.count + BLOCK <= len(self.votes):
            self._whole_blocks = self._after_block(self._whole_blocks)
        return self._whole_blocks

    def _after_block(self, belief: Belief) -> Belief:
        votes = self.votes[belief.count : belief.count + BLOCK]
        keys = list(dict.fromkeys(vote.key for vote in votes))
        return belief.after(votes, keys, self._items.rows(keys)) if votes else belief

    def _refit(self, *, wait: bool) -> None:
        due = max(last_milestone(len(self.votes)), self._imported)
        if self._restored:
            (count, fit), self._restored = self._restored, None
            if count == due or (not wait and self._can_go_on(count, due)):
                self._whole_blocks = self._fitted(self.votes[:count], fit)
        if self._running:
            count, future = self._running
            if not future.done() and not wait and self._can_go_on(self._whole_blocks.fitted, due):
                return
            self._running = None
            if not future.cancel() and (future.done() or count == due):
                self._whole_blocks = future.result()
        if self._whole_blocks.fitted == due:
            return
        if self._background and not wait and self._can_go_on(self._whole_blocks.fitted, due):
            self._running = due, self._background.submit(self._fitted, self.votes[:due])
        else:
            self._whole_blocks = self._fitted(self.votes[:due])

    def _can_go_on(self, fitted: int, due: int) -> bool:
        """Whether the refit that is due is slow, and an older fit will do meanwhile."""
        slow = due * (due + len(self._latest.fit.kernel.variances)) > QUICK_REFIT
        return bool(self._background) and slow and len(self.votes) <= (1 + MOST_BEHIND) * fitted

    def _fitted(self, votes: list[Vote], fit: Fit | None = None) -> Belief:
        tally = Tally.of(votes)
        rows = self._items.rows(tally.keys)
        return Belief.of(fit or refit(tally, rows, *self._prior()), tally, rows)

    def _prior(self) -> tuple[Kernel, Relevance | None]:
        if isinstance(self._items, PoolItems):
            relevance = Relevance(self._items.expansion, self._features)
            return relevance.kernel(), relevance
        # A stream's halfspace goes through the origin, and no direction is special.
        return Kernel(0.0, np.ones(len(self._items.expansion.scale)), 0.0, np.zeros(0)), None

    def state(self) -> State:
        """The latest fit that is at hand, to spare whoever restores it a refit."""
        fitted, fit = self._restored or (self._whole_blocks.fitted, self._whole_blocks.fit)
        return {"fitted": np.array(fitted), **nest("fit", fit.state())}

    def restore(self, state: State) -> None:
        """Call it after adding the votes again."""
        fitted = int(state["fitted"])
        self._restored = (fitted, Fit.from_state(unnest("fit", state))) if fitted else None
