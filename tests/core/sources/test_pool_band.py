import numpy as np

from halfwise.core.models.halfspace import Halfspace
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.pool_band import draw_items

LINE = Pool(np.arange(3000, dtype=np.float32)[:, None], ("number",))
AT_1000 = Halfspace(np.ones(1), -1000.2)


def items(width, count, taken=(), seed=0):
    taken = np.array(taken, dtype=np.int64)
    return draw_items(LINE, AT_1000, width, count, taken, np.random.default_rng(seed)).tolist()


def test_items_in_the_band_are_equally_likely():
    drawn = np.array([items(2.5, 1, taken=[1000], seed=seed)[0] for seed in range(400)])
    values, counts = np.unique(drawn, return_counts=True)
    assert values.tolist() == [998, 999, 1001, 1002]
    assert counts.min() > 70


def test_an_empty_band_gives_the_nearest_free_items():
    assert items(0.01, 3, taken=[0, 999, 1000]) == [1001, 1002, 998]


def test_the_last_free_items_are_found():
    assert items(0.01, 5, taken=np.setdiff1d(np.arange(3000), [0, 2999])) == [0, 2999]
    assert items(0.01, 5, taken=np.arange(3000)) == []
