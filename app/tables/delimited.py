"""CSV and TSV. Every cell is kept as the text that was typed."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import polars as pl
import pyarrow as pa
import pyarrow.csv

from halfwise.app.tables.layout import (
    HEAD_ROWS,
    Rows,
    filled,
    find_layout,
    is_number,
    table_start,
    usual_width,
)
from halfwise.app.tables.names import quoted
from halfwise.app.tables.options import LIMITS, Reading
from halfwise.app.tables.text_file import open_text, read_line
from halfwise.core.errors import InvalidInput, TooLarge

if TYPE_CHECKING:
    from _csv import Reader

BLOCK = 2**23  # characters
_ONE_COLUMN = "\x1f"  # a separator that text does not contain
csv.field_size_limit(max(csv.field_size_limit(), LIMITS.cell_bytes))


def read_delimited(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    with open_text(path, reading) as file:
        start = file.tell()
        head = file.read(2**20) + read_line(file)
        if head.count("\0") > len(head) / 20 + 1:
            raise InvalidInput("The file is not text. Give CSV, xlsx, Parquet, JSON Lines, .npy or libsvm.")
        _check_width(head, reading)
        separator = reading.options.separator or _find_separator(head)
        parser = _Parser(separator, reading.options.quotes, _is_padded(head, separator))
        layout = find_layout(parser.head(head), reading)

        file.seek(start)
        line = parser.skip(file, layout.first_row)
        joined = False
        while block := file.read(BLOCK) + read_line(file):
            frame, lines = parser.parse(block, file, layout.names, line)
            line += lines
            if not joined and lines > frame.height and (cell := _with_line_break(frame)):
                # Two stray quotation marks can join rows in this way, so the user is shown where to look.
                joined = True
                reading.note(
                    "Some cells in quotation marks span several lines, and each is read as one cell. "
                    f"One starts with {quoted(cell)}."
                )
            yield frame


def _check_width(head: str, reading: Reading) -> None:
    """Finding the layout of far too many columns would take seconds."""
    first = head.partition("\n")[0]
    if '"' not in first and " " not in first:  # else it may be one long text
        reading.limits.check_shape(0, max(map(first.count, reading.options.separator or ",;\t|")))


def _lines(file: TextIO) -> Iterator[str]:
    return iter(lambda: read_line(file), "")


def _with_line_break(frame: pl.DataFrame) -> str | None:
    found = (column.filter(column.str.contains("\n", literal=True)) for column in frame)
    return next((cells[0] for cells in found if len(cells)), None)


def _find_separator(head: str) -> str:
    """The one that gives most rows the same width."""
    if declared := re.match(r'"?sep=([,;|\t])"?\n', head):
        return declared[1]
    shares = {each: _regularity(_Parser(each).head(head), each) for each in "\t;|, "}
    best = max(shares, key=lambda separator: shares[separator])
    return best if shares[best] else _ONE_COLUMN


def _regularity(rows: Rows, separator: str) -> float:
    rows = [row for row in rows if filled(row)]
    table = rows[table_start(rows) :]
    if not table or len(table[0]) < 2:
        return 0
    width = usual_width(table)
    share = sum(len(row) == width > 1 for row in table) / len(table)
    cells = [cell for row in table[1:] for cell in row[1:] if cell]
    if separator == " ":
        return 0.5 if share == 1 and cells and sum(map(is_number, cells)) > 0.8 * len(cells) else 0
    # In sentences a comma is followed by a space and a word, and there is no header with the same commas.
    prose = sum(cell[0] == " " and not is_number(cell) for cell in cells) > 0.8 * len(cells)
    if prose and (
        len(table) < len(rows) or (share < 0.9 and len(" ".join(table[0]).split()) > 2 * len(table[0]))
    ):
        return 0
    return (0.01 + share) * len(table) / len(rows)


def _is_padded(head: str, separator: str) -> bool:
    """Whether a space follows the separators, as in `39, "Smith, J."`."""
    cells = [cell for row in _Parser(separator).head(head) for cell in row[1:] if cell]
    return sum(cell[0] == " " for cell in cells) > len(cells) / 2


@dataclass(frozen=True)
class _Parser:
    """The standard library decides what a file means, since it is strict and names the line. Arrow, which is
    many times faster and lets other threads run, takes the blocks that the two are certain to read alike.
    """

    separator: str
    quotes: bool = True
    padded: bool = False

    def head(self, text: str) -> Rows:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # `parse` will meet the fault too, and name its line
            rows.extend(islice(self._rows(io.StringIO(text), strict=False), HEAD_ROWS))
        return rows

    def skip(self, file: TextIO, rows: int) -> int:
        """Read past the first rows. Returns the number of their lines."""
        reader = self._rows(_lines(file))
        try:
            list(islice(reader, rows))
        except csv.Error as error:
            raise _quote_fault(error, 1) from None
        return reader.line_num

    def parse(self, block: str, rest: TextIO, names: list[str], above: int) -> tuple[pl.DataFrame, int]:
        """The rows that start in the block, and the number of their lines. The last may go on in `rest`."""
        block = block if block.endswith("\n") else f"{block}\n"
        lines = block.count("\n")
        if self._is_regular(block):
            with suppress(pa.ArrowInvalid):  # a row of another width
                return self._parse_with_arrow(block, names), lines

        reader, rows = self._rows(chain(io.StringIO(block), _lines(rest))), []
        while reader.line_num < lines:
            line = above + reader.line_num + 1
            try:
                row = next(reader)
            except csv.Error as error:
                raise _quote_fault(error, line) from None
            if len(row) == len(names) or (len(row) > len(names) and not filled(row[len(names) :])):
                rows.append(row[: len(names)])
            elif filled(row):
                raise InvalidInput(
                    f"Line {line:,} ({quoted(self.separator.join(row))}) has {len(row)} cell(s), "
                    f"where the table has {len(names)}. Correct it, "
                    "put quotation marks around cells that contain the separator, or set separator."
                )
        frame = pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")
        return frame.select(pl.all().replace("", None)), reader.line_num

    def _rows(self, lines: Iterable[str], *, strict: bool = True) -> "Reader":
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def _is_regular(self, block: str) -> bool:
        """Whether every quotation mark that opens a cell is closed at the cell's end."""
        if self.padded or block.startswith("\ufeff"):
            return False
        mark = f"\\x{ord(self.separator):02x}"
        cells = rf'\A(?:(?:"(?:[^"]|"")*"|[^"{mark}\n][^{mark}\n]*|)[{mark}\n])*\z'
        return not self.quotes or '"' not in block or bool(pl.Series([block]).str.contains(cells).item())

    def _parse_with_arrow(self, block: str, names: list[str]) -> pl.DataFrame:
        data = block.encode()
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator, quote_char=self.quotes and '"', newlines_in_values=True
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
        return pl.DataFrame(table)


def _quote_fault(error: csv.Error, line: int) -> InvalidInput:
    remedy = 'Write a quotation mark within a quoted cell twice (""), or set quotes to false.'
    if "field limit" in str(error):
        return TooLarge(
            f"Line {line:,} has a cell longer than the limit of {LIMITS.cell_bytes:,} bytes, "
            "or a quotation mark that is never closed."
        )
    if "end of data" in str(error):
        return InvalidInput(f"Line {line:,} opens a quotation mark that is never closed. {remedy}")
    return InvalidInput(
        f"Line {line:,} opens a quotation mark that does not close at the cell's end. {remedy}"
    )
