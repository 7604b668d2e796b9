"""What the requests and replies of the API share. The client reads replies with the same classes."""

from typing import Annotated, TypeAlias

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    WithJsonSchema,
)

from halfwise.app import limits

ANONYMOUS = "anonymous"

Name: TypeAlias = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=limits.NAME_LENGTH, pattern=r"^[^\x00-\x1f\x7f]*$"),
]
Id: TypeAlias = Annotated[str, StringConstraints(min_length=1, max_length=4096)]
_PAIR = WithJsonSchema({"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2})
Classes: TypeAlias = Annotated[tuple[str, str], _PAIR]  # negative, positive
NewClasses: TypeAlias = Annotated[tuple[Name, Name], _PAIR]
LabelValue: TypeAlias = Annotated[
    StrictInt | StrictBool | StrictFloat | Id,
    Field(description="1 or -1 (0, true and false too) or, as a string, the name of a class."),
]


class Reply(BaseModel):
    """Fields that a newer server adds are ignored."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Rate(Reply):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


class Problem(Reply):
    detail: str
    """The cause and, where there is one, the remedy."""
