"""How close the adaptive learner comes to the information limit, and to the one published figure."""

import numpy as np
from scipy.special import entr
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.labels_saved import prepared
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.ogd.learner import Ogd
from halfwise.core.learners.ogd.settings import GeometricTsybakov, OgdSettings
from halfwise.core.learners.protocol import Answer, Query
from halfwise.core.simulation import saving
from halfwise.core.simulation.loop import models_at
from halfwise.core.simulation.noise import (
    ClassConditionalFlips,
    InstanceDependentFlips,
    MassartFlips,
    OracleNoise,
    TsybakovFlips,
    assumption,
)
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.simulation.peers import PEERS
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

STREAM = Stream(dimension=20)
LABELS = 510
NOISES = {
    "no flips": MassartFlips(eta=0),
    "Massart, 20%": MassartFlips(eta=0.2),
    "Massart, 35%": MassartFlips(eta=0.35),
    "Massart, 20% in one quadrant": MassartFlips(eta=0.2, pattern="quadrant"),
    "Massart, 20% near the boundary": MassartFlips(eta=0.2, pattern="near_boundary"),
    "Tsybakov, α = 0.8": TsybakovFlips(alpha=0.8),
    "geometric Tsybakov, α = 2/3": GeometricTsybakov(alpha=2 / 3),
    "by class, 35% and 5%": ClassConditionalFlips(rho_positive=0.35, rho_negative=0.05),
    "by instance, ρ = 0.4": InstanceDependentFlips(rho=0.4),
}


def headline(runs: int = 30) -> None:
    limit = (STREAM.dimension - 1) * -np.log(np.sin(0.01 * np.pi)) / (np.log(2) - entr(0.2) - entr(0.8))
    checkpoints = range(300, LABELS + 1, 30)
    errors = []
    for seed in range(runs):
        oracle = SimulatedOracle(STREAM, MassartFlips(eta=0.2), seed=seed)
        errors.append([*map(oracle.error, models_at(checkpoints, Adaptive(STREAM, seed=seed), oracle))])
    median = np.median(errors, axis=0)
    needed = saving.labels_to_reach(median, 0.01, checkpoints)
    print(f"Gaussian, d = 20, 20% flips, {runs} runs. At {LABELS} labels the median is {median[-1]:.2%} off,")
    print(f"and {np.mean(np.array(errors)[:, -1] <= 0.01):.0%} of runs are within 1%.")
    print(
        f"The median gets there at {needed:.0f} labels: {needed / limit:.2f} times the limit, {limit:.0f}.\n"
    )


def three_learners(noise: OracleNoise, seed: int) -> list[float]:
    oracle = SimulatedOracle(STREAM, noise, seed=seed)
    told_the_noise = Ogd(STREAM, OgdSettings(noise=assumption(noise), epsilon=0.01), seed=seed)
    ours = [next(models_at([LABELS], each, oracle)) for each in (Adaptive(STREAM, seed=seed), told_the_noise)]
    rng = np.random.default_rng(seed)
    pool, test = draw(STREAM, 10_000, rng), draw(STREAM, 50_000, rng)
    answers = np.array([oracle.answer(Query(x=x)) for x in pool])
    peer = next(PEERS["margin-lr"].run(pool, answers, [LABELS], rng))
    return [*map(oracle.error, ours), saving.error(peer(test), test @ oracle.target) / 100]


def every_noise(runs: int = 5) -> None:
    print(f"| median of {runs} runs at {LABELS} labels | adaptive | ogd, told the noise | margin-lr |")
    for name, noise in NOISES.items():
        medians = np.median([three_learners(noise, seed) for seed in range(runs)], axis=0)
        print(f"| {name} |", " | ".join(f"{error:.2%}" for error in medians), "|", flush=True)


def twonorm(runs: int = 3) -> None:
    """Lu, Li and Lin's protocol (arXiv 2306.08954): 20 random labels, then the whole pool."""
    areas = []
    for seed in range(runs):
        trial, (pool, test) = tables.trial("twonorm", seed, "clean"), prepared("twonorm", seed)
        checkpoints = np.unique(np.geomspace(20, len(trial.answers), 50).round().astype(int)).tolist()
        rng = np.random.default_rng(seed)
        learner, answers = Adaptive(pool.source, seed=seed), trial.answers[pool.first_row]
        learner.tell(*(Answer(Query(item=i), int(answers[i])) for i in rng.permutation(len(answers))[:20]))
        oracle = SimulatedOracle(pool.source, MassartFlips(eta=0), seed=seed, truth=answers)
        ours = [model.scores(test) for model in models_at([n - 20 for n in checkpoints], learner, oracle)]
        x, x_test = trial.for_peers()
        peer = PEERS["margin-lr"].run(x, trial.answers, checkpoints, np.random.default_rng(seed), warm_up=20)
        curves = [[saving.error(s, trial.truth) for s in run] for run in (ours, (f(x_test) for f in peer))]
        areas.append(100 - np.trapezoid(curves, checkpoints) / np.ptp(checkpoints))
    ours, peer = np.mean(areas, axis=0)
    print(
        f"\ntwonorm, mean accuracy over the curve, {runs} runs: adaptive {ours:.2f}%, margin-lr {peer:.2f}%"
    )
    print("(published for margin-lr: 97.70%)")


if __name__ == "__main__":
    with threadpool_limits(1):
        headline()
        every_noise()
        twonorm()
