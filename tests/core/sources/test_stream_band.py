from typing import get_args

import numpy as np
import pytest
from scipy.stats import ks_2samp

from halfwise.core.sources.stream import Distribution, Stream
from halfwise.core.sources.stream_band import draw

every_distribution = pytest.mark.parametrize("distribution", get_args(Distribution))


def reference(distribution, count, d, rng):
    if distribution == "laplace":
        return rng.laplace(scale=np.sqrt(0.5), size=(count, d))
    if distribution == "logistic":
        return rng.logistic(scale=np.sqrt(3) / np.pi, size=(count, d))
    if distribution == "gaussian":
        return rng.standard_normal((count, d))
    cube = rng.uniform(-1, 1, (count, d))
    return np.sqrt(d + 2) * cube[np.linalg.norm(cube, axis=1) <= 1]


@every_distribution
def test_a_stream_is_isotropic(distribution):
    x = draw(Stream(distribution=distribution, dimension=5), 50_000, np.random.default_rng(0))
    np.testing.assert_allclose(x.mean(axis=0), 0, atol=0.02)
    np.testing.assert_allclose(np.cov(x.T), np.eye(5), atol=0.04)


@every_distribution
@pytest.mark.parametrize("direction", [(0.6, -0.8), (0.6, 0.0, -0.64, 0.48)])
@pytest.mark.parametrize(("width", "drawn"), [(0.03, 0.03), (0.9, 0.9), (1.5, 1.5), (0.03, 1e-9)])
def test_a_band_matches_plain_rejection(distribution, direction, width, drawn):
    """The last case: once a band is thin, making it thinner changes nothing but the margin's scale."""
    rng, direction = np.random.default_rng(0), np.array(direction)
    plain = reference(distribution, int(20_000 / width), len(direction), rng)
    plain = plain[np.abs(plain @ direction) <= width]
    ours = draw(
        Stream(distribution=distribution, dimension=len(direction)), 20_000, rng, 3 * direction, drawn
    )
    assert np.abs(ours @ direction).max() <= drawn * 1.01
    views = [(ours @ direction / drawn, plain @ direction / width)]
    views += zip(ours.T, plain.T, strict=True)
    views.append((np.linalg.norm(ours, axis=1), np.linalg.norm(plain, axis=1)))
    assert min(ks_2samp(*view, method="asymp").pvalue for view in views) > 1e-4
