"""The two classes, and the ways in which people write a label."""

import re
from collections.abc import Sequence
from typing import Literal

from halfwise.app.tables.names import fold, listed, quoted
from halfwise.core.errors import InvalidInput

DEFAULT_CLASSES = ("negative", "positive")

_SIGNS: dict[str, Literal[1, -1]] = {"1": 1, "true": 1, "-1": -1, "0": -1, "false": -1}
_PAIRS = [
    *[("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), DEFAULT_CLASSES],
    *[("neg", "pos"), ("ham", "spam"), ("irrelevant", "relevant"), ("exclude", "include")],
    *[("excluded", "included"), ("nein", "ja"), ("non", "oui")],
]
_DENIAL = re.compile(r"(?i)(not|non|no)[\W_]+(?=\w)")
_NEGATIVE = {negative for negative, _ in _PAIRS} | {"normal", "benign", "legit", "legitimate", "other", "ok"}


def class_key(value: object) -> str:
    """What the spellings of one class share: `Yes`, `yes ` and `YES`, or `1`, `+1` and `1.0`."""
    text = fold(str(value))
    whole = re.fullmatch(r"\+?(-?\d+)([.,]0*)?", text)
    return whole[1] if whole else text


def parse_label(value: object, classes: Sequence[str] = DEFAULT_CLASSES) -> Literal[1, -1]:
    """1 or -1 from 1, -1, 0, true, false or a class name. A string that names a class is that class."""
    key = class_key(value)
    if isinstance(value, str):
        negative, positive = map(class_key, classes)
        if key in (negative, positive):
            return 1 if key == positive else -1
    if key not in _SIGNS:
        raise InvalidInput(
            f"{quoted(value)} is no label. Give 1, -1 or one of the classes {listed(classes)}."
        )
    return _SIGNS[key]


def default_classes(values: Sequence[str]) -> tuple[str, str]:
    """(negative, positive) from the values of a column, of which there may be fewer than two."""
    if len(values) == 2:
        negative, positive = sorted(values, key=_order)
        return negative, positive
    if not values:
        return DEFAULT_CLASSES
    value, key = values[0], class_key(values[0])
    for negative, positive in _PAIRS:
        if key in (negative, positive):
            return (value, positive) if key == negative else (negative, value)
    if denial := _DENIAL.match(value):
        return value, value[denial.end() :]
    return (value, f"not {value}") if key in _NEGATIVE else (f"not {value}", value)


def _order(value: str) -> tuple[bool, float, str]:
    key = class_key(value)
    negative = key in _NEGATIVE or _DENIAL.match(key) is not None
    return not negative, float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else 0, key


def check_classes(column: str, values: Sequence[str], classes: Sequence[str]) -> None:
    """Refuse classes that do not say which value of a label or truth column is which."""
    try:
        fitting = len({parse_label(value, classes) for value in values}) == len(values)
    except InvalidInput:
        fitting = False
    if not fitting:
        raise InvalidInput(
            f"Column {quoted(column)} holds {listed(values)}, which are not the classes {listed(classes)}. "
            "Give its values as the classes, the negative one first."
        )
