import numpy as np
import pytest

from halfwise.core.simulation.passive import fewest_mistakes


def noisy_rows(count, dimension, seed):
    """Rows y·x for the target (1, 0, …), with a fifth of the labels flipped."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((count, dimension))
    return x * (np.sign(x[:, 0]) * np.where(rng.random(count) < 0.2, -1, 1))[:, None]


@pytest.mark.parametrize("count", [1, 2, 7, 60])
def test_in_two_dimensions_no_direction_does_better(count):
    signed = noisy_rows(count, 2, seed=count)
    angles = np.linspace(0, 2 * np.pi, 20_000)
    fewest = (signed @ [np.cos(angles), np.sin(angles)] <= 0).sum(axis=0).min()
    assert (signed @ fewest_mistakes(signed) <= 0).sum() == fewest


@pytest.mark.parametrize("seed", range(3))
def test_in_more_it_fits_the_sample_better_than_the_target_does(seed):
    signed = noisy_rows(2000, 10, seed)
    weights = fewest_mistakes(signed)
    assert (signed @ weights <= 0).sum() < (signed[:, 0] <= 0).sum()
    assert weights[0] > 0.99
