"""Labels saved on text with 20% of the answers flipped, against margin sampling with logistic regression.

uv run --group bench --extra text python -m benchmarks.text
"""

from collections.abc import Iterator
from functools import cached_property

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from scipy.sparse import issparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.data import CACHE, DATA, IMAGES
from benchmarks.text_embeddings import embeddings
from halfwise.app.pools.prepared import load_pool
from halfwise.core.arrays import Features, Floats
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation.peers import Peer
from halfwise.core.simulation.saving import CHECKPOINTS, combine, error, saving
from halfwise.core.sources.pool import Pool

SETS = ("sms_spam", "subjectivity", "movie_polarity")
SEEDS = range(8)
# Each by its name in `Trial`. Ours with `both` is the default with the `text` extra, and `words` without.
OURS = ("both", "embedding", "words")
THEIRS = ("embedding", "tf_idf")


class Trial:
    """The protocol of the tables: 8,000 rows at most, of which the first 60% are the pool."""

    def __init__(self, name: str, seed: int) -> None:
        table = pl.read_parquet(DATA / "text" / f"{name}.parquet")
        rng = np.random.default_rng(seed)
        kept = rng.permutation(len(table))[:8000]
        self.name, self.seed, self.size = name, seed, int(0.6 * len(kept))
        self.texts, self.embedding = table[kept].select("text"), embeddings(name)[kept]
        truth, self.truth = np.split(np.where(table["label"].to_numpy()[kept] > 0, 1, -1), [self.size])
        self.answers = np.where(rng.random(self.size) < 0.2, -truth, truth)

    @cached_property
    def words(self) -> Features:
        return load_pool(self.texts[: self.size]).encoder.transform(self.texts)

    @property
    def both(self) -> Features:
        """What the encoder gives with the default model, but with the embedding from the cache."""
        return np.hstack([self.words, self.embedding])

    @property
    def tf_idf(self) -> Floats:
        vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
        return vectorizer.fit(self.texts["text"][: self.size]).transform(self.texts["text"])

    def ours(self, features: str) -> Iterator[float]:
        x = getattr(self, features)
        rows = np.flatnonzero(self.texts["text"][: self.size].is_first_distinct())
        learner = Adaptive(Pool(x[rows], ("embedding",) * x.shape[1]), seed=self.seed)
        for labels in range(1, CHECKPOINTS[-1] + 1):
            (query,) = learner.ask()
            learner.tell(Answer(query, int(self.answers[rows[query.item]])))
            if labels in CHECKPOINTS:
                yield error(learner.model().scores(x[self.size :]), self.truth)

    def theirs(self, features: str) -> Floats:
        path = CACHE / "text_peers" / f"{features}.{self.name}.{self.seed}.npy"
        if not path.exists():
            x = getattr(self, features)

            def fit(rows, labels):  # a row is given by its number, since a sparse matrix has no length
                # A term that no labelled text has gets no weight, so it is quicker to leave it out.
                used = np.unique(x[rows].indices) if issparse(x) else slice(None)
                fitted, weights = (
                    LogisticRegression().fit(x[rows][:, used], labels),
                    np.zeros(x.shape[1], x.dtype),
                )
                weights[used] = fitted.coef_[0]
                scores = x @ weights + fitted.intercept_[0]
                return lambda rows: scores[rows.astype(int)]

            pool, test = np.split(np.arange(x.shape[0]), [self.size])
            scorers = Peer(lambda: fit).run(pool, self.answers, CHECKPOINTS, np.random.default_rng(self.seed))
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, [error(scorer(test), self.truth) for scorer in scorers])
        return np.load(path)


def curves(name: str) -> dict[str, Floats]:
    runs = []
    for trial in (Trial(name, seed) for seed in SEEDS):
        ours = {f"Halfwise, {features}": list(trial.ours(features)) for features in OURS}
        runs.append(ours | {f"margin-lr, {features}": trial.theirs(features) for features in THEIRS})
    return {method: np.mean([run[method] for run in runs], axis=0) for method in runs[0]}


def plot(results: dict[str, dict[str, Floats]]) -> None:
    figure, panels = plt.subplots(1, len(SETS), figsize=(10, 3.2), layout="constrained")
    colours = {"both": "C0", "embedding": "C1", "words": "C2", "tf_idf": "C2"}
    for name, panel in zip(SETS, panels, strict=True):
        for method, curve in results[name].items():
            style = "-" if method.startswith("Halfwise") else ":"
            panel.plot(CHECKPOINTS, curve, style, color=colours[method.split()[1]], label=method)
        panel.set(title=name, xlabel="labels")
    panels[0].set(ylabel="test error, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(IMAGES / "text.png", dpi=90)


if __name__ == "__main__":
    results = {name: curves(name) for name in SETS}
    results["combined"] = {each: combine([results[name][each] for name in SETS]) for each in results[SETS[0]]}
    for name, methods in results.items():
        print(f"{name}: error at 40, 100, 200 and 400 labels; saving against margin-lr on", *THEIRS)
        for method, curve in methods.items():
            savings = [f"{saving(curve, methods[f'margin-lr, {each}']):.1f}x" for each in THEIRS]
            errors = [f"{curve[CHECKPOINTS.index(labels)]:5.1f}" for labels in (40, 100, 200, 400)]
            print(f"  {method:22}", *errors, *(savings if method.startswith("Halfwise") else []))
    plot(results)
