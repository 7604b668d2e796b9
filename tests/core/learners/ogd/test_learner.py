import tracemalloc

import numpy as np
import pytest

from halfwise.core.errors import InvalidInput, TooLarge
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.learners.protocol import Answer, Progress, Query
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

STREAM = Stream(dimension=8)
SETTINGS = OgdSettings(noise=Massart(eta=0.1), epsilon=0.03)
FLIPS = MassartFlips(eta=0.1)


def finish(learner, oracle, batch=1):
    answers = []
    while queries := learner.ask(batch):
        new = [Answer(query, oracle.answer(query)) for query in queries]
        learner.tell(*new)
        answers += new
    return answers


def as_pool(x):
    return Pool(x.astype(np.float32), ("number",) * x.shape[1])


@pytest.fixture(scope="module")
def oracle():
    return SimulatedOracle(STREAM, FLIPS, seed=0)


@pytest.fixture(scope="module")
def answers(oracle):
    return finish(Ogd(STREAM, SETTINGS), oracle)


def test_one_answer_at_a_time_keeps_the_promise(oracle, answers):
    learner = Ogd(STREAM, SETTINGS)
    learner.tell(*answers[: learner.schedule.initialize_labels - 1])
    assert learner.progress() == Progress("initialize", len(answers), done=False, promise_holds=True)
    learner.tell(*answers[learner.schedule.initialize_labels - 1 :])
    assert learner.progress() == Progress("refine", len(answers), done=True, promise_holds=True)
    assert oracle.error(learner.model()) <= SETTINGS.epsilon


def test_batches_still_learn_but_void_the_promise(oracle):
    learner = Ogd(STREAM, SETTINGS)
    assert len(finish(learner, oracle, batch=5)) == learner.schedule.labels
    assert learner.progress().promise_holds is False
    assert oracle.error(learner.model()) <= SETTINGS.epsilon


@pytest.mark.parametrize("stray", ["outside the band", "offered"])
def test_a_stray_answer_is_used_but_voids_the_promise(answers, stray):
    learner = Ogd(STREAM, SETTINGS)
    learner.tell(*answers[:100])
    before = learner.snapshot()["iterate"]
    if stray == "offered":
        learner.tell(Answer(learner.ask()[0], 1, purpose="offered"))
    else:
        learner.tell(Answer(Query(x=learner.model().weights), 1))
    assert learner.progress().promise_holds is False
    assert not np.array_equal(learner.snapshot()["iterate"], before)


def test_who_answered_makes_no_difference(answers):
    alone, team = Ogd(STREAM, SETTINGS), Ogd(STREAM, SETTINGS)
    alone.tell(*answers)
    team.tell(*(Answer(a.query, a.label, f"a{n % 3}", trusted=n % 2 == 0) for n, a in enumerate(answers)))
    np.testing.assert_array_equal(team.model().weights, alone.model().weights)


def test_pending_queries_reserve_the_schedule(answers):
    learner = Ogd(STREAM, SETTINGS)
    learner.tell(*answers[:-3])
    pending = learner.ask(2)
    assert len(learner.ask(5, pending=pending)) == 1
    assert learner.ask(pending=learner.ask(5)) == []
    assert not learner.progress().done


def test_answers_after_the_end_change_nothing(answers):
    learner = Ogd(STREAM, SETTINGS)
    learner.tell(*answers)
    weights, progress = learner.model().weights, learner.progress()
    learner.tell(Answer(Query(x=weights), -1))
    np.testing.assert_array_equal(learner.model().weights, weights)
    assert learner.progress() == progress


def test_a_stored_schedule_overrules_the_settings(answers):
    original = Ogd(STREAM, SETTINGS)
    other = OgdSettings(noise=Massart(eta=0.4))
    replay = Ogd(STREAM, other, schedule=original.schedule)
    for learner in original, replay:
        learner.tell(*answers)
    np.testing.assert_array_equal(replay.model().weights, original.model().weights)
    with pytest.raises(InvalidInput, match="schedule"):
        Ogd(STREAM, other).restore(original.snapshot())


def test_a_skewed_pool_with_an_offset_is_learned_on_its_own_features():
    z = np.random.default_rng(0).standard_normal((5000, 4))
    pool = as_pool(np.column_stack([z @ np.triu(np.ones((4, 4))) + 3, np.ones(5000)]))
    oracle = SimulatedOracle(pool, FLIPS, seed=0, truth=np.where(z[:, 0] + z[:, 1] > 0.7, 1, -1))
    learner = Ogd(pool, SETTINGS)
    items = [answer.query.item for answer in finish(learner, oracle)]
    assert len(set(items)) == len(items)
    assert learner.progress().promise_holds is None
    assert oracle.error(learner.model()) < 0.04


def test_imported_labels_are_a_free_start_in_any_order():
    pool = as_pool(np.random.default_rng(0).standard_normal((4000, 8)))
    oracle = SimulatedOracle(pool, FLIPS, seed=0)
    imported = [Answer(Query(item=n), oracle.answer(Query(item=n)), purpose="imported") for n in range(1500)]
    learner, sorted_by_class = Ogd(pool, SETTINGS), Ogd(pool, SETTINGS)
    learner.tell(*imported)
    sorted_by_class.tell(*sorted(imported, key=lambda answer: answer.label))
    np.testing.assert_allclose(sorted_by_class.model().weights, learner.model().weights)
    assert oracle.error(learner.model()) < 0.06
    items = [answer.query.item for answer in finish(learner, oracle)]
    assert len(items) == learner.schedule.labels
    assert min(items) >= 1500


def test_a_memory_mapped_pool_is_not_copied(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).standard_normal((600_000, 16), dtype=np.float32))
    pool = Pool(np.load(tmp_path / "x.npy", mmap_mode="r"), ("number",) * 16)
    tracemalloc.start()
    learner = Ogd(pool, SETTINGS)
    for _ in range(20):
        learner.tell(Answer(learner.ask()[0], 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < pool.x.nbytes / 2


def test_a_pool_too_wide_to_whiten_is_refused_at_once():
    with pytest.raises(TooLarge, match="2,048 features"):
        Ogd(as_pool(np.eye(2, 2049)), SETTINGS)
