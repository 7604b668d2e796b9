"""What is known about a column: its role, and how its cells are written."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

FeatureRole: TypeAlias = Literal["number", "category", "date", "text", "embedding"]
Role: TypeAlias = Literal[FeatureRole, "id", "ignored"]
Kind: TypeAlias = Literal[Role, "label"]


class Column(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    name: str
    kind: Kind
    samples: list[str] = []
    """A few of its values. None are given for a label or truth column."""
    looks_like_answer: bool = False
    """It has two values and a name such as `label`, or it gives away the label column."""
    decimal: Literal[".", ","] = "."
    unit: str = ""
    """What follows its numbers, such as `kg`."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. Null if its dates are not written so."""
    places: int = 1
    """The length of its lists of numbers."""
    unreadable: int = 0
    """How many cells of a number or date column are neither. They count as missing."""

    @property
    def is_feature(self) -> bool:
        return self.kind not in ("id", "label", "ignored")
