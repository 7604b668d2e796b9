"""Real people's votes: our consensus beside majority vote and CROWDLAB, and learning from replayed votes.

python -m benchmarks.crowd [consensus | replay]
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.data import DATA
from benchmarks.text_embeddings import embeddings
from halfwise import Adaptive, Answer, Pool, Query, load_pool
from halfwise.core.arrays import Floats, Indices
from halfwise.core.fitting.labels import NoisyLabels
from halfwise.core.fitting.methods import FitSettings, fit_labels
from halfwise.core.simulation.peers import PEERS
from halfwise.core.simulation.saving import CHECKPOINTS, error, saving

SETS = ("medical_treats", "rte", "sentiment_polarity")
LEARNABLE = ("medical_treats", "sentiment_polarity")  # No classifier of these features beats a coin on rte.
SEEDS = range(8)


class Crowd:
    """Every method gets the features of an upload with the `text` extra: words and a sentence embedding."""

    def __init__(self, name: str) -> None:
        items = pl.read_parquet(DATA / "crowd" / f"{name}.items.parquet").with_row_index("item")
        votes = pl.read_parquet(DATA / "crowd" / f"{name}.votes.parquet")
        votes = votes.join(items, on="id", maintain_order="left")
        texts = items.select("text")
        self.x = np.hstack([load_pool(texts).encoder.transform(texts), embeddings(name)])
        self.truth = 2 * items["label"].to_numpy() - 1
        self.item, self.vote = votes["item"].to_numpy().astype(np.int64), 2 * votes["vote"].to_numpy() - 1
        self.voter = votes["annotator"].rank("dense").to_numpy().astype(np.int64) - 1

    def pool(self, items: Indices | slice = slice(None)) -> Pool:
        return Pool(self.x[items], ("embedding",) * self.x.shape[1])

    def consensus(self) -> Iterator[tuple[str, Floats]]:
        """Each method's score for each item."""
        yield "majority vote", np.bincount(self.item, self.vote)

        wide = np.full((len(self.x), self.voter.max() + 1), np.nan)
        wide[self.item, self.voter] = self.vote > 0
        np.random.seed(0)  # cleanlab breaks ties with it
        with warnings.catch_warnings(action="ignore"):
            majority = get_majority_vote_label(pd.DataFrame(wide), verbose=False)
            chances = cross_val_predict(LogisticRegression(), self.x, majority, method="predict_proba")
            found = get_label_quality_multiannotator(pd.DataFrame(wide), chances, verbose=False)
        yield "CROWDLAB", found["label_quality"]["consensus_label"].to_numpy().astype(float) - 0.5

        learner = Adaptive(self.pool())
        for item, vote, voter in zip(self.item.tolist(), self.vote.tolist(), self.voter, strict=True):
            learner.tell(Answer(Query(item=item), vote, str(voter), purpose="imported"))
        yield "a session", learner.opinions().positive - 0.5
        labels = NoisyLabels.of(self.item, self.vote, self.voter)
        yield "halfwise fit", fit_labels(self.pool(), labels, FitSettings()).log_odds

    def replay(self, seed: int) -> Iterator[tuple[str, list[float]]]:
        """Each method's test errors. A query is answered by the next of its item's votes, in random order."""
        rng = np.random.default_rng(seed)
        asked, test = np.split(rng.permutation(len(self.x)), [int(0.6 * len(self.x))])
        votes = [rng.permutation(np.flatnonzero(self.item == item)).tolist() for item in asked]
        for named in (True, False):
            models = self._models(Adaptive(self.pool(asked), seed=seed), votes, named=named)
            errors = [error(model.scores(self.x[test]), self.truth[test]) for model in models]
            yield f"Halfwise, {'with' if named else 'without'} names", errors
        first = self.vote[[own[0] for own in votes]]
        for peer in ("margin-lr", "margin-svm"):
            scorers = PEERS[peer].run(self.x[asked], first, CHECKPOINTS, np.random.default_rng(seed))
            yield peer, [error(scorer(self.x[test]), self.truth[test]) for scorer in scorers]

    def _models(self, learner: Adaptive, votes: list[list[int]], *, named: bool) -> Iterator:
        """With names, the learner may ask for a second opinion. That counts as a label too."""
        used, spent = [0] * len(votes), []
        for labels in range(1, CHECKPOINTS[-1] + 1):
            for query in learner.ask(skipped=spent):
                vote = votes[query.item][used[query.item]]
                used[query.item] += 1
                if used[query.item] == len(votes[query.item]):
                    spent.append(query)
                learner.tell(Answer(query, int(self.vote[vote]), str(self.voter[vote]) if named else ""))
            if labels in CHECKPOINTS:
                yield learner.model()


def consensus() -> None:
    print("Items on which the consensus differs from the gold label, in %. A tie counts half.")
    for name in SETS:
        crowd = Crowd(name)
        errors = {each: 50 * np.mean(1 - np.sign(scores) * crowd.truth) for each, scores in crowd.consensus()}
        print(f"{name}:", ", ".join(f"{each} {value:.2f}" for each, value in errors.items()), flush=True)


def replay() -> None:
    for name in LEARNABLE:
        crowd = Crowd(name)
        runs = [dict(crowd.replay(seed)) for seed in SEEDS]
        curves = {method: np.mean([run[method] for run in runs], axis=0) for method in runs[0]}
        print(f"\n| {name} | error at 40, 100, 200, 400 | saving against margin-lr, margin-svm |")
        for method, curve in curves.items():
            errors = ", ".join(f"{curve[CHECKPOINTS.index(labels)]:.1f}" for labels in (40, 100, 200, 400))
            savings = ", ".join(f"{saving(curve, curves[peer]):.1f}x" for peer in ("margin-lr", "margin-svm"))
            print(f"| {method} | {errors} | {'' if method in PEERS else savings} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in (consensus, replay):
            if sys.argv[1:] in ([], [part.__name__]):
                part()
