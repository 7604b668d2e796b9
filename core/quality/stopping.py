"""Whether more labels are worth their price. The constants come from `benchmarks.stopping`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from halfwise.core.quality import checks
from halfwise.core.quality.readings import Reading
from halfwise.core.quality.terms import Verdict

LEAST_CHOSEN = 40
LEAST_OF_EACH = 10  # answers of each class
SETTLED = 0.012
FAILED_CHECKS = 10  # so many that favour chance, or thrice as many that prove nothing
GAIN_PER_DOUBLING = 0.3

LEAST_FOUND = 5
WINDOW = 100


@dataclass(frozen=True, slots=True)
class Outlook:
    verdict: Verdict
    gain_next_100: float | None = None
    proven: bool = False  # whether the answers have been told from chance


def outlook(readings: Sequence[Reading], agreed: Sequence[bool], items: float) -> Outlook:
    """`agreed` says of each check whether it was answered as expected, and `items` is the pool's size."""
    if not readings:
        return Outlook("too_early")
    now = readings[-1]
    proven = now.foresight.is_proven or checks.passed(agreed)
    if (
        now.labels >= LEAST_CHOSEN
        and min(now.positive_answers, now.labels - now.positive_answers) < LEAST_OF_EACH
    ):
        return Outlook("one_class", proven=proven)
    if not proven and _checks_failed(agreed):
        return Outlook("no_signal")
    if now.chosen < LEAST_CHOSEN or now.improved is None or not proven:
        return Outlook("too_early", proven=proven)
    gain = GAIN_PER_DOUBLING * now.improved * math.log2(1 + 100 / now.chosen)
    return Outlook("settled" if now.improved < SETTLED else "improving", gain, proven)


def _checks_failed(agreed: Sequence[bool]) -> bool:
    return len(agreed) >= 3 * FAILED_CHECKS or (
        len(agreed) >= FAILED_CHECKS and checks.wealth(agreed)[-1] < 1
    )


@dataclass(frozen=True, slots=True)
class Hunt:
    verdict: Verdict
    found: int
    window: int  # how many of the latest answers were looked at
    found_lately: int
    positives_next_100: float | None


def hunt(labels: Sequence[int], found: int) -> Hunt:
    """For the goal of finding positives. `labels` are the first answers to the learner's queries."""
    window = min(len(labels), max(WINDOW, len(labels) // 3))
    lately = sum(label > 0 for label in labels[len(labels) - window :])
    if len(labels) < LEAST_CHOSEN:
        return Hunt("too_early", found, window, lately, None)
    last = labels[-min(WINDOW, len(labels) // 2) :]
    forecast = 100 * sum(label > 0 for label in last) / len(last)
    if found < LEAST_FOUND:
        return Hunt("one_class", found, window, lately, None)
    dry = window >= WINDOW and lately <= found // 100
    return Hunt("settled" if dry else "improving", found, window, lately, forecast)
