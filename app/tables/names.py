"""The names of columns, and how messages quote names and values."""

import unicodedata
from collections.abc import Collection, Iterable

from halfwise.core.errors import InvalidInput


def fold(text: str) -> str:
    """One spelling for all that differ only in case, surrounding space or Unicode form."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def name_by_place(place: int) -> str:
    return f"column_{place}"


def distinct_names(header: Iterable[str | None]) -> list[str]:
    """A blank name becomes `column_3` by its place, and the second `age` becomes `age_2`."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = stem = (cell or "").strip() or name_by_place(place)
        # Polars takes these for patterns that select other columns.
        if stem == "*" or (stem.startswith("^") and stem.endswith("$")):
            name = stem = f"{stem}_"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def find_columns(wanted: Iterable[str], names: Collection[str]) -> list[str]:
    """The name that the table gives to each wanted column. Letter case counts only where it must."""
    exact = set(names)
    found = []
    for name in wanted:
        matches = [name] if name in exact else [each for each in names if fold(each) == fold(name)]
        if len(matches) != 1:
            raise InvalidInput(f"There is no column {quoted(name)}. The columns are {listed(names, 20)}.")
        found += matches
    return found


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def listed(values: Collection[object], most: int = 8) -> str:
    shown = ", ".join(quoted(value) for value, _ in zip(values, range(most), strict=False))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"
