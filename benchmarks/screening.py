"""Labels to find 95% of the relevant papers, against ASReview's default model.

uv run --group bench --extra text --with asreview==3.0.8 python -m benchmarks.screening
"""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.data import CACHE, DATA
from benchmarks.serving import print_header, print_row
from benchmarks.tables import NOISES
from benchmarks.text_embeddings import embeddings
from halfwise.app.pools.prepared import PreparedPool, load_pool
from halfwise.core.arrays import Features, Indices, Labels
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.sources.pool import Pool

NAME = "screening_nudging"
SEEDS = range(8)
RECALL = 0.95


@dataclass(frozen=True)
class Review:
    truth: Labels
    answers: Labels  # of the simulated reviewer
    start: list[int]  # a relevant and an irrelevant paper, as ASReview asks for

    @classmethod
    def draw(cls, noise: str, seed: int) -> "Review":
        truth = np.where(papers()["label"].to_numpy() > 0, 1, -1).astype(np.int8)
        rng = np.random.default_rng(seed)
        start = [int(rng.choice(np.flatnonzero(truth == label))) for label in (1, -1)]
        answers = np.where(rng.random(len(truth)) < NOISES[noise][0], -truth, truth)
        answers[start] = truth[start]
        return cls(truth, answers, start)

    def read(self, rows: Iterator[int]) -> Indices:
        """The rows up to the one with which enough truly relevant papers have been shown."""
        shown, wanted = [], np.ceil(RECALL * np.sum(self.truth > 0))
        while np.sum(self.truth[shown] > 0) < wanted:
            shown.append(next(rows))
        return np.array(shown)


def papers() -> pl.DataFrame:
    return pl.read_parquet(DATA / "text" / f"{NAME}.parquet")


def asreview_order(review: Review) -> Iterator[int]:
    """The loop of ASReview's `Simulate`: fit, rank, show the first."""
    with chdir(CACHE):  # importing it leaves a file in the current folder
        from asreview import ActiveLearningCycle
        from asreview.models.models import get_ai_config
    from pandas import DataFrame

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    x = cycle.transform(DataFrame({"title": "", "abstract": papers()["text"].to_list()}))
    shown = list(review.start)
    yield from review.start
    while True:
        cycle.fit(x[shown], (review.answers[shown] > 0).astype(int))
        rest = np.setdiff1d(np.arange(len(review.truth)), shown)
        shown.append(int(rest[cycle.rank(x[rest])[0]]))
        yield shown[-1]


def asreview_reading(noise: str, seed: int) -> Indices:
    path = CACHE / "asreview" / f"{NAME}.{noise}.{seed}.npy"
    if not path.exists():
        review = Review.draw(noise, seed)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, review.read(asreview_order(review)))
    return np.load(path)


def our_order(review: Review, pool: PreparedPool, x: Features, seed: int) -> Iterator[int]:
    """Copies of a paper are shown together, and each counts as a label."""
    learner = Adaptive(
        Pool(x, ("embedding",) * x.shape[1]), AdaptiveSettings(goal="find_positives"), seed=seed
    )
    start = [Query(item=int(pool.item_of_row[row])) for row in review.start]
    while True:
        query = start.pop(0) if start else learner.ask()[0]
        learner.tell(Answer(query, int(review.answers[pool.first_row[query.item]])))
        yield from np.flatnonzero(pool.item_of_row == query.item).tolist()


def labels_to_recall(review: Review, rows: Indices) -> Indices:
    found = np.flatnonzero(review.truth[rows] > 0) + 1
    return found[[int(np.ceil(recall * np.sum(review.truth > 0))) - 1 for recall in (0.8, 0.9, RECALL)]]


if __name__ == "__main__":
    pool = load_pool(papers().select("text"))
    # What the encoder gives with the default model, but with the embedding from the cache.
    both = np.hstack([pool.source.x, embeddings(NAME)[pool.first_row]])
    print_header("Answers", "Method", "Labels to 80% recall", "90%", "95%", "Range at 95%")
    for noise in ("clean", "flip10"):
        reviews = [Review.draw(noise, seed) for seed in SEEDS]
        readings = {"ASReview": [asreview_reading(noise, seed) for seed in SEEDS]}
        for method, x in (("Halfwise with the text extra", both), ("Halfwise, plain install", pool.source.x)):
            readings[method] = [
                each.read(our_order(each, pool, x, seed)) for seed, each in enumerate(reviews)
            ]
        for method, rows in readings.items():
            counts = np.array([*map(labels_to_recall, reviews, rows)])
            spread = f"{counts[:, -1].min()} to {counts[:, -1].max()}"
            print_row(noise, method, *(f"{mean:.0f}" for mean in counts.mean(axis=0)), spread)
