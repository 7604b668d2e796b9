"""The adaptive learner: a Gaussian posterior takes the place of a step size and a noise rate."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfwise.core.arrays import State, nest, unnest
from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.learners.adaptive.background import Background, Latest
from halfwise.core.learners.adaptive.belief import Belief
from halfwise.core.learners.adaptive.history import History
from halfwise.core.learners.adaptive.hunt import Hunt
from halfwise.core.learners.adaptive.items import Items, PoolItems, StreamItems
from halfwise.core.learners.adaptive.readouts import Annotator, Hindsight, Opinions
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.adaptive.votes import Key, Vote
from halfwise.core.learners.adaptive.working_set import WorkingSet
from halfwise.core.learners.protocol import Answer, Progress, Query, asking_rng
from halfwise.core.models.gaussian_process import GaussianProcess
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

VERSION = "adaptive 6"
MOST_VOTES = 5  # on one item, after which no further opinion is sought
PER_WORKING_SET = 50  # a larger batch draws several
SLOW_DRAW, USUAL_WIDTH = 100_000, 250  # votes × features from which a draw is worth doing aside
MOST_STALE = 176  # votes since a working set that stands in for the next
EACH_CLASS = 3  # answers of each class that end the first phase


class Adaptive:
    """Learns a classifier from few, noisy labels, and each annotator's error rates on the way.

    >>> learner = Adaptive(Stream(dimension=5))
    >>> for _ in range(60):
    ...     (query,) = learner.ask()
    ...     learner.tell(Answer(query, 1 if query.x[0] > 0 else -1))
    >>> int(learner.model().halfspace().weights.argmax())
    0

    With a `background`, `ask` goes on with the older fit during a long refit, and the read-outs wait for it.
    One thread at a time may use a learner.
    """

    def __init__(
        self,
        source: Pool | Stream,
        settings: AdaptiveSettings = AdaptiveSettings(),  # noqa: B008 (it is frozen)
        *,
        seed: int = 0,
        background: Background | None = None,
    ) -> None:
        if isinstance(source, Stream) and settings.features == "kernel":
            raise InvalidInput(
                'A stream is learned as a halfspace. Leave "features" at "auto", or use a pool.'
            )
        if isinstance(source, Stream) and settings.goal == "find_positives":
            raise InvalidInput('A stream has positives without end. Use a pool, or the goal "classify".')
        self._hunted = source if isinstance(source, Pool) and settings.goal == "find_positives" else None
        self._items: Items = (
            StreamItems(source)
            if isinstance(source, Stream)
            # The last positives differ from the rest in small ways.
            else PoolItems(source, linear=settings.features == "linear", fine=self._hunted is not None)
        )
        self._settings, self._seed, self._background = settings, seed, background
        self._forget()

    def _forget(self) -> None:
        self._history = History(self._items, self._background.refits if self._background else None)
        self._answered: defaultdict[str, set[Key]] = defaultdict(set)
        self._votes_on: Counter[Key] = Counter()
        self._settled: set[Key] = set()  # the items that need no further opinion
        self._positives = 0
        self._working: Latest[WorkingSet | Hunt] = Latest()
        self._hindsight: Hindsight | None = None

    def ask(
        self,
        count: int = 1,
        *,
        annotator: str = "",
        pending: Sequence[Query] = (),
        skipped: Sequence[Query] = (),
    ) -> list[Query]:
        out = [self._items.key(query) for query in pending]
        held = {*out, *map(self._items.key, skipped)}
        answered, settled = self._answered.get(annotator, set()), self._settled
        team = isinstance(self._items, PoolItems) and len(self._answered) > bool(answered)

        working = self._usual_working_set(team)
        votes = self._history.votes[working.belief.count :]
        chosen: list[Key] = []
        rng = None
        while len(chosen) < count:
            wanted = _not_among(working.candidates, held, answered, settled)
            if rng is None and 4 * wanted.sum() <= len(wanted):
                picks = []  # too much of it is taken
            else:
                picks = working.choose(
                    min(count - len(chosen), PER_WORKING_SET), annotator, wanted, votes, out
                )
                if not picks:
                    break
            chosen += picks
            out += picks
            held.update(picks)
            if len(chosen) < count:
                rng = rng or asking_rng(self._seed, len(self._history.votes), pending, skipped)
                labelled = sorted(self._votes_on.keys() - held - answered - settled) if team else []
                working = self._draw(working.belief, rng, held.union(self._votes_on), labelled)
        return [self._items.query(key) for key in chosen]

    def _draw(
        self, belief: Belief, rng: np.random.Generator, barred: Collection[Key], labelled: Sequence[Key]
    ) -> WorkingSet | Hunt:
        if self._hunted is None:
            return WorkingSet(self._items, belief, rng, barred=barred, labelled=labelled)
        found = [vote.key for vote in self._history.votes[: belief.count] if vote.yes]
        return Hunt(self._hunted, self._items, belief, rng, barred=barred, found=found)

    def _usual_working_set(self, team: bool) -> WorkingSet | Hunt:
        """The one that follows from the votes alone, and so serves many calls and every replica."""
        belief = self._history.recent()
        last, votes = self._working.value, len(self._history.votes)
        slow = votes * max(len(belief.fit.kernel.variances), USUAL_WIDTH) >= SLOW_DRAW
        will_do = last and votes - last.belief.count < min(MOST_STALE, votes / 2)
        aside = self._background.draws if self._background and slow and will_do else None

        def draw() -> WorkingSet | Hunt:
            rng = asking_rng(self._seed, belief.count)
            return self._draw(belief, rng, belief.sites, [*belief.sites] if team else [])

        return self._working.get((belief, team), draw, aside)

    def tell(self, *answers: Answer) -> None:
        keys = [self._items.key(answer.query) for answer in answers]
        for key, told in zip(keys, answers, strict=True):
            self._add(Vote(key, told.annotator, told.label > 0, told.trusted, told.purpose == "imported"))

    def _add(self, vote: Vote) -> None:
        self._history.add(vote)
        self._votes_on[vote.key] += 1
        if vote.trusted or vote.imported or self._votes_on[vote.key] >= MOST_VOTES:
            self._settled.add(vote.key)
        if not vote.imported:
            self._answered[vote.annotator].add(vote.key)
        self._positives += vote.yes
        self._hindsight = None

    def progress(self) -> Progress:
        rarer = min(self._positives, len(self._history.votes) - self._positives)
        return Progress("refine" if rarer >= EACH_CLASS else "initialize")

    def refitting(self) -> Future[Any] | None:
        """The refit in the background that the read-outs would have to wait for."""
        return self._history.refitting()

    def fitted_share(self) -> float:
        """The share of the answers that refits have got through. Any thread may ask, while another refits."""
        return self._history.reached / max(len(self._history.votes), 1)

    def model(self) -> GaussianProcess:
        if not self._history.votes:
            raise Conflict("There is no model before the first label. Label an item first.")
        belief = self._history.current()
        return GaussianProcess(self._items.expansion, belief.posterior, belief.fit.softness)

    def hindsight(self) -> Hindsight | None:
        """What the answers so far say about their annotators and their items. None before the first."""
        if self._hindsight is None and self._history.votes:
            self._hindsight = Hindsight(self._history.current(), self._history.votes, self._items)
        return self._hindsight

    def annotators(self) -> list[Annotator]:
        """Everyone who has answered, by name, with estimates of how often they are wrong."""
        return found.annotators() if (found := self.hindsight()) else []

    def opinions(self) -> Opinions:
        """The consensus on each labelled item, and the doubt about each answer."""
        found = self.hindsight()
        return found.opinions() if found else Opinions(np.zeros(0, np.int64), *np.zeros((3, 0)))

    def snapshot(self) -> State:
        keys, voters, *flags = [*zip(*self._history.votes, strict=True)] or [()] * len(Vote._fields)
        names = sorted(set(voters))
        numbers = {name: number for number, name in enumerate(names)}
        return {
            "version": np.array(VERSION),
            "names": np.frombuffer(json.dumps(names).encode(), np.uint8),
            "items": self._items.as_array(keys),
            "votes": np.array([[*map(numbers.get, voters)], *flags], np.int32).T,
            **nest("history", self._history.state()),
        }

    def restore(self, state: State) -> None:
        if str(state.get("version")) != VERSION:
            raise InvalidInput(
                "Another version of the learner wrote this snapshot. Replay the labels instead."
            )
        names = json.loads(state["names"].tobytes())
        keys = [self._items.key(Query(x=item) if item.ndim else Query(item=item)) for item in state["items"]]
        self._forget()
        for key, (number, *flags) in zip(keys, state["votes"].tolist(), strict=True):
            self._add(Vote(key, names[number], *map(bool, flags)))
        self._history.restore(unnest("history", state))


def _not_among(keys: Sequence[Key], *closed: set[Key]) -> NDArray[np.bool_]:
    left = set(keys)
    for each in closed:
        left = left - each  # which takes as long as the keys are many, however large the other set
    return np.fromiter(map(left.__contains__, keys), np.bool_, len(keys))


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no request waits for that."""
    learner = Adaptive(Stream(dimension=2))
    for label in (1, -1, 1, -1, 1):
        learner.tell(Answer(learner.ask(2)[0], label))
    learner.model()
