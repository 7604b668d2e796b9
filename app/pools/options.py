"""What a user can say about an upload, and what they are told about it."""

from pydantic import BaseModel, ConfigDict, Field

from halfwise.app.encoding.columns import Column, Role
from halfwise.app.pools.classes import default_classes
from halfwise.app.tables.options import ReadOptions

__all__ = ["Column", "PoolOptions", "PoolSummary", "Role"]


class PoolOptions(ReadOptions):
    id_column: str | None = None
    """Names each row. Without it, a row's id is its number from 0."""
    label_column: str | None = None
    """Labels that exist already, to start from. A blank cell has none."""
    truth_column: str | None = None
    """The answers of a simulated oracle, hidden from the learner."""
    text_columns: list[str] = Field(default_factory=list)
    ignore_columns: list[str] = Field(default_factory=list)
    roles: dict[str, Role] = Field(default_factory=dict)
    """The role of any other column. A name that ends in * stands for all that start so."""


class PoolSummary(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    rows: int
    items: int
    """Rows with the same value in every feature column are one item."""
    columns: list[Column]
    notes: list[str]
    """All that was skipped, assumed or merged."""
    id_column: str | None = None
    label_column: str | None = None
    truth_column: str | None = None
    label_values: list[str] = []
    """The classes that the label column holds: two at most."""
    truth_values: list[str] = []
    file_notes: list[str] = []
    """Those notes that concern the file, and so hold for any choice of roles."""

    @property
    def classes(self) -> tuple[str, str]:
        """(negative, positive), for a session that names none."""
        return default_classes(max(self.label_values, self.truth_values, key=len))
