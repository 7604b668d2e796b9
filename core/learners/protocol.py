"""What every learner offers: `ask` for queries, `tell` it the answers, and take its `model`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import numpy as np

from halfwise.core.arrays import Floats, State
from halfwise.core.errors import InvalidInput
from halfwise.core.models.protocol import Model

Phase: TypeAlias = Literal["initialize", "refine"]

# How an answer came about: the learner asked for it, someone offered it, it came with many others
# in no meaningful order, or its item was drawn at random for an audit.
Purpose: TypeAlias = Literal["asked", "offered", "imported", "audit"]


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    """Something to label: an item of a pool, or a point `x` drawn from a stream."""

    item: int | None = None
    x: Floats | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Answer:
    query: Query
    label: int
    annotator: str = ""
    trusted: bool = False
    purpose: Purpose = "asked"

    def __post_init__(self) -> None:
        if self.label not in (1, -1):
            raise InvalidInput(f"A label is 1 or -1, not {self.label!r}.")


@dataclass(frozen=True, slots=True)
class Progress:
    phase: Phase
    planned: int | None = None  # the labels that a fixed schedule takes in all
    done: bool = False  # the schedule has run out
    promise_holds: bool | None = None  # whether (ε, δ) still applies; None where none was made


class Learner(Protocol):
    """A state machine whose model depends on its settings, its seed and the list of answers alone.

    It does not depend on what was asked, on how the answers were grouped into calls of `tell`, or on a trip
    through `snapshot` and `restore`. That is what makes a replay of the log exact, and with it undo.
    """

    def ask(
        self,
        count: int = 1,
        *,
        annotator: str = "",
        pending: Sequence[Query] = (),
        skipped: Sequence[Query] = (),
    ) -> list[Query]:
        """Up to `count` different queries for one annotator, the most useful first; fewer when none is left.

        `pending` queries are out with someone, and this annotator passed on the `skipped` ones: neither is
        returned, nor is an item that the annotator has answered.
        """

    def tell(self, *answers: Answer) -> None:
        """Learn from answers, asked for or not. If one is invalid, none is used."""

    def progress(self) -> Progress: ...

    def model(self) -> Model:
        """The classifier as of now, which later answers leave alone. `Conflict` before the first answer."""

    def snapshot(self) -> State: ...

    def restore(self, state: State) -> None:
        """Continue from the snapshot of a learner with the same source, settings and seed.

        `InvalidInput` if another version of the learner wrote it.
        """


def asking_rng(seed: int, answered: int, *held: Sequence[Query]) -> np.random.Generator:
    """Randomness for one call of `ask`. It follows from the state, so any replica asks the same."""
    return np.random.default_rng([seed, answered, *map(len, held)])
