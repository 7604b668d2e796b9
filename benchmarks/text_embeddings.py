"""The sentence embeddings of the benchmark texts, computed once. Run it to fill the cache."""

import time

import numpy as np
import polars as pl

from benchmarks.data import CACHE, DATA
from halfwise.app.encoding.sentence_model import DEFAULT_MODEL, load_sentence_model

FILES = {
    path.name.split(".")[0]: path for path in [*DATA.glob("text/*.parquet"), *DATA.glob("crowd/*.items.*")]
}


def embeddings(name: str) -> np.ndarray:
    """One unit row for each row of the set's file."""
    path = CACHE / "embeddings" / f"{name}.npy"
    if not path.exists():
        vectors = load_sentence_model(DEFAULT_MODEL).embed(pl.read_parquet(FILES[name])["text"].to_list())
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors)
    return np.load(path)


if __name__ == "__main__":
    for name in FILES:
        start = time.process_time()
        print(name, embeddings(name).shape, f"{time.process_time() - start:.0f} s of CPU", flush=True)
