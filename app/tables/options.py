"""What a reader can be told about a file, and how much of one it accepts."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field, field_validator

from halfwise.core.errors import TooLarge
from halfwise.core.settings import Settings

BATCH_CELLS = 2_000_000  # readers hand over about this much at a time, whatever the file's size


class ReadOptions(Settings):
    """Each of these is found from the file unless it is given."""

    separator: str | None = Field(None, pattern=r'^[^"\r\n\x00\x80-\U0010ffff]$')
    """The character between the cells of a text file."""
    encoding: str | None = None
    """The encoding of a text file, such as utf-8 or cp1250."""
    header: bool | None = None
    """Whether the first row names the columns."""
    skip_rows: int | None = Field(None, ge=0, le=100)
    """The number of rows above the table."""
    quotes: bool = True
    """False if quotation marks in a text file are ordinary characters."""
    sheet: str | None = None
    """The sheet of a workbook. By default the one with most rows."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers that are written as text."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f"{name!r} is no text encoding; try utf-8 or cp1252") from None
        return name


@dataclass(frozen=True)
class Limits:
    bytes: int = 4 * 2**30  # of the file, and again of its contents once unpacked
    rows: int = 20_000_000
    columns: int = 10_000  # each place of a list of numbers counts
    cells: int = 1_000_000_000
    cell_bytes: int = 1_000_000

    def check_bytes(self, count: int) -> None:
        _refuse_past(self.bytes, count, "bytes, once unpacked", "Split it, or leave out columns.")

    def check_shape(self, rows: int, columns: int) -> None:
        _refuse_past(self.columns, columns, "columns", "Leave some out.")
        _refuse_past(self.rows, rows, "rows", "Use a random sample: the model can score the rest later.")
        _refuse_past(self.cells, rows * columns, "cells", "Use a random sample, or leave out columns.")


LIMITS = Limits()
# For rows that only pass through, as when a file is scored.
STREAMING = Limits(bytes=sys.maxsize, rows=sys.maxsize, cells=sys.maxsize)


def _refuse_past(limit: int, count: int, unit: str, remedy: str) -> None:
    if count > limit:
        raise TooLarge(f"The file has more than the limit of {limit:,} {unit}. {remedy}")


@dataclass(frozen=True)
class Reading:
    """What each reader works with. In `notes` it tells the user all that it skips or assumes."""

    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = LIMITS
    expected: Sequence[str] = ()  # names of columns, which show where the header is
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
