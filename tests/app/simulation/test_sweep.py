from functools import partial

import numpy as np
import pytest

from halfwise.app import cluster
from halfwise.app.simulation.curves import Curves, checkpoints
from halfwise.app.simulation.files import FileTask
from halfwise.app.simulation.streams import StreamTask
from halfwise.app.simulation.sweep import Contender, sweep
from halfwise.core.errors import TooLarge, Unavailable
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.sources.pool import scaled_pool
from halfwise.core.sources.stream import Stream

FLIPS = MassartFlips(eta=0.1)
TASK = StreamTask(Stream(distribution="laplace", dimension=4), FLIPS)


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", protocol="tcp://", dashboard_address=None
    ) as local:
        yield local.scheduler_address


def test_a_cluster_gives_the_same_results(scheduler):
    pool, _ = scaled_pool(np.random.default_rng(0).standard_normal((200, 3)))
    file = FileTask(pool, np.sign(pool.x[:, 0]).astype(np.int8), FLIPS)
    runs = {
        "ogd": partial(TASK.in_process, OgdSettings(noise=Massart(eta=0.1))),
        "passive": TASK.passive,
        "adaptive": partial(file.halfwise, AdaptiveSettings()),
        "peer": partial(file.peer, "margin-lr"),
    }
    contenders = {name: Contender(run, checkpoints(30, 3)) for name, run in runs.items()}
    here, there = sweep(contenders, range(3)), sweep(contenders, range(3), scheduler)
    for name in runs:
        np.testing.assert_array_equal(there[name].errors, here[name].errors)
        assert len(np.unique(here[name].errors, axis=0)) == 3


def test_a_refusal_comes_back_from_a_worker(scheduler):
    hopeless = partial(TASK.in_process, OgdSettings(noise=Massart(eta=0.49999)))
    with pytest.raises(TooLarge):
        sweep({"ogd": Contender(hopeless, checkpoints(10))}, range(2), scheduler)


def test_a_malformed_cluster_address_is_named():
    pytest.importorskip("distributed")
    with pytest.raises(Unavailable, match="nonsense://"), cluster.executor("nonsense://127.0.0.1"):
        pass


def test_labels_to_reach_reads_the_median_run_from_where_it_stays():
    errors = np.array([[0.4, 0.0, 0.3, 0.1], [0.4, 0.0, 0.3, 0.1], [0.5, 0.5, 0.5, 0.5]])
    curves = Curves(np.array([10, 20, 30, 40]), errors)
    assert curves.labels_to_reach(0.2) == pytest.approx(35)
    assert curves.labels_to_reach(0.05) == np.inf
