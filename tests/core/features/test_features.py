import numpy as np
import pytest

from halfwise.core.features.expansion import Expansion
from halfwise.core.features.graph import AnchorGraph
from halfwise.core.features.scaling import Scaling

NORMAL = np.random.default_rng(0).standard_normal((1000, 6))


def test_a_heavy_tail_becomes_gaussian_and_keeps_its_order():
    column = np.sort(np.exp(3 * NORMAL[:, :1]), axis=0)
    scaled = Scaling.fit(column).apply(column)[:, 0]
    assert (np.diff(scaled) >= 0).all()
    assert np.corrcoef(scaled, np.log(column[:, 0]))[0, 1] > 0.99


def test_unseen_and_missing_values_stay_in_range():
    scaling = Scaling.fit(np.column_stack([NORMAL[:, 0], 0.1 + 3e-17 * NORMAL[:, 1]]))
    scaled = scaling.apply(np.array([[1e300, 0.2], [np.nan, np.nan], [NORMAL[:, 0].max(), 0.1]]))
    assert scaled.tolist() == [[scaled[2, 0], 0], [0, 0], [scaled[2, 0], 0]]


def test_each_block_has_unit_variance_and_survives_storage():
    x = NORMAL.astype(np.float32)
    expansion = Expansion.fit(x, ("number",) * 3 + ("embedding",) * 3, linear=False)
    rows = expansion.apply(x)
    assert np.bincount(expansion.blocks, rows.var(axis=0)) == pytest.approx([1] * 4, abs=0.01)
    np.testing.assert_array_equal(Expansion.from_state(expansion.state()).apply(x), rows)


def test_a_category_of_two_levels_is_one_feature_and_an_unseen_level_counts_as_the_first():
    levels = np.eye(3, dtype=np.float32)
    x = np.hstack([NORMAL[:, :1], levels[np.arange(1000) % 2, :2], levels[np.arange(1000) % 3]], dtype="f4")
    expansion = Expansion.fit(x, ("number",) + ("indicator",) * 5, linear=True)
    assert (expansion.apply(x)[:, :6].std(axis=0) > 0).tolist() == [True, False, True, True, True, True]
    np.testing.assert_array_equal(expansion.apply(x[:1]), expansion.apply(x[:1] * [1, 0, 1, 1, 1, 1]))


def test_the_graphs_first_coordinate_tells_two_rings_apart():
    radius = 1 + np.arange(1000) % 2
    x = (NORMAL[:, :2] * (radius / np.linalg.norm(NORMAL[:, :2], axis=1))[:, None]).astype(np.float32)
    assert abs(np.corrcoef(AnchorGraph.fit(x).apply(x)[:, 0], radius)[0, 1]) > 0.9
