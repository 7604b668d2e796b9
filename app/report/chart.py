"""Lays out the progress curve. Places are percentages of the plot, from its top left corner."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from halfwise.app.schemas.quality import ProgressPoint


class Chart(NamedTuple):
    line: list[tuple[float, float]]
    across: list[tuple[float, str]]  # ticks, with their text
    up: list[tuple[float, str]]


def chart_of(points: Sequence[ProgressPoint]) -> Chart | None:
    """Labels go on a log scale, on which each doubling is as wide."""
    if len(points) < 2:
        return None
    first, last = points[0].labels, points[-1].labels
    highest = max(point.changed for point in points)
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.25) if 4 * step >= highest)
    steps = max(math.ceil(highest / step), 1)

    def x(labels: int) -> float:
        return round(100 * math.log(labels / first) / math.log(last / first), 2)

    def y(share: float) -> float:
        return round(100 - 100 * share / (step * steps), 2)

    round_counts = (digit * 10**power for power in range(1, 7) for digit in (1, 2, 5))
    ticks = [first, *(count for count in round_counts if 12 < x(count) < 88), last]
    return Chart(
        line=[(x(point.labels), y(point.changed)) for point in points],
        across=[(x(count), f"{count:,}") for count in ticks],
        up=[(y(step * number), f"{step * number:.0%}") for number in range(steps + 1)],
    )
