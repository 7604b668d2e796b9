"""Small synthetic tables with a known rule."""

import numpy as np
import polars as pl


def people(rows=400, seed=0):
    """Numbers with gaps and a category. `truth` follows from them, with no noise."""
    rng = np.random.default_rng(seed)
    age, income = rng.uniform(20, 70, rows).round(1), rng.normal(50, 12, rows).round(2)
    job = rng.choice(["clerk", "nurse", "pilot"], rows)
    hours = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(38, 5, rows).round(1))
    score = (age - 45) / 14 + (income - 50) / 12 + (job == "pilot") - 1 / 3
    frame = pl.DataFrame(
        {
            "key": [f"p{row:04}" for row in range(rows)],
            "age": age,
            "income": income,
            "job": job,
            "hours": hours,
            "truth": np.where(score > 0, "yes", "no"),
        }
    )
    return frame.fill_nan(None)


def truth_by_key(frame):
    return {key: 1 if truth == "yes" else -1 for key, truth in frame.select("key", "truth").iter_rows()}
