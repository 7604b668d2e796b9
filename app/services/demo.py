"""A pool to try Halfwise on, from the handwritten digits that scikit-learn ships.

They are the test set of "Optical Recognition of Handwritten Digits" (Alpaydin and Kaynak, 1998; UCI).
"""

from pathlib import Path

import numpy as np
import polars as pl

from halfwise.app.pools.ingest import ingest
from halfwise.app.pools.options import PoolOptions
from halfwise.app.schemas.pools import Pool
from halfwise.app.services import pools
from halfwise.app.services.workspace import Workspace

_KEY = "demo"  # a user's key is stored as a hash, so none is the same


def demo_pool(here: Workspace) -> Pool:
    return pools.get(here, pools.create(here, "Handwritten digits", _fill, _KEY))


def _fill(_scratch: Path, folder: Path) -> None:
    from sklearn.datasets import load_digits

    digits = load_digits()
    rows = pl.DataFrame(digits.data.astype(np.int8), digits.feature_names, orient="row")
    rows = rows.with_columns(parity=pl.Series(np.where(digits.target % 2, "odd", "even")))
    ingest(rows, None, PoolOptions(truth_column="parity"), folder)
