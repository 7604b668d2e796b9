"""Slow work, and the simulated oracle."""

from typing import Literal

from pydantic import ConfigDict, Field

from halfwise.app import limits
from halfwise.app.schemas.common import Reply
from halfwise.core.settings import Settings
from halfwise.core.simulation.noise import MassartFlips, OracleNoise


class Job(Reply):
    id: str
    kind: str
    status: Literal["queued", "running", "done", "failed"]
    progress: float
    """From 0 to 1."""
    stage: str
    error: str | None


class NewSimulation(Settings):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"labels": 200, "noise": {"model": "massart", "eta": 0.2}}]}
    )

    labels: int = Field(ge=1, le=limits.LABELS_IN_SESSION)
    """How many more queries to answer. It stops sooner if the session finishes."""
    noise: OracleNoise = MassartFlips(eta=0)


class CurvePoint(Reply):
    labels: int
    error: float
    """The share of the source on which the model then disagreed with the oracle's truth."""


class Curve(Reply):
    curve: list[CurvePoint]
    jobs: list[Job]
