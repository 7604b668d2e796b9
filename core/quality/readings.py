"""What the model is like at checkpoints along the list of answers. A reading follows from that list alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from halfwise.core.arrays import Features, Floats
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer, Learner, Purpose
from halfwise.core.models.gaussian_process import GaussianProcess
from halfwise.core.models.protocol import Model
from halfwise.core.quality.chances import chances
from halfwise.core.quality.probes import features_of
from halfwise.core.quality.signal import Foresight
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

VERSION = "readings 2"
LADDER = np.round(10 * 2 ** (np.arange(72) / 4)).astype(np.int64)  # four rungs to each doubling
LEAST_UNASKED = 40  # to test for a signal among them
MOST_FORESEEN = 1000  # answers that are predicted at one checkpoint
UNASKED = ("imported", "offered")

ModelAt: TypeAlias = Callable[[int], Model]  # the model after so many answers


class Checkpoint(NamedTuple):
    labels: int
    chosen: int  # how many of them answer the learner's own queries


@dataclass(frozen=True, slots=True)
class Reading:
    labels: int
    chosen: int
    items: int  # that have an answer
    positive_answers: int
    classes: str  # of the probes, as bits in hexadecimal
    predicted_positive: float
    changed: float | None  # since half as many were chosen
    foresight: Foresight

    @property
    def rarer_answers(self) -> int:
        return min(self.positive_answers, self.labels - self.positive_answers)


def checkpoints(purposes: Sequence[Purpose]) -> list[Checkpoint]:
    """Where the count of one kind of answer reaches a rung, and where an import ends.

    Kinds are counted apart, since answers to random or imported items move the model less than chosen ones
    do, and would make it look settled.
    """
    kinds = np.array(purposes, dtype=np.str_)
    imported = kinds == "imported"
    ends = [np.flatnonzero(imported & ~np.append(imported[1:], False))]
    for kind, rungs in (("asked", LADDER), ("audit", LADDER[4::2]), ("offered", LADDER[8::4])):
        places = np.flatnonzero(kinds == kind)
        ends.append(places[rungs[rungs <= len(places)] - 1])
    chosen = np.cumsum(kinds == "asked")
    return [Checkpoint(end + 1, int(chosen[end])) for end in np.sort(np.concatenate(ends)).tolist()]


class Reader:
    """Takes readings in rising order."""

    def __init__(
        self, answers: Sequence[Answer], source: Pool | Stream, probes: Features | Floats, model_at: ModelAt
    ) -> None:
        self._answers, self._source, self._probes, self._model_at = answers, source, probes, model_at

    def read(self, checkpoint: Checkpoint, earlier: Sequence[Reading]) -> Reading:
        answers = self._answers[: checkpoint.labels]
        foresight = earlier[-1].foresight if earlier else Foresight()
        if earlier and not foresight.is_proven:
            foresight = self._tested_in_time(foresight, answers, earlier[-1].labels)
        if answers[-1].purpose in UNASKED and not foresight.is_proven:
            foresight = self._tested_on_unasked(answers) or foresight

        classes = self._model_at(checkpoint.labels).scores(self._probes) > 0
        half = [one for one in earlier if 0 < one.chosen <= checkpoint.chosen / 2 + 1]
        changed = classes != _unpack(half[-1].classes, len(classes)) if half else None
        return Reading(
            *checkpoint,
            items=len(_first_answers(answers)),
            positive_answers=sum(answer.label > 0 for answer in answers),
            classes=np.packbits(classes).tobytes().hex(),
            predicted_positive=float(classes.mean()),
            changed=None if changed is None else float(changed.mean()),
            foresight=foresight,
        )

    def _tested_in_time(self, foresight: Foresight, answers: Sequence[Answer], heard: int) -> Foresight:
        """A second answer about an item is left out: to repeat the first takes no signal."""
        firsts = [place for place in _first_answers(answers) if answers[place].purpose in ("asked", "audit")]
        known = sum(place < heard for place in firsts)
        kept = [answers[place] for place in firsts[: known + MOST_FORESEEN]]
        if not kept[known:]:
            return foresight
        model = self._model_at(heard)
        if not isinstance(model, GaussianProcess):  # One that gets more out of the answers has more power.
            model = self._fitted(answers[max(heard - MOST_FORESEEN, 0) : heard])
        return self._tested(foresight, model, kept, known)

    def _tested_on_unasked(self, answers: Sequence[Answer]) -> Foresight | None:
        """Their order means nothing, so a random half predicts the rest. None unless that shows a signal."""
        unasked = [answers[at] for at in _first_answers(answers) if answers[at].purpose in UNASKED]
        if len(unasked) < LEAST_UNASKED:
            return None
        mixed = [
            unasked[at] for at in np.random.default_rng(0).permutation(len(unasked))[: 2 * MOST_FORESEEN]
        ]
        half = len(mixed) // 2
        foresight = self._tested(Foresight(), self._fitted(mixed[:half]), mixed, half)
        return foresight if foresight.is_likely else None

    def _fitted(self, answers: Sequence[Answer]) -> Model:
        at_once = [replace(answer, purpose="imported") for answer in answers]  # which takes a single refit
        return replay(Adaptive(self._source), at_once)(len(answers))

    def _tested(self, foresight: Foresight, model: Model, answers: Sequence[Answer], heard: int) -> Foresight:
        x = features_of([answer.query for answer in answers[heard:]], self._source)
        return foresight.after(chances(model, x), np.array([answer.label for answer in answers], np.float64))


def replay(learner: Learner, answers: Sequence[Answer]) -> ModelAt:
    """For a new learner, and for counts that never fall."""
    told = 0

    @lru_cache(maxsize=1)
    def model_at(count: int) -> Model:
        nonlocal told
        learner.tell(*answers[told:count])
        told = count
        return learner.model()

    return model_at


def _first_answers(answers: Sequence[Answer]) -> list[int]:
    places: dict[object, int] = {}
    for place, answer in enumerate(answers):
        places.setdefault(answer.query.item if answer.query.x is None else answer.query.x.tobytes(), place)
    return list(places.values())


def _unpack(classes: str, count: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(bytes.fromhex(classes), np.uint8), count=count).astype(np.bool_)
