import numpy as np
import pytest

from halfwise.core.errors import InvalidInput
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

HUNTING = AdaptiveSettings(goal="find_positives")


def haystack(items, positives, kind="embedding"):
    """The first items are the positives, and lie apart from the rest."""
    x = np.random.default_rng(0).standard_normal((items, 8), dtype=np.float32) / 3
    x[:positives] += 0.8
    return Pool(x, (kind,) * 8)


@pytest.mark.parametrize("kind", ["embedding", "number"])
def test_a_few_positives_are_found_in_a_pool_far_larger_than_a_scan(kind):
    learner = Adaptive(haystack(200_000, 20, kind), HUNTING)
    learner.tell(Answer(Query(item=0), 1))
    found = 1
    for _ in range(50):
        (query,) = learner.ask()
        found += query.item < 20
        learner.tell(Answer(query, 1 if query.item < 20 else -1))
    assert found >= 18


def test_a_team_is_asked_every_item_once():
    learner, asked = Adaptive(haystack(60, 6), HUNTING), []
    while queries := learner.ask(3, annotator=(name := f"person {len(asked) % 2}")):
        asked += [query.item for query in queries]
        learner.tell(*(Answer(query, 1 if query.item < 6 else -1, name) for query in queries))
    assert sorted(asked) == list(range(60))


def test_a_stream_cannot_be_hunted():
    with pytest.raises(InvalidInput, match="Use a pool"):
        Adaptive(Stream(dimension=2), HUNTING)
