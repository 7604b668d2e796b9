"""Whether to stop, how learning has gone, and how good a model is. Every share is from 0 to 1."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from halfwise.app import limits
from halfwise.app.schemas.common import Name, Rate, Reply
from halfwise.core.quality.terms import Basis, Verdict
from halfwise.core.settings import Settings


class Advice(Reply):
    stop: bool
    why: str
    """In plain words, with what the next 100 labels would probably buy."""
    verdict: Verdict
    labels: int = 0
    """How many labels it rests on. It is renewed each time they grow by a fifth."""
    gain_next_100: float | None = None
    """A rough forecast of the accuracy that 100 more sound labels would add: 0.004 is 0.4 points."""
    positives_next_100: float | None = None
    """Under the goal `find_positives`, how many of the next 100 items would probably be positive."""


class ProgressPoint(Reply):
    labels: int
    changed: float
    """The share of items whose predicted class is not what it was with half as many labels."""
    predicted_positive: float
    """The share of items that the model calls positive."""
    positive_answers: int


class Progress(Reply):
    """How the model has settled. None of this is accuracy, which only an audit measures."""

    points: list[ProgressPoint]
    complete: bool
    """False while points are still being worked out. Ask again shortly."""


class NewAudit(Settings):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"size": 200}, {"size": 200, "answers_per_item": 3, "name": "March"}]}
    )

    size: int = Field(200, ge=limits.LEAST_AUDIT, le=limits.ITEMS_IN_AUDIT, strict=True)
    """How many rows to draw. A smaller pool is drawn whole."""
    answers_per_item: int = Field(1, ge=1, le=limits.ANSWERS_PER_AUDIT_ITEM, strict=True)
    """From different people. One measures agreement with them; three measure accuracy."""
    expert: Name = ""
    """If given, only this annotator gets the audit's queries, and their answers count as true."""
    share: float = Field(0.8, ge=0.05, le=1)
    """The audit's share of the queries, while the learner has some of its own to ask."""
    name: Name = ""
    """Of the frozen model. By default it says how many labels that has learned from."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.expert and self.answers_per_item > 1:
            raise ValueError("An expert answers each item once, so give either expert or answers_per_item")
        return self


class AuditResult(Reply):
    """For new rows like the pool's, with 95% intervals."""

    basis: Basis
    """With "agreement", the three figures compare the model with the answers, and not with the truth."""
    measured: str
    """What was measured and what that assumes, in plain words. Show it with the figures."""
    items: int
    """How many of the drawn rows have an answer."""
    accuracy: Rate
    precision: Rate | None
    """Null if the model calls none of the answered rows positive."""
    recall: Rate | None
    """Null if none of them is positive."""
    notes: list[str]


class Audit(Reply):
    id: str
    name: str
    status: Literal["running", "complete", "cancelled"]
    created_at: datetime
    model_labels: int
    """How many labels the frozen model has learned from."""
    size: int
    answers_per_item: int
    expert: str | None
    answers: int
    answers_left: int
    skips: int
    waiting_for: str | None
    """While it runs, what it still needs, in plain words."""
    result: AuditResult | None
    """Null while it runs, and if too few rows have an answer."""


class Audits(Reply):
    audits: list[Audit]
    """Newest first."""
