"""Pydantic's findings as plain sentences."""

from collections.abc import Sequence

from pydantic_core import ErrorDetails


def explain(faults: Sequence[ErrorDetails]) -> str:
    return " ".join(map(_sentence, faults[:5]))


def _sentence(fault: ErrorDetails) -> str:
    place = ".".join(str(part)[:100] for part in fault["loc"])
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {message}." if place else f"{message}."
