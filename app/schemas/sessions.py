"""Making a session, and how it stands."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from halfwise.app import limits
from halfwise.app.pools.classes import class_key
from halfwise.app.schemas.common import Classes, Id, Name, NewClasses, Reply
from halfwise.app.schemas.quality import Advice
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.learners.protocol import Phase
from halfwise.core.settings import Settings
from halfwise.core.sources.stream import Stream


def _learner_kind(learner: Any) -> Any:
    return learner.get("kind", "adaptive") if isinstance(learner, dict) else getattr(learner, "kind", None)


LearnerSettings: TypeAlias = Annotated[
    Annotated[AdaptiveSettings, Tag("adaptive")] | Annotated[OgdSettings, Tag("ogd")],
    Discriminator(
        _learner_kind,
        custom_error_type="learner_kind",
        custom_error_message='Give an object whose "kind" is "adaptive" or "ogd"',
    ),
]
Budget: TypeAlias = Annotated[int, Field(ge=1, le=limits.LABELS_IN_SESSION, strict=True)]
LeaseSeconds: TypeAlias = Annotated[float, Field(gt=0, le=30 * 24 * 3600)]
Finish: TypeAlias = Literal["budget", "pool_exhausted", "schedule_done"]


class Setup(Settings):
    """What is fixed for the life of a session."""

    source: Stream | None = None
    """Synthetic points, in place of a pool."""
    classes: NewClasses | None = None
    """[negative, positive]. It also says which value of a label column is which."""
    learner: LearnerSettings = AdaptiveSettings()
    seed: int = Field(0, ge=0, lt=2**63)
    overlap: int = Field(1, ge=1, le=20)
    """How many different people answer each item that is asked."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.classes and len({*map(class_key, self.classes)} - {""}) != 2:
            raise ValueError("The two classes need different names, and neither may be blank")
        if self.source and self.learner.kind == "adaptive" and self.learner.features == "kernel":
            raise ValueError("A stream is learned as a halfspace, so kernel features need a pool")
        if self.source and self.learner.kind == "adaptive" and self.learner.goal == "find_positives":
            raise ValueError("A stream has positives without end, so find_positives needs a pool")
        if self.overlap > 1 and (self.source or self.learner.kind == "ogd"):
            raise ValueError("An overlap needs a pool and the adaptive learner")
        return self


class NewSession(Setup):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"pool_id": "5f2b9c0e1d7a4b3c8e6f", "classes": ["ham", "spam"], "budget": 400},
                {
                    "source": {"distribution": "gaussian", "dimension": 20},
                    "learner": {"kind": "ogd", "noise": {"model": "massart", "eta": 0.2}, "epsilon": 0.01},
                },
            ]
        }
    )

    pool_id: Id | None = None
    name: Name = ""
    budget: Budget | None = None
    """The most answers to queries. Open queries reserve from it; imported labels are free."""
    lease_seconds: LeaseSeconds = 900
    """How long a query stays with its annotator before it may go to another."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.pool_id is None) == (self.source is None):
            raise ValueError("Give either pool_id or source")
        return self


class SessionChange(Settings):
    """Only the fields that are sent change. A null budget is no budget."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"budget": 800}]})

    name: Name = ""
    budget: Budget | None = None
    lease_seconds: LeaseSeconds = 900


class SessionBrief(Reply):
    id: str
    name: str
    pool_id: str | None
    budget: int | None
    lease_seconds: float
    labels_used: int
    """The labels given in this session that stand. Imported ones are counted apart."""
    created_at: datetime
    updated_at: datetime


class Session(SessionBrief):
    source: Stream | None
    classes: Classes
    learner: LearnerSettings
    seed: int
    overlap: int
    status: Literal["active", "finished"]
    reason: Finish | None
    phase: Phase
    labels_imported: int
    labels_planned: int | None
    """The labels that the schedule of `ogd` takes in all."""
    promise_holds: bool | None
    """Whether the (ε, δ) promise of `ogd` still applies."""
    open_queries: int
    refitted: float | None
    """From 0 to 1, while the model is refitted after a label was changed. Whatever reads the model waits."""
    advice: Advice


class SessionPage(Reply):
    sessions: list[SessionBrief]
    total: int
