import math

import numpy as np
import pytest

from halfwise.core.models.halfspace import Halfspace
from halfwise.core.quality import checks
from halfwise.core.quality.readings import Reading, checkpoints
from halfwise.core.quality.signal import Foresight
from halfwise.core.quality.stopping import hunt, outlook
from halfwise.core.sources.pool import scaled_pool

PROVEN = Foresight(50, 25)


def reading(labels=160, positives=80, predicted_positive=0.4, changed=0.01, foresight=PROVEN):
    return Reading(labels, labels, labels, positives, "", predicted_positive, changed, foresight)


@pytest.mark.parametrize(
    ("now", "agreed", "verdict"),
    [
        (reading(), [], "settled"),
        (reading(changed=0.08), [], "improving"),
        (reading(labels=30, positives=15, changed=0), [], "too_early"),
        (reading(foresight=Foresight()), [], "too_early"),
        (reading(foresight=Foresight()), [True] * 9, "settled"),
        (reading(foresight=Foresight()), [True, False] * 12, "no_signal"),
        (reading(foresight=Foresight(17, 25), changed=0.08), [], "too_early"),
        (reading(positives=4), [], "one_class"),
        (reading(positives=157), [], "one_class"),
        (reading(predicted_positive=0, changed=0), [], "one_class"),
        (reading(predicted_positive=0.005, changed=0.004), [], "improving"),
    ],
)
def test_verdicts(now, agreed, verdict):
    assert outlook([now], agreed, math.inf).verdict == verdict


@pytest.mark.parametrize(
    ("labels", "changed", "needed"),
    [
        (34, 0.01, False),
        (40, 0.01, True),
        (160, 0.01, True),
        (160, 0.018, True),
        (160, 0.15, False),
        (320, 0.06, True),
        (320, 0.15, True),
    ],
)
def test_checks_are_called_for_before_a_stop_and_once_a_signal_is_overdue(labels, changed, needed):
    assert (
        outlook([reading(labels, 20, changed=changed, foresight=Foresight())], [], 5000).needs_checks
        == needed
    )
    assert not outlook([reading(labels, 20, changed=changed)], [], 5000).needs_checks


def test_a_pool_that_is_nearly_used_up_has_little_left_to_give():
    plenty, few = (outlook([reading(changed=0.08)], [], items) for items in (5000, 180))
    assert few.verdict == "settled"
    assert few.gain_next_100 < plenty.gain_next_100 / 3


def test_kinds_of_answers_are_counted_apart():
    found = checkpoints(["imported"] * 500 + ["asked"] * 12 + ["audit"] * 20)
    assert found == [(500, 0), (510, 10), (512, 12), (532, 12)]
    assert checkpoints([]) == []


@pytest.mark.parametrize("yes", [0.5, 0.2, 0.97])
def test_coin_flips_seldom_pass_the_checks(yes):
    said = np.random.default_rng(0).random((1000, checks.MOST)) < yes
    agreed = said == np.arange(checks.MOST) % 2
    assert np.mean([*map(checks.passed, agreed)]) <= 0.012
    assert np.mean([*map(checks.failed, agreed)]) >= 0.98


def test_checks_wait_for_their_start_and_end_once_they_are_passed():
    assert checks.owed(-1, []) == 0
    assert checks.owed(0, []) == 1
    assert checks.owed(0, [], pending=1) == 0
    assert checks.owed(10**6, [True] * 9) == 0
    assert checks.owed(10**6, [False] * checks.MOST) == 0


def test_checks_are_the_surest_free_items_of_each_class_in_turn():
    pool, _ = scaled_pool(np.linspace(-1, 1, 50)[:, None])
    chosen = checks.choose(Halfspace(np.ones(1)), pool, range(3, 6), {*range(5)}, np.random.default_rng(0))
    assert [expected for _, expected in chosen] == [1, -1, 1]
    assert [query.item if expected < 0 else query.item > 45 for query, expected in chosen] == [True, 5, True]


def foresight_of(labels, chances):
    foresight = Foresight()
    for end in range(20, len(labels) + 1, 20):
        foresight = foresight.after(chances[end - 20 : end], labels[:end])
    return foresight


@pytest.mark.parametrize("yes", [0.5, 0.03])
def test_predictions_that_follow_past_answers_show_no_foresight(yes):
    rng, scores = np.random.default_rng(0), []
    for _ in range(200):
        labels = np.where(rng.random(300) < yes, 1.0, -1.0)
        found = foresight_of(labels, 0.5 - 0.2 * np.roll(labels, 1) + rng.normal(0, 0.1, 300))
        scores.append(found.score / math.sqrt(found.variance))
    assert np.mean(scores) < 0.3
    assert max(scores) < 3.5


def test_real_predictions_show_foresight():
    rng = np.random.default_rng(0)
    chances = rng.random(200)
    assert foresight_of(np.where(rng.random(200) < chances, 1.0, -1.0), chances).is_proven


@pytest.mark.parametrize(
    ("labels", "verdict"),
    [
        ([1] * 20, "too_early"),
        ([1] * 2 + [-1] * 300, "one_class"),
        ([1] * 30 + [-1] * 60, "improving"),
        ([1] * 30 + [-1] * 100, "settled"),
        ([1, -1, -1] * 200 + [-1] * 100, "improving"),
    ],
)
def test_a_hunt_ends_after_a_dry_spell_that_grows_with_it(labels, verdict):
    assert hunt(labels, labels.count(1)).verdict == verdict
