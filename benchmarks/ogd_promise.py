"""Whether ogd keeps its (ε, δ) promise, with one set of constants. The calibration used other seeds."""

from collections import defaultdict
from functools import partial
from itertools import product
from typing import get_args

import numpy as np

from halfwise.app.simulation.streams import StreamTask
from halfwise.app.simulation.sweep import Contender, sweep
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import GeometricTsybakov, OgdSettings
from halfwise.core.learners.protocol import Answer
from halfwise.core.simulation.noise import MassartFlips, MassartPattern, TsybakovFlips, assumption
from halfwise.core.sources.stream import Distribution, Stream

HEADLINE = Stream(dimension=20)
NOISES = {
    **{f"Massart, η = {eta}": MassartFlips(eta=eta) for eta in (0, 0.1, 0.2, 0.3, 0.4)},
    "Massart, η = 0.4, quadrant": MassartFlips(eta=0.4, pattern="quadrant"),
    **{f"Tsybakov, α = {alpha}": TsybakovFlips(alpha=alpha) for alpha in (0.8, 0.9)},
    **{f"Tsybakov, α = {a}, elsewhere": TsybakovFlips(alpha=a, pattern="elsewhere") for a in (0.8, 0.9)},
    **{f"geometric, α = {alpha}": GeometricTsybakov(alpha=alpha) for alpha in (0.5, 0.75)},
}
# A run at d = 200 is long, and its error hardly varies: there are fewer, and fewer noises off the Gaussian.
RUNS = {2: 200, 5: 200, 20: 200, 200: 40}
EVERY_MARGINAL_AT_200 = ("Massart, η = 0.2", "Tsybakov, α = 0.9", "geometric, α = 0.75")


def whole_schedule(stream, noise, epsilon):
    settings = OgdSettings(noise=assumption(noise), epsilon=epsilon, delta=0.05)
    labels = make_schedule(stream.dimension, settings).labels
    return Contender(partial(StreamTask(stream, noise).in_process, settings), np.array([labels]))


def in_batches(size, _checkpoints, seed):
    noise = MassartFlips(eta=0.2)
    oracle = StreamTask(HEADLINE, noise).oracle(seed)
    learner = Ogd(HEADLINE, OgdSettings(noise=assumption(noise), epsilon=0.01), seed=seed)
    while queries := learner.ask(size):
        learner.tell(*(Answer(query, oracle.answer(query)) for query in queries))
    return np.array([oracle.error(learner.model())])


def headline():
    print("Gaussian, d = 20, η = 0.2, ε = 0.01, δ = 0.05, 200 runs\n")
    print("| Flips | Labels | Within ε | Median error |\n| --- | --- | --- | --- |")
    contenders = {
        pattern: whole_schedule(HEADLINE, MassartFlips(eta=0.2, pattern=pattern), 0.01)
        for pattern in get_args(MassartPattern)
    }
    for size in 5, 20, 50:
        labels = contenders["constant"].checkpoints
        contenders[f"constant, in batches of {size}"] = Contender(partial(in_batches, size), labels)
    for name, curves in sweep(contenders, range(200)).items():
        within = np.mean(curves.errors <= 0.01)
        print(f"| {name} | {curves.labels[0]:,} | {within:.1%} | {curves.median[0]:.2%} |")


def grid():
    shares = defaultdict(list)
    for d, runs in RUNS.items():
        contenders = {
            (name, marginal, epsilon): whole_schedule(
                Stream(distribution=marginal, dimension=d), noise, epsilon
            )
            for (name, noise), marginal, epsilon in product(
                NOISES.items(), get_args(Distribution), (0.05, 0.01)
            )
            if d < 200 or marginal == "gaussian" or name in EVERY_MARGINAL_AT_200
        }
        for (name, _, epsilon), curves in sweep(contenders, range(runs)).items():
            shares[name, d].append(np.mean(curves.errors <= epsilon))
    print("\nRuns within ε: the worst of the marginals and of ε = 0.05 and 0.01\n")
    print("| Noise | " + " | ".join(f"d = {d}" for d in RUNS) + " |\n" + "| --- " * (len(RUNS) + 1) + "|")
    for name in NOISES:
        print(f"| {name} | " + " | ".join(f"{min(shares[name, d]):.1%}" for d in RUNS) + " |")
    cells = np.concatenate(list(shares.values()))
    print(f"\n{np.count_nonzero(cells >= 0.95)} of {len(cells)} settings keep the promise.")


if __name__ == "__main__":
    headline()
    grid()
