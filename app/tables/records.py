"""Rows as JSON objects: in a request, or one on each line of a file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from halfwise.app.tables.options import BATCH_CELLS, Reading
from halfwise.app.tables.text_file import open_text, read_line
from halfwise.core.errors import InvalidInput

Record: TypeAlias = Mapping[str, Any]


def flatten(record: Record, prefix: str = "") -> dict[str, Any]:
    """`{"user": {"age": 39}}` as `{"user.age": 39}`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 20:
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def frame_of_records(records: Sequence[Record], names: Sequence[str]) -> pl.DataFrame:
    """Flat records as text, as a CSV file would hold them, so that no mix of types can fail or be changed."""
    columns = {name: [_text(record.get(name)) for record in records] for name in names}
    try:
        return pl.DataFrame(columns, schema=dict.fromkeys(names, pl.String))
    except UnicodeError:
        raise InvalidInput(
            "A text holds half of a surrogate pair, which is no character. Remove it."
        ) from None


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if type(value) is float:  # never 1.234, which is a thousand and more in a column with decimal commas
        text = repr(value).removesuffix(".0")
        return None if text == "nan" else f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return _text(value.tolist())
    if isinstance(value, list | tuple):
        items = ", ".join(str(item) for item in value)
        return items if all(isinstance(item, str) for item in value) else f"[{items}]"
    return str(value)


def read_records(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    # A first pass finds the columns, since the last line may bring a new one.
    keys: dict[str, Any] = {}
    for rows, (record, _) in enumerate(_records(path, reading), 1):
        keys.update(record)
        reading.limits.check_shape(rows, len(keys))

    batch, size = [], 0
    for record, length in _records(path, reading):
        batch.append(record)
        size += len(keys) + length // 8
        if size > BATCH_CELLS // 4:
            yield frame_of_records(batch, list(keys))
            batch, size = [], 0
    yield frame_of_records(batch, list(keys))


def _records(path: Path, reading: Reading) -> Iterator[tuple[Record, int]]:
    """Each record with the length of its text. A file that is one JSON array is taken too."""
    with open_text(path, reading) as file:
        for number, line in enumerate(iter(lambda: read_line(file), ""), 1):
            if number == 1 and line.lstrip().startswith("["):
                line += file.read()
            if not line.strip():
                continue
            try:
                parsed = json.loads(line)
            except (ValueError, RecursionError) as error:
                at = number + line.rstrip().count("\n", 0, getattr(error, "pos", 0))
                raise InvalidInput(
                    f"Line {at:,} is not valid JSON ({getattr(error, 'msg', error)}). "
                    "Put one object on each line."
                ) from None
            records = parsed if isinstance(parsed, list) else [parsed]
            for record in records:
                if not isinstance(record, dict):
                    raise InvalidInput(
                        f'Line {number:,} is not an object. Write each row as {{"column": value}}.'
                    )
                yield flatten(record), len(line) // len(records)
