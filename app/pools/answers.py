"""Columns that hold the answer: those that are declared, and those that only look like it."""

import re
from collections.abc import Collection, Mapping

import polars as pl

from halfwise.app.encoding.cells import BLANKS, to_levels
from halfwise.app.encoding.columns import Column
from halfwise.app.pools.classes import class_key
from halfwise.app.tables.frames import as_text
from halfwise.app.tables.names import listed, quoted
from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput

_SURE_NAME = re.compile(r"(?i)((true|gold)[\W_]?)?(labels?|target|y)|(ground[\W_]?)?truth|gold")
_LIKELY_NAME = re.compile(
    r"(?i)(.*[\W_])?(labels?|target|class|outcome|answer|result|truth|spam|fraud)([\W_].*)?"
)


def spellings(cells: pl.Series) -> dict[str, str]:
    """Each spelling of a class in a label column, with the first of that class. Blanks are left out."""
    first: dict[str, str] = {}
    distinct = as_text(cells).drop_nulls().unique(maintain_order=True).head(1000)
    return {
        cell: first.setdefault(key, cell.strip())
        for cell in distinct
        if (key := class_key(cell)) not in BLANKS
    }


def class_values(cells: pl.Series) -> list[str]:
    values = list(dict.fromkeys(spellings(cells).values()))
    if len(values) > 2:
        raise InvalidInput(
            f"Column {quoted(cells.name)} has more than two classes: {listed(values, 12)}. "
            "Map them to two, and leave unlabelled rows blank."
        )
    return values


def flag_answers(
    sample: pl.DataFrame, columns: list[Column], given: Collection[str], reading: Reading
) -> list[Column]:
    """Marks the columns that look like the answer. One named so outright is ignored, unless given a role."""
    answers = [_classes(sample[column.name]) for column in columns if column.kind == "label"]
    flagged = []
    for column in columns:
        update: Mapping[str, object] = {}
        cells = sample[column.name]
        if column.kind in ("number", "category") and cells.head(200).n_unique() <= 12:
            two_valued = len(set(spellings(cells).values())) <= 2
            if two_valued and _SURE_NAME.fullmatch(column.name) and column.name not in given:
                update = {"looks_like_answer": True, "kind": "ignored"}
                reading.note(
                    f"Column {quoted(column.name)} looks like the answer, so it is no feature. "
                    "Name it as label_column to start from it, or give it a role to use it."
                )
            elif (two_valued and _LIKELY_NAME.fullmatch(column.name)) or any(
                _tells(cells, each) for each in answers
            ):
                update = {"looks_like_answer": True}
                reading.note(
                    f"Column {quoted(column.name)} may give away the answer. "
                    "Ignore it if new rows will not have it."
                )
        elif column.kind == "ignored" and len(column.samples) in (1, 2):  # so that a card does not show it
            named = _SURE_NAME.fullmatch(column.name) or _LIKELY_NAME.fullmatch(column.name)
            update = {"looks_like_answer": bool(named)}
        flagged.append(column.model_copy(update=update))
    return flagged


def _classes(cells: pl.Series) -> pl.Series:
    return as_text(cells).replace_strict(spellings(cells), default=None, return_dtype=pl.String)


def _tells(cells: pl.Series, answers: pl.Series) -> bool:
    """Whether a column of few levels settles the class of all but a few of the rarer class."""
    known = pl.DataFrame({"level": to_levels(cells), "answer": answers}).drop_nulls()
    rarer = known.height - known["answer"].unique_counts().to_numpy().max(initial=0)
    agreeing = known.group_by("level", "answer").len().group_by("level").agg(pl.col("len").max())["len"].sum()
    return bool(rarer >= 10 and known.height - agreeing <= 0.02 * rarer)
