"""Whether more labels are worth their price. `benchmarks.stopping` checks the rules and their constants."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halfwise.core.quality import checks
from halfwise.core.quality.readings import Reading
from halfwise.core.quality.terms import Verdict

LEAST_CHOSEN, CHECKS_FROM = 57, 40  # rungs of the ladder
LEAST_OF_EACH = 10  # answers of each class
# By the chosen labels, the share of predictions that may still change. A model that is calm early has an
# easy task, but later it may only have stalled. Later still, most change is a boundary that trembles.
SETTLED = {57: 0.02, 200: 0.013, 800: 0.05, 3200: 0.08}
OF_RARER_CLASS = 0.25  # nor may it be more than this part of the rarer class
NEARLY = 1.5  # Within so many times the limit checks begin, so that they have passed once it is reached.
GAIN_PER_CHANGE = 0.13  # most changes near the boundary trade one mistake for another
DOUBT_FROM = 220  # labels, by which a signal should have shown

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
    if not (now and now.chosen >= CHECKS_FROM):
        return Outlook("too_early", signal)
    is_early, overdue = now.chosen < LEAST_CHOSEN, now.chosen >= DOUBT_FROM
    rarer = min(now.predicted_positive, 1 - now.predicted_positive)
    if not rarer:
        return Outlook("too_early" if is_early else "one_class", signal, needs_checks=overdue and not signal)

    # An audit's readings come between the others, and add no chosen label.
    lately = [*{one.chosen: one.changed or 0.0 for one in readings}.values()][-4:]
    change = sum(lately) / len(lately)

    def doublings(more: float) -> float:
        return math.log2(1 + min(more, max(items - now.items, 0)) / now.chosen)

    limit = math.exp(np.interp(math.log(now.chosen), np.log([*SETTLED]), np.log([*SETTLED.values()])))
    unrest = doublings(3 * now.chosen) / 2 * change / min(limit, OF_RARER_CLASS * rarer)
    if is_early:
        return Outlook("too_early", signal, needs_checks=unrest < NEARLY and not signal)
    gain = GAIN_PER_CHANGE * change * math.sqrt(200 / now.chosen) * doublings(100)
    if signal and unrest < 1:  # To have settled is some evidence too, so a likely signal will do.
        return Outlook("settled", signal, gain)
    if proven or checks.passed(agreed):
        return Outlook("improving", signal, gain)
    return Outlook("too_early", signal, gain, needs_checks=not signal and (unrest < NEARLY or overdue))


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
