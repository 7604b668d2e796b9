"""The adaptive learner with teams of simulated annotators, and in batches."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.labels_saved import combined, our_run, prepared
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation import saving
from halfwise.core.simulation.saving import CHECKPOINTS

SEEDS = range(8)
TEAM = {"careful": 0.05, "fair": 0.1, "careless": 0.4}


def team_run(name: str, seed: int, team: dict[str, float]) -> tuple[float, Adaptive]:
    """The test error after 100 labels from each, in turns. Everyone errs independently."""
    trial, (pool, test) = tables.trial(name, seed, "clean"), prepared(name, seed)
    truth, rng = trial.answers[pool.first_row], np.random.default_rng([seed, len(trial.answers)])
    learner = Adaptive(pool.source, seed=seed)
    for _ in range(100):
        for annotator, rate in team.items():
            (query,) = learner.ask(annotator=annotator)
            learner.tell(
                Answer(query, int(truth[query.item]) * (-1 if rng.random() < rate else 1), annotator)
            )
    return saving.error(learner.model().scores(test), trial.truth), learner


def annotators() -> None:
    errors, named, covered, items = [], [], [], []
    for name in tables.TEN:
        for seed in SEEDS:
            error, learner = team_run(name, seed, TEAM)
            errors.append([error, team_run(name, seed, {"careful": 0.05, "fair": 0.1})[0]])
            found = learner.annotators()
            named.append(max(found, key=lambda person: person.error_rate.value).name == "careless")
            covered += [one.error_rate.low <= TEAM[one.name] <= one.error_rate.high for one in found]
            items.append(len(learner.opinions().items))
    with_all, without = saving.combine(np.reshape(errors, (-1, len(SEEDS), 2)).mean(axis=1))
    print(f"Of 5%, 10% and 40% error, the worst is named in {np.mean(named):.1%} of {len(named)} runs.")
    print(f"Error {with_all:.2f}%, and {without:.2f}% from the other two alone.")
    print(f"{np.mean(covered):.0%} of the intervals hold the true rate.")
    print(f"{1 - np.mean(items) / 300:.0%} of the labels were second opinions.")


def batches(size: int = 20) -> None:
    """By how much the curve shifts along the labels, from 60 on, where it is close to a power law."""
    runs = [
        [[our_run("adaptive", name, "flip20", seed, batch) for name in tables.TEN] for seed in SEEDS]
        for batch in (1, size)
    ]
    single, batched = (np.log1p(combined(each)[2:]) for each in np.array(runs))
    slope = np.polyfit(np.log(CHECKPOINTS[2:]), single, 1)[0]
    print(f"Batches of {size} under flip20 take {np.expm1(np.mean(single - batched) / slope):+.0%} labels.")


if __name__ == "__main__":
    with threadpool_limits(1):
        annotators()
        batches()
