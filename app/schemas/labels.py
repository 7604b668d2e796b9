"""The loop: queries out, labels in."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from halfwise.app import limits
from halfwise.app.schemas.common import Id, LabelValue, Name, Reply
from halfwise.app.schemas.sessions import Finish
from halfwise.core.learners.protocol import Purpose
from halfwise.core.settings import Settings


class Query(Reply):
    id: str
    item_id: str
    data: dict[str, Any]
    """The item's cells by column, or `{"x": [...]}` for a synthetic point."""
    expires_at: datetime


class Wait(Reply):
    reason: Finish | Literal["preparing", "all_leased", "excluded", "unavailable"] | None = None
    """Why there is nothing to ask."""
    retry_after: float | None = None
    """Seconds, where waiting helps."""


class Next(Wait):
    query: Query | None = None


class Batch(Wait):
    queries: list[Query] = []  # noqa: RUF012


class NewLabel(Settings):
    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        json_schema_extra={
            "examples": [
                {"query_id": "0c4e7a19b2d85f3a6e10", "label": 1},
                {"item_id": "17", "label": "spam", "annotator": "owner", "trusted": True},
            ]
        },
    )

    query_id: Id | None = None
    item_id: Id | None = None
    """In place of `query_id`, for a label that nobody asked for."""
    label: LabelValue
    annotator: Name | None = None
    """By default, whoever the query was leased to."""
    trusted: bool = False
    """A trusted label counts as true."""
    id: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{16,64}$")
    """An id of your choice. A late retry with it cannot bring back a label that was taken back."""

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.query_id is None) == (self.item_id is None):
            raise ValueError("Give either query_id or item_id")
        return self


class NewLabels(Settings):
    labels: list[NewLabel] = Field(min_length=1, max_length=limits.LABELS_IN_BATCH, fail_fast=True)


class LabelChange(Settings):
    model_config = ConfigDict(json_schema_extra={"examples": [{"label": -1}]})

    label: LabelValue
    trusted: bool | None = None
    """Left as it was by default."""


class NewSkip(Settings):
    query_id: Id
    annotator: Name | None = None
    """By default, whoever the query was leased to."""


class Renewal(Settings):
    query_ids: list[Id] = Field(max_length=limits.QUERIES_IN_BATCH, fail_fast=True)


class Receipt(Reply):
    id: str
    """Of the label, or of the query that was skipped."""
    next: Next | None


class Receipts(Reply):
    ids: list[str]


class Imported(Reply):
    imported: int
    already_there: int
    unknown_ids: list[str]
    notes: list[str]


class Label(Reply):
    id: str
    query_id: str | None
    item_id: str
    label: int
    annotator: str
    trusted: bool
    purpose: Purpose
    excluded: bool
    """Whether its annotator is excluded, so that the model does not use it."""
    created_at: datetime
    data: dict[str, Any] | None = None
    """The item, with `?data=true`."""


class LabelPage(Reply):
    labels: list[Label]
    total: int
