"""Turns rows into features, the same way for a pool and for rows that come later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from halfwise.app.encoding.columns import Column
from halfwise.app.encoding.parts import INTERCEPT, Categories, Embeddings, Numbers, Part
from halfwise.app.encoding.text import Sentences, Words
from halfwise.app.tables.frames import as_frame
from halfwise.app.tables.names import find_columns, fold, quoted
from halfwise.app.tables.records import flatten
from halfwise.core.arrays import Features, State, nest, unnest
from halfwise.core.errors import InvalidInput
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import FeatureKind

# Each part by its stored name, with the kinds of column that it takes, in the order of the features.
_PARTS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "numbers": (Numbers, ("number", "date")),
    "categories": (Categories, ("category",)),
    "embeddings": (Embeddings, ("embedding",)),
    "words": (Words, ("text",)),
    "sentences": (Sentences, ("text",)),
}
_COLUMNS = TypeAdapter(list[Column])


@dataclass(frozen=True, eq=False)
class Encoder:
    columns: list[Column]  # those that give features
    parts: Mapping[str, Part]

    @classmethod
    def fit(cls, sample: pl.DataFrame, columns: Sequence[Column], *, text_model: str | None = None) -> Self:
        """`text_model` is a folder or a name on Hugging Face, whose embedding joins the tf-idf of text."""
        # The samples are the user's data, and have no place in a model that is handed on.
        used = [column.model_copy(update={"samples": []}) for column in columns if column.is_feature]
        parts: dict[str, Part] = {}
        for name, (part, kinds) in _PARTS.items():
            taken = [column for column in used if column.kind in kinds]
            if taken and part is Sentences and text_model:
                parts[name] = Sentences.fit(taken, text_model)
            elif taken and part is not Sentences:
                parts[name] = part.fit(sample, taken)
        return cls(used, parts)

    @property
    def kinds(self) -> tuple[FeatureKind, ...]:
        return tuple(kind for part in self.parts.values() for kind in part.kinds)

    @property
    def text_model(self) -> str | None:
        return next((part.model_name for part in self.parts.values() if isinstance(part, Sentences)), None)

    def with_text_model(self, name: str) -> Self:
        """The same encoder, which finds its text model in another place."""
        moved = {
            key: replace(part, model_name=name)
            for key, part in self.parts.items()
            if isinstance(part, Sentences)
        }
        return replace(self, parts={**self.parts, **moved})

    def with_columns(self, columns: list[Column]) -> Self:
        """The same encoder, for the same columns written in another way."""
        return self.from_state(replace(self, columns=columns).state())

    def transform(self, rows: Any, *, first_row: int = 0) -> Features:
        """The features of a data frame, a list of {column: value}, or a matrix with the columns in order.

        Other columns are ignored. Messages count rows from `first_row` + 1.
        """
        if not len(rows):
            return np.empty((0, len(self.kinds)), dtype=np.float32)
        frame = self._own_columns(rows)
        blocks = [part.apply(frame, first_row) for part in self.parts.values()]
        return np.ascontiguousarray(blocks[0] if len(blocks) == 1 else np.hstack(blocks))

    def _own_columns(self, rows: Any) -> pl.DataFrame:
        names = [column.name for column in self.columns]
        if isinstance(rows, list | tuple) and all(isinstance(row, dict) for row in rows):
            return as_frame([_own_cells(flatten(row), names, number) for number, row in enumerate(rows, 1)])
        if isinstance(rows, list | tuple):
            rows = pl.Series(rows).to_frame() if all(isinstance(row, str) for row in rows) else _matrix(rows)
            by_place = True
        else:
            by_place = isinstance(rows, np.ndarray) and not rows.dtype.names
        frame = as_frame(rows)
        if by_place and len(names) == 1 and frame.width == self.columns[0].places > 1:
            return frame.select(pl.concat_list(pl.all()).alias(names[0]))
        if by_place and frame.width != len(names):
            raise InvalidInput(f"The rows have {frame.width} column(s), and the model takes {len(names)}.")
        found = frame.columns if by_place else find_columns(names, frame.columns)
        return pl.DataFrame(
            [frame.get_column(theirs).alias(ours) for ours, theirs in zip(names, found, strict=True)]
        )

    def name_weights(self, halfspace: Halfspace, *, per_unit: bool = False) -> dict[str, float]:
        named: dict[str, float] = {}
        intercept, start = halfspace.bias, 0
        for part in self.parts.values():
            end = start + len(part.kinds)
            named |= part.name_weights(halfspace.weights[start:end], per_unit=per_unit)
            intercept += named.pop(INTERCEPT, 0)
            start = end
        return named | {INTERCEPT: float(intercept)}

    def state(self) -> State:
        state = {"columns": np.frombuffer(_COLUMNS.dump_json(self.columns), dtype=np.uint8)}
        for name, part in self.parts.items():
            state |= nest(name, part.state())
        return state

    @classmethod
    def from_state(cls, state: State) -> Self:
        columns = _COLUMNS.validate_json(state["columns"].tobytes())
        parts = {
            name: part.from_state([column for column in columns if column.kind in kinds], stored)
            for name, (part, kinds) in _PARTS.items()
            if (stored := unnest(name, state))
        }
        return cls(columns, parts)


def _own_cells(record: dict[str, Any], names: list[str], number: int) -> dict[str, Any]:
    """A key that is left out is more often a slip than a missing value, so it is refused."""
    if any(name not in record for name in names):
        folded = {fold(key): value for key, value in record.items()}
        if absent := [name for name in names if name not in record and fold(name) not in folded]:
            raise InvalidInput(
                f"Row {number} has no column {quoted(absent[0])}. Give it, with null for no value."
            )
        return {name: record[name] if name in record else folded[fold(name)] for name in names}
    return {name: record[name] for name in names}


def _matrix(rows: Sequence[Any]) -> np.ndarray:
    try:
        return np.array(rows, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InvalidInput(
            "Give each row as {column: value}, or all as lists of numbers of one length."
        ) from None
