import numpy as np
import pytest

from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.sources.pool import scaled_pool


class World:
    """A pool with a known truth, and simulated annotators who err independently."""

    def __init__(self, x, positive, seed=0):
        self.pool, self.scaling = scaled_pool(x)
        self.truth = np.where(positive, 1, -1)
        self.seed, self.rng = seed, np.random.default_rng([seed, 1])

    @classmethod
    def halfspace(cls, seed=0, *, rows=2000, columns=5, share=0.5):
        x = np.random.default_rng(seed).standard_normal((rows, columns))
        score = x.sum(axis=1)
        return cls(x, score > np.quantile(score, 1 - share), seed)

    def learner(self, **settings):
        return Adaptive(self.pool, AdaptiveSettings(**settings), seed=self.seed)

    def answer(self, item, flips=0.0, **details):
        """`flips` is one rate, or the rates on negatives and on positives."""
        label = int(self.truth[item])
        rate = np.broadcast_to(flips, 2)[int(label > 0)]
        return Answer(Query(item=int(item)), -label if self.rng.random() < rate else label, **details)

    def label(self, learner, rounds, flips=0.0, *, team=None, batch=1):
        answers = []
        for _ in range(rounds):
            for name, rates in (team or {"": flips}).items():
                for query in learner.ask(batch, annotator=name):
                    answers.append(self.answer(query.item, rates, annotator=name))
                    learner.tell(answers[-1])
        return answers

    def wrong(self, learner):
        return (learner.model().scores(self.pool.x) > 0) != (self.truth > 0)

    def error(self, learner):
        return self.wrong(learner).mean()

    def recall(self, learner):
        return 1 - self.wrong(learner)[self.truth > 0].mean()


@pytest.fixture(scope="session")
def worlds():
    return World
