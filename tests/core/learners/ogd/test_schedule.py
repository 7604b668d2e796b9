import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from halfwise.core.errors import TooLarge
from halfwise.core.learners.ogd.schedule import MAX_LABELS, Schedule, make_schedule
from halfwise.core.learners.ogd.settings import GeometricTsybakov, Massart, OgdSettings, Tsybakov


def test_the_headline_task_takes_the_documented_labels():
    assert make_schedule(20, OgdSettings(noise=Massart(eta=0.2), epsilon=0.01, delta=0.05)).labels == 1071


@pytest.mark.parametrize(
    ("noise", "labels_power", "band_power"),
    [
        (Massart(eta=0.3), 0, 1),
        (Tsybakov(alpha=0.75), 1, 1.5),
        (GeometricTsybakov(alpha=0.5), 2, 2),
    ],
)
def test_phases_follow_the_theory(noise, labels_power, band_power):
    *_, wide, narrow = make_schedule(50, OgdSettings(noise=noise, epsilon=1 / 128)).phases
    assert (wide.angle, narrow.angle) == pytest.approx((math.pi / 64, math.pi / 128))
    assert narrow.labels / wide.labels == pytest.approx(2**labels_power, rel=0.01)
    assert wide.band / narrow.band == pytest.approx(2**band_power)


def test_the_default_tsybakov_scale_is_the_documented_one():
    default, given = (make_schedule(5, OgdSettings(noise=Tsybakov(alpha=0.8, scale=a))) for a in (None, 16))
    assert default.labels == given.labels


@pytest.mark.parametrize(
    ("noise", "reason"),
    [
        ({"model": "massart", "eta": 0.5}, "wrong half the time"),
        ({"model": "massart", "eta": math.nan}, "finite"),
        ({"model": "tsybakov", "alpha": 0.5}, "no bound"),
        ({"model": "geometric_tsybakov", "alpha": 1}, "less than 1"),
    ],
)
def test_impossible_noise_is_refused_with_the_reason(noise, reason):
    with pytest.raises(ValidationError, match=reason):
        OgdSettings(noise=noise)


@pytest.mark.parametrize(
    "noise", [Massart(eta=0.49999), Tsybakov(alpha=0.5001), GeometricTsybakov(alpha=0.1)]
)
def test_billions_of_labels_are_refused(noise):
    with pytest.raises(TooLarge, match="100,000,000"):
        make_schedule(20, OgdSettings(noise=noise, epsilon=0.01))


SCALES = st.floats(1e-6, 1e6)
NOISES = st.one_of(
    st.builds(Massart, eta=st.floats(0, 0.5, exclude_max=True)),
    st.builds(
        Tsybakov, alpha=st.floats(0.5, 1, exclude_min=True, exclude_max=True), scale=st.none() | SCALES
    ),
    st.builds(GeometricTsybakov, alpha=st.floats(0.01, 1, exclude_max=True), scale=SCALES),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(2, 5000), NOISES, st.floats(1e-9, 0.499), st.floats(1e-12, 0.999))
def test_any_settings_give_a_storable_schedule_or_a_refusal(dimension, noise, epsilon, delta):
    try:
        schedule = make_schedule(dimension, OgdSettings(noise=noise, epsilon=epsilon, delta=delta))
    except TooLarge:
        return
    assert schedule.labels <= MAX_LABELS
    assert schedule.phases[-1].angle <= math.pi * epsilon * (1 + 1e-9)
    assert Schedule.model_validate_json(schedule.model_dump_json()) == schedule
