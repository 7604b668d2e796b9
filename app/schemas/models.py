"""The model, and what it says of new rows."""

from typing import Any

from pydantic import ConfigDict, Field

from halfwise.app import limits
from halfwise.app.schemas.common import Classes, Reply
from halfwise.core.settings import Settings


class Rows(Settings):
    model_config = ConfigDict(json_schema_extra={"examples": [{"rows": [{"age": 39, "job": "clerk"}]}]})

    rows: list[dict[str, Any]] = Field(max_length=limits.ROWS_TO_PREDICT, fail_fast=True)
    """Cells by column, with null for a missing value. For a synthetic stream, `{"x": [...]}`."""


class Prediction(Reply):
    label: int
    probability: float | None
    """Of the positive class. Null for `ogd`."""


class Predictions(Reply):
    predictions: list[Prediction]


class ModelDescription(Reply):
    kind: str
    classes: Classes
    labels: int
    """How many it has learned from."""
    weights: list[float] | None = None
    """Of a linear model: it says positive where `weights · x + bias > 0`."""
    bias: float | None = None
    weights_by_column: dict[str, float] | None = None
    """The same per standard deviation of each column, with the intercept."""
    parameters: dict[str, Any]
    """Its arrays. To score rows elsewhere, take /model/file, which has the preprocessing too."""
