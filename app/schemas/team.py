"""The people behind the labels, and their likely mistakes."""

from halfwise.app.schemas.common import Name, Rate, Reply
from halfwise.app.schemas.labels import Label
from halfwise.core.settings import Settings


class Annotator(Reply):
    name: str
    labels: int
    skips: int
    excluded: bool
    error_rate: float | None = None
    """Null under `ogd`, and for someone whose labels the model does not use."""
    error_interval: list[float] | None = None
    """[low, high], with 95% of the posterior between them."""
    on_negatives: Rate | None = None
    """How often a negative item is called positive."""
    on_positives: Rate | None = None


class Annotators(Reply):
    annotators: list[Annotator]


class AnnotatorChange(Settings):
    name: Name
    excluded: bool


class Suspect(Label):
    probability_wrong: float


class Suspects(Reply):
    suspects: list[Suspect]
