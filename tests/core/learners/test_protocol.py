"""What the server counts on, checked for every learner on a pool and on a stream."""

import io
from itertools import pairwise

import numpy as np
import pytest

from halfwise.core.errors import Conflict, InvalidInput
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import Massart, OgdSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.models.kinds import restore_model
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

LEARNERS = {
    "adaptive": lambda source, seed: Adaptive(source, seed=seed),
    "ogd": lambda source, seed: Ogd(source, OgdSettings(noise=Massart(eta=0.1), epsilon=0.01), seed=seed),
}
PROBE = np.random.default_rng(1).standard_normal((50, 4)).astype(np.float32)


def read_only_pool(rows):
    x = np.random.default_rng(0).standard_normal((rows, 4)).astype(np.float32)
    x.flags.writeable = False
    return Pool(x, ("number",) * 4)


@pytest.fixture(scope="module", params=["pool", "stream"])
def source(request):
    return read_only_pool(600) if request.param == "pool" else Stream(dimension=4)


@pytest.fixture(scope="module", params=LEARNERS)
def build(request):
    return LEARNERS[request.param]


@pytest.fixture(scope="module")
def oracle(source):
    return SimulatedOracle(source, MassartFlips(eta=0.1), seed=0)


@pytest.fixture(scope="module")
def session(build, source, oracle):
    """A learner after 90 answers, and those answers."""
    learner = build(source, 0)
    return learner, label(learner, oracle, 90)


def label(learner, oracle, count):
    answers = []
    for _ in range(count):
        (query,) = learner.ask()
        answers.append(Answer(query, oracle.answer(query)))
        learner.tell(answers[-1])
    return answers


def keys(queries):
    return [query.item if query.x is None else tuple(query.x) for query in queries]


def assert_same(one, other):
    np.testing.assert_array_equal(one.model().scores(PROBE), other.model().scores(PROBE))
    assert one.progress() == other.progress()


def through_a_file(state):
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **state)
    file.seek(0)
    return dict(np.load(file))


def test_it_starts_from_no_labels(build, source, oracle):
    learner = build(source, 0)
    learner.tell()
    assert learner.progress().phase == "initialize"
    with pytest.raises(Conflict):
        learner.model()
    label(learner, oracle, 1)
    assert np.isfinite(learner.model().scores(PROBE)).all()


def test_it_learns(session, oracle):
    assert oracle.error(session[0].model()) < 0.15


def test_it_goes_on_when_every_answer_is_no(build, source):
    learner = build(source, 0)
    for _ in range(30):
        learner.tell(Answer(learner.ask()[0], -1))
    assert learner.ask()
    assert np.isfinite(learner.model().scores(PROBE)).all()


def test_the_seed_decides_the_queries(build, source, oracle, session):
    asked = keys(answer.query for answer in session[1][:20])
    assert keys(answer.query for answer in label(build(source, 0), oracle, 20)) == asked
    assert keys(answer.query for answer in label(build(source, 1), oracle, 20)) != asked


@pytest.mark.parametrize("cuts", [(), (1,), (7, 8, 50, 89)])
def test_the_grouping_of_tell_does_not_matter(build, source, session, cuts):
    original, answers = session
    learner = build(source, 0)
    for start, stop in pairwise([0, *cuts, len(answers)]):
        learner.tell(*answers[start:stop])
    assert_same(learner, original)


def test_asking_does_not_change_the_model(build, source, session):
    original, answers = session
    learner = build(source, 0)
    for answer in answers:
        learner.ask(2, annotator="someone")
        learner.tell(answer)
    assert_same(learner, original)


@pytest.mark.parametrize("cut", [0, 1, 25, 70])
def test_a_stored_snapshot_continues_exactly(build, source, session, cut):
    original, answers = session
    first, second = build(source, 0), build(source, 0)
    first.tell(*answers[:cut])
    second.restore(through_a_file(first.snapshot()))
    assert keys(second.ask(3)) == keys(first.ask(3))
    second.tell(*answers[cut:])
    assert_same(second, original)


def test_one_snapshot_can_undo_again_and_again(build, source, session):
    original, answers = session
    learner = build(source, 0)
    learner.tell(*answers[:60])
    snapshot = learner.snapshot()
    for _ in range(2):
        learner.tell(*(Answer(answer.query, -answer.label) for answer in answers[60:]))
        learner.restore(snapshot)
    learner.tell(*answers[60:])
    assert_same(learner, original)


def test_a_foreign_snapshot_is_refused(build, source):
    with pytest.raises(InvalidInput):
        build(source, 0).restore({"version": np.array(-1)})


def test_a_model_is_frozen_and_can_be_stored(build, source, session):
    learner = build(source, 0)
    learner.tell(*session[1][:40])
    model = learner.model()
    scores = model.scores(PROBE)
    stored = restore_model(model.kind, through_a_file(model.state()))
    learner.tell(*session[1][40:])
    np.testing.assert_array_equal(model.scores(PROBE), scores)
    np.testing.assert_array_equal(stored.scores(PROBE), scores)


def test_its_input_is_untouched(build, oracle, source):
    """The pool is read-only too, so a write to it would raise in every test here."""
    learner = build(source, 0)
    pending = learner.ask(3)
    before = keys(pending)
    learner.ask(pending=pending)
    learner.tell(*(Answer(query, oracle.answer(query)) for query in pending))
    assert keys(pending) == before


def test_an_invalid_answer_changes_nothing(build, source, session):
    original, answers = session
    learner = build(source, 0)
    learner.tell(*answers[:50])
    if isinstance(source, Pool):
        invalid = [Query(item=-1), Query(item=len(source)), Query(x=np.zeros(4))]
    else:
        invalid = [Query(item=0), Query(x=np.zeros(3)), *(Query(x=np.full(4, v)) for v in (np.nan, np.inf))]
    for query in invalid:
        with pytest.raises(InvalidInput):
            learner.tell(answers[50], Answer(query, 1))
    learner.tell(*answers[50:])
    assert_same(learner, original)


def test_held_queries_are_not_asked_again(session):
    learner, answers = session
    first = learner.ask(4)
    second = learner.ask(4, pending=first)
    third = learner.ask(4, pending=second)  # as many are out as before, but other ones
    fourth = learner.ask(4, pending=first, skipped=second)
    answered = [answer.query for answer in answers]
    assert len(set(keys(answered + first + second + fourth))) == len(answers) + 12
    assert len(set(keys(second + third))) == 8


def test_a_pool_runs_out(build):
    pool = read_only_pool(12)
    learner = build(pool, 0)
    answers = label(learner, SimulatedOracle(pool, MassartFlips(eta=0), seed=0), 12)
    assert sorted(answer.query.item for answer in answers) == list(range(12))
    assert learner.ask() == []
