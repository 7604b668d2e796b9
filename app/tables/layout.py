"""Where the table starts in a text file or a sheet, and whether its first row names the columns.

Sniffers, such as DuckDB's, skip or merge the rows that do not fit their guess. Here a guess
only concerns the rows above the table, which are reported; a row below that does not fit is an error.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from halfwise.app.tables.names import distinct_names, fold, listed
from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput

Rows: TypeAlias = Sequence[Sequence[str]]

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?[$€£]?[\d.,]*\d[\d.,:/-]*([eE][-+]?\d+)?%?")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    first_row: int  # of the data, counted from 0


def find_layout(head: Rows, reading: Reading) -> Layout:
    """From the first rows of a file, as text."""
    start = reading.options.skip_rows
    if start is None:
        start = table_start(head) or _start_of_one_column(head, reading.expected)
    start = next((row for row in range(start, len(head)) if filled(head[row])), len(head))
    if start == len(head):
        raise InvalidInput("The file has no rows.")
    if titles := [" ".join(row).strip() for row in head[:start] if filled(row)]:
        reading.note(f"Skipped above the table: {listed(titles)}. Set skip_rows to change that.")

    header = reading.options.header
    if header is None:
        named = not {*map(fold, reading.expected)}.isdisjoint(map(fold, head[start]))
        header = named or not _is_data(head[start], [*filter(filled, head[start + 1 :])])
        if not header:
            reading.note(
                "The first row looks like data, so the columns are named column_1, column_2 and so on. "
                "Set header to true if it holds their names."
            )
    reading.limits.check_shape(0, len(head[start]))
    if header:
        return Layout(distinct_names(head[start]), start + 1)
    return Layout(distinct_names([None] * len(head[start])), start)


def filled(row: Sequence[str]) -> int:
    return len([*filter(None, map(str.strip, row))])


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def table_start(head: Rows) -> int:
    """The row of the header, if there are only titles above it, and otherwise 0."""
    width = usual_width(head)
    fullest = max(map(filled, head), default=0)
    for start, row in enumerate(head[:_MOST_TITLE_ROWS]):
        if not filled(row) or _is_title(row, head[start + 1 :], fullest):
            continue
        # What was passed over may have been a short header, unless another header follows.
        is_header = len(row) == width and not _is_data(row, head[start + 1 :])
        return start if is_header or (start > 1 and not filled(head[start - 1])) else 0
    return 0


def _start_of_one_column(head: Rows, expected: Sequence[str]) -> int:
    """A title is as wide as such a table, so the header must stand out: by name, or as the one lone word."""
    cells = [(place, row[0].strip()) for place, row in enumerate(head) if filled(row)]
    if len(cells) < 4 or any(len(row) > 1 for row in head):
        return 0
    names = {*map(fold, expected)}
    if named := [place for place, cell in cells[:_MOST_TITLE_ROWS] if fold(cell) in names]:
        return named[0]
    words = [place for place, cell in cells[1:] if len(cell.split()) == 1 and not is_number(cell)]
    (first, _), (second, _), (third, _) = cells[:3]
    is_set_off = second - first > third - second
    return second if words == [second] and is_set_off else 0


def _is_title(row: Sequence[str], below: Rows, fullest: int) -> bool:
    if row[0].startswith(("# ", "sep=")) or (filled(row) == 1 < fullest and (len(row) == 1 or not row[-1])):
        return True
    if filled(row) == 2 < fullest and not all(map(filled, below[:10])):
        return True  # such as "Exported,2024-01-31", with an empty row to follow
    # The names of groups of columns, above those of the columns.
    sparse = len(below) > 1 and 2 * filled(row) <= filled(below[0]) == len(row)
    return sparse and not any(map(is_number, below[0])) and _names_numbers(below[0], below[1:])


def is_number(cell: str) -> bool:
    return len(cell) < 40 and _NUMBER.fullmatch(cell.strip()) is not None


def _columns(first: Sequence[str], below: Rows) -> Iterator[tuple[str, list[str]]]:
    """Each cell of the first row that holds a word, with the cells below it that hold anything."""
    for name, *cells in zip(first, *(row for row in below if len(row) == len(first)), strict=True):
        if not is_number(name) and _has_value(name):
            yield name, [*filter(_has_value, cells)]


def _has_value(cell: str) -> bool:
    return any(map(str.isalnum, cell)) and cell.strip().lower() not in ("na", "nan", "n/a", "null")


def _names_numbers(first: Sequence[str], below: Rows) -> bool:
    return any(2 * sum(map(is_number, cells)) > len(cells) for _, cells in _columns(first, below))


def _is_data(first: Sequence[str], below: Rows) -> bool:
    """Whether the first row is like the rows below it."""
    if _names_numbers(first, below):
        return False
    numbers = [cell.strip() for cell in first if is_number(cell)]
    repeated = any(cells.count(name) > 1 for name, cells in _columns(first, below))
    if len(numbers) > 1 and all(map(str.isdecimal, numbers)):
        counting = all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
        # Columns named 0, 1, 2 or by years, unless the rows below are whole numbers too.
        whole = all(cell.isdecimal() for row in below for cell in row if is_number(cell))
        if counting and (len(numbers) > 3 or not whole):
            return False
    is_sentence = len(first) == 1 and len(first[0].split()) > 4
    return bool(numbers) or repeated or is_sentence
