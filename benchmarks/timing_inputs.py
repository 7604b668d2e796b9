"""The inputs of the timing table: synthetic, each extreme in one way, and none of them tuned to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.serving import gaussian_rows


class Case(NamedTuple):
    table: Callable  # gives a frame, and each row's true label
    labels: int = 100
    annotators: int = 1
    sessions: int = 1


def numbers(rows, columns):
    x, truth = gaussian_rows(rows, columns, seed=7)
    return pl.DataFrame(x, [f"x{place}" for place in range(columns)], orient="row"), truth


def texts(rows):
    """Thirty words each, as frequent as Zipf's law says. A fifth of them lean to the text's class."""
    rng = np.random.default_rng(7)
    words = np.array(["".join(rng.choice(list("etaoinshrdlu"), 7)) for _ in range(30_000)])
    truth = rng.choice([-1, 1], rows)
    drawn = rng.zipf(1.2, (rows, 30)) % 29_000
    drawn[:, :6] = 29_000 + rng.zipf(1.5, (rows, 6)) % 500 + 500 * (truth[:, None] > 0)
    return pl.DataFrame({"text": [" ".join(row) for row in words[rng.permuted(drawn, axis=1)]]}), truth


def with_category(rows, values):
    frame, truth = numbers(rows, 5)
    shops = np.random.default_rng(8).integers(values, size=rows)
    return frame.with_columns(shop=pl.Series([f"shop-{shop}" for shop in shops])), truth


CASES = {
    "1,000 × 5": Case(lambda: numbers(1000, 5)),
    "2M × 20": Case(lambda: numbers(2_000_000, 20)),
    "20,000 × 1,536": Case(lambda: numbers(20_000, 1536)),
    "50,000 texts": Case(lambda: texts(50_000)),
    "10,000 categories": Case(lambda: with_category(100_000, 10_000)),
    "20,000 labels, 200 people": Case(lambda: numbers(100_000, 20), labels=20_000, annotators=200),
    "1,000 sessions": Case(lambda: numbers(10_000, 20), sessions=1000),
}
