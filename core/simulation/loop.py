"""Any learner, questioning a simulated oracle one label at a time."""

from collections.abc import Iterable, Iterator

from halfwise.core.learners.protocol import Answer, Learner
from halfwise.core.models.protocol import Model
from halfwise.core.simulation.oracle import SimulatedOracle


def models_at(checkpoints: Iterable[int], learner: Learner, oracle: SimulatedOracle) -> Iterator[Model]:
    """The model after each of these rising label counts. The last one repeats if queries run out."""
    told, unanswerable = 0, oracle.unanswerable()
    for checkpoint in checkpoints:
        while told < checkpoint and (queries := learner.ask(skipped=unanswerable)):
            learner.tell(Answer(queries[0], oracle.answer(queries[0])))
            told += 1
        yield learner.model()
