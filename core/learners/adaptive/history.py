"""Turns the list of votes into a belief, along a route that depends on their number alone.

There is a refit at each *milestone*, which starts from the one before, and a refit from scratch after the
last imported vote. The votes since the latest refit are taken in by blocks.
"""

from concurrent.futures import Executor, Future
from functools import lru_cache
from math import ceil

from halfwise.core.arrays import State
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.items import Items
from halfwise.core.learners.adaptive.refit import Fit, refit
from halfwise.core.learners.adaptive.votes import Tally, Vote

LEAST_STEP = 4
# From so many votes on: the share by which they grow to the next milestone, and the largest block.
STAGES = ((2000, 0.5, 96), (400, 0.25, 64), (0, 0.125, 24))
QUICK_REFIT = 300_000  # votes × (votes + features) up to which a refit takes some tens of milliseconds
MOST_BEHIND = 1.0  # the share by which the votes may outgrow the fit that `ask` uses


def _stage(milestone: int) -> tuple[float, int]:
    return next((growth, block) for start, growth, block in STAGES if milestone >= start)


@lru_cache
def step_after(milestone: int) -> int:
    return max(LEAST_STEP, int(milestone * _stage(milestone)[0]))


def block_after(milestone: int) -> int:
    """A size that cuts the way to the next milestone into even parts."""
    step = step_after(milestone)
    return ceil(step / ceil(step / _stage(milestone)[1]))


class History:
    def __init__(self, items: Items, background: Executor | None) -> None:
        self.votes: list[Vote] = []
        self._items, self._background = items, background
        self.reached = 0  # the votes in the last fit that was made
        self._imported = 0  # the number of votes up to the last imported one
        self._milestone = 0  # the latest that the votes have passed
        self._whole_blocks = self._latest = Belief.without_votes(Fit.without_votes(items.prior))
        self._running: tuple[int, Future[Belief]] | None = None
        self._restored: Fit | None = None

    def add(self, vote: Vote) -> None:
        self.votes.append(vote)
        if vote.imported:
            self._imported = len(self.votes)
        if vote.imported or len(self.votes) == self._milestone + step_after(self._milestone):
            self._milestone = len(self.votes)

    def recent(self) -> Belief:
        """A belief that lacks less than a block of the votes, and may rest on an older fit for a while."""
        self._refit(wait=False)
        return self._take_whole_blocks()

    def refitting(self) -> Future[Belief] | None:
        self._refit(wait=False)
        return self._running[1] if self._running else None

    def current(self) -> Belief:
        self._refit(wait=True)
        belief = self._take_whole_blocks()
        if self._latest.fit is not belief.fit or self._latest.count != len(self.votes):
            self._latest = self._after_block(belief)
        return self._latest

    def _take_whole_blocks(self) -> Belief:
        while self._whole_blocks.count + block_after(self._whole_blocks.fit.count) <= len(self.votes):
            self._whole_blocks = self._after_block(self._whole_blocks)
        return self._whole_blocks

    def _after_block(self, belief: Belief) -> Belief:
        votes = self.votes[belief.count : belief.count + block_after(belief.fit.count)]
        keys = list(dict.fromkeys(vote.key for vote in votes))
        return belief.after(votes, keys, self._items.rows(keys)) if votes else belief

    def _refit(self, *, wait: bool) -> None:
        if self._restored:
            fit, self._restored = self._restored, None
            goes_on = not wait and self._can_go_on(fit)
            self._whole_blocks = self._fitted(fit, fit.count if goes_on else self._milestone, self._imported)
        if self._running:
            count, future = self._running
            if not future.done() and not wait and self._can_go_on(self._whole_blocks.fit):
                return
            self._running = None
            if not future.cancel() and count >= self._imported:
                self._whole_blocks = future.result()
        fit, due = self._whole_blocks.fit, self._milestone
        if fit.count == due:
            return
        if self._background and not wait and self._can_go_on(fit):
            self._running = due, self._background.submit(self._fitted, fit, due, self._imported)
        else:
            self._whole_blocks = self._fitted(fit, due, self._imported)

    def _can_go_on(self, fit: Fit) -> bool:
        """Whether the refit that is due is slow, and this older fit will do meanwhile."""
        slow = self._milestone * (self._milestone + len(fit.kernel.variances)) > QUICK_REFIT
        return bool(self._background) and slow and len(self.votes) <= (1 + MOST_BEHIND) * fit.count

    def _fitted(self, fit: Fit, due: int, imported: int) -> Belief:
        """Go from a fit through every milestone up to the one that is due."""
        while True:
            if fit.count < min(imported, due):
                fit, count = Fit.without_votes(self._items.prior), imported
            else:
                count = min(fit.count + step_after(fit.count), due)
            tally = Tally.of(votes := self.votes[:count])
            rows = self._items.rows(tally.keys)
            solver = None
            if count > fit.count:
                fit, solver = refit(
                    fit, tally, rows, self._items.prior, sum(not vote.imported for vote in votes)
                )
            self.reached = count
            if count == due:
                return Belief.of(fit, tally, rows, solver)

    def state(self) -> State:
        """The latest fit that is at hand, to spare whoever restores it the way there."""
        return (self._restored or self._whole_blocks.fit).state()

    def restore(self, state: State) -> None:
        """Call it after adding the votes again."""
        fit = Fit.from_state(state, self._items.prior)
        self._restored = fit if fit.count else None
