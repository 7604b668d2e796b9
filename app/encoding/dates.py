"""Reads dates in the ways that people and programs write them."""

from itertools import product

import polars as pl

from halfwise.app.tables.frames import tidy

_TIMES = ["", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %H:%M:%S%.f %#z", " %I:%M:%S %p", " %I:%M %p"]
_PLAIN_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y"]
_DAY_AND_MONTH = r"^\d\d?[-/.]\d\d?[-/.]\d"
_LONGEST = 60
_TRIMMINGS = {
    r"(\d)T(\d)": "${1} ${2}",
    r"\s?(Z|UTC|GMT)$": "",
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ": "",
    r"(\d)(?:st|nd|rd|th)\b|([a-z])\.": "${1}${2}",
    r",? +": " ",
    r"^(\w+ \d+) (\d\d:.*) (\d{4})$": "${1} ${3} ${2}",  # the year after the time, as C writes it
}


def to_dates(cells: pl.Series, day_first: bool) -> pl.Series:
    """Seconds since 1970 in UTC, and null where a cell is no date."""
    if cells.dtype.is_temporal():
        return (cells.dt.epoch("ms") / 1000).alias(cells.name)
    text = tidy(cells)
    distinct = text.filter(text.str.len_bytes() <= _LONGEST).unique()
    return text.replace_strict(distinct, _seconds(distinct, day_first), default=None, return_dtype=pl.Float64)


def _seconds(text: pl.Series, day_first: bool) -> pl.Series:
    for pattern, replacement in _TRIMMINGS.items():
        text = text.str.replace_all(pattern, replacement)
    order = ("%d", "%m") if day_first else ("%m", "%d")
    days = [*_PLAIN_DAYS, *(mark.join((*order, year)) for year in ("%Y", "%y") for mark in "/.-")]
    seconds = pl.repeat(None, len(text), dtype=pl.Float64, eager=True)
    unread = text.str.contains(r"^\w{1,9}[-/. ]\w{1,9}[-/. ]\d").arg_true()
    for day, time in product(days, _TIMES):
        if unread.is_empty():
            break
        dates = text.gather(unread).str.to_datetime(day + time, time_unit="ms", strict=False)
        read = (dates.dt.year() > 1000).fill_null(False)  # %Y would take 24 for the year 24
        seconds = seconds.scatter(unread.filter(read), dates.filter(read).dt.epoch("ms") / 1000)
        unread = unread.filter(~read)
    return seconds


def date_order(cells: pl.Series) -> tuple[bool | None, pl.Series]:
    """Whether the cells show the day to come first, and the rows whose meaning depends on it."""
    text = tidy(cells if cells.dtype == pl.String else cells.clear())
    rows = text.str.contains(_DAY_AND_MONTH).arg_true()
    month, day = (to_dates(text.gather(rows), first) for first in (False, True))
    doubtful = rows.filter(month != day)
    if day.count() != month.count():
        return day.count() > month.count(), doubtful
    # No country writes the month first with points.
    return text.gather(doubtful).str.contains(r"^\d+\.").any() or None, doubtful
