"""The time and memory that `halfwise fit` takes on a large synthetic file with 20% of its labels flipped.

python -m benchmarks.wrong_labels_large [ROWS]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import halfwise
from tests.support.server import HALFWISE

COLUMNS = 30


def table(rows: int, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """Gaussian columns, and the truth by a curved rule on six of them."""
    x = np.random.default_rng(seed).normal(size=(rows, COLUMNS)).round(3)
    return pl.DataFrame(x), x[:, :3].sum(axis=1) + x[:, 3] * x[:, 4] + 2 * np.sin(2 * x[:, 5]) > 0


def main(rows: int = 200_000) -> None:
    frame, truth = table(rows, seed=0)
    flipped = np.random.default_rng(1).random(rows) < 0.2
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.with_columns(y=pl.Series(truth != flipped)).write_csv(folder / "rows.csv")
        subprocess.run([HALFWISE, "fit", "rows.csv", "--label-column", "y"], cwd=folder, check=True)
        suspects = pl.read_csv(folder / "rows.suspects.csv")["item_id"].to_numpy()
        test, test_truth = table(20_000, seed=2)
        error = np.mean(halfwise.load(folder / "rows.halfwise").predict(test) != test_truth)
    used, found = resource.getrusage(resource.RUSAGE_CHILDREN), flipped[suspects].sum()
    print(f"{rows:,} rows: {used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss / 2**20:.1f} GiB")
    print(
        f"{found / len(suspects):.1%} of suspects are flipped, and {found / flipped.sum():.1%} of flips found"
    )
    print(f"test error {error:.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
