"""Whether more labels are worth their price. `benchmarks.stopping` checks the rules and their constants."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from halfwise.core.quality import checks
from halfwise.core.quality.readings import Reading
from halfwise.core.quality.terms import Verdict

LEAST_CHOSEN = 57  # a rung of the ladder
LEAST_OF_EACH = 10  # answers of each class
SETTLED = 0.02  # the share of predictions that may still change, at 200 labels
OF_RARER_CLASS = 0.25  # nor may it be more than this part of the rarer class
GAIN_PER_CHANGE = 0.13  # most changes near the boundary trade one mistake for another
RESTLESS, RESTLESS_FROM = 0.11, 220  # so much change, after so many labels, smells of coin flips

LEAST_FOUND = 5
WINDOW = 100


@dataclass(frozen=True, slots=True)
class Outlook:
    verdict: Verdict
    has_signal: bool
    gain_next_100: float | None = None  # if there is a signal
    needs_checks: bool = False


def outlook(readings: Sequence[Reading], agreed: Sequence[bool], items: float) -> Outlook:
    """`agreed` says of each check whether it was answered as expected, and `items` is the pool's size."""
    now = readings[-1] if readings else None
    proven, likely = (now.foresight.is_proven, now.foresight.is_likely) if now else (False, False)
    failed = checks.failed(agreed) and not proven
    signal = not failed and (likely or checks.look_good(agreed))
    if now and now.labels >= LEAST_CHOSEN and now.rarer_answers < LEAST_OF_EACH:
        return Outlook("one_class", signal)
    if failed:
        return Outlook("no_signal", signal)
    if not (now and now.chosen >= LEAST_CHOSEN):
        return Outlook("too_early", signal)
    rarer = min(now.predicted_positive, 1 - now.predicted_positive)
    if not rarer:
        return Outlook("one_class", signal, needs_checks=not signal and now.chosen >= RESTLESS_FROM)

    # An audit's readings come between the others, and add no chosen label.
    lately = [*{one.chosen: one.changed or 0.0 for one in readings}.values()][-2:]
    change = sum(lately) / len(lately)

    def doublings(more: float) -> float:
        return math.log2(1 + min(more, max(items - now.items, 0)) / now.chosen)

    # The later a change, the more of it is the boundary trembling, which gains nothing.
    real_change = change * math.sqrt(200 / now.chosen)
    room = doublings(3 * now.chosen) / 2
    settled = room * real_change < SETTLED and room * change < OF_RARER_CLASS * rarer
    gain = GAIN_PER_CHANGE * real_change * doublings(100)
    if signal and settled:  # To have settled is some evidence too, so a likely signal will do.
        return Outlook("settled", signal, gain)
    if proven or checks.passed(agreed):
        return Outlook("improving", signal, gain)
    restless = now.chosen >= RESTLESS_FROM and change > RESTLESS * RESTLESS_FROM / now.chosen
    return Outlook("too_early", signal, gain, needs_checks=not signal and (settled or restless))


@dataclass(frozen=True, slots=True)
class Hunt:
    verdict: Verdict
    window: int  # how many of the latest answers were looked at
    found_lately: int
    positives_next_100: float | None = None


def hunt(labels: Sequence[int], found: int) -> Hunt:
    """For the goal of finding positives. `labels` are the first answers to the learner's queries."""
    window = min(len(labels), max(WINDOW, len(labels) // 3))
    lately = sum(label > 0 for label in labels[len(labels) - window :])
    if len(labels) < LEAST_CHOSEN:
        return Hunt("too_early", window, lately)
    if found < LEAST_FOUND:
        return Hunt("one_class", window, lately)
    last = labels[-min(WINDOW, len(labels) // 2) :]
    dry = window >= WINDOW and lately <= found // 100
    return Hunt(
        "settled" if dry else "improving", window, lately, 100 * sum(one > 0 for one in last) / len(last)
    )
