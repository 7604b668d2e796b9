import numpy as np
import polars as pl
import pytest

from halfwise.app.classifier.classifier import Classifier
from halfwise.app.pools.options import PoolOptions
from halfwise.app.pools.prepared import load_pool
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer, Query


@pytest.fixture(scope="session")
def orders():
    rng = np.random.default_rng(0)
    km, carrier = rng.uniform(0, 100, 400).round(1), rng.choice(["jet", "van", "mule"], 400)
    late = km + 40 * (carrier == "mule") - 40 * (carrier == "jet") > 50
    notes = [" ".join(rng.choice(["ring", "twice", "leave", "at", "door"], 5)) for _ in km]
    columns = {"id": [f"{row:03}" for row in range(400)], "km": km, "carrier": carrier, "note": notes}
    return pl.DataFrame(columns | {"state": np.where(late, "late", "fine")})


@pytest.fixture(scope="session")
def classifier(orders):
    pool = load_pool(orders[:300], PoolOptions(label_column="state"))
    learner = Adaptive(pool.source, AdaptiveSettings(features="linear"))
    labels = pool.labels()[pool.first_row].tolist()
    learner.tell(*(Answer(Query(item=item), label, purpose="imported") for item, label in enumerate(labels)))
    return Classifier(pool.encoder, learner.model(), pool.classes)
