"""How often an audit's 95% intervals cover the figures on unseen rows, and how narrow they are.

    python -m benchmarks.audits [--sessions 500] [--first-seed 0]

Each simulated session has a pool of its own, and its model is tested on rows outside that. Half of them learn
from answers with 15% flips. Sessions are cached in benchmarks/.cache until the learner's code changes.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta, binom
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.data import CACHE
from benchmarks.labels_saved import learner_version
from halfwise.app.pools.prepared import PreparedPool, load_pool
from halfwise.core.arrays import Floats, Indices, Labels
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.protocol import Answer
from halfwise.core.quality.audit import draw_audit, judge, score_rows
from halfwise.core.quality.chances import held_out_chances
from halfwise.core.quality.true_labels import Answers
from halfwise.core.sources.pool import Pool

SIZE, BATCH, FLIPS, TEST_ROWS = 200, 20, 0.15, 6000


@dataclass(frozen=True)
class Scenario:
    names: Sequence[str]
    pool_rows: int
    rare: float = 0.0  # the share to which positives are thinned
    labels: Sequence[int] = (100,)  # taken in turn


# A test on a few hundred rows is itself about as uncertain as an audit, so the two small tables are left out
# wherever there is a choice.
LARGE = [name for name in tables.TEN if name not in ("german_credit", "optdigits_3_vs_8")]
SCENARIOS = {
    "ten tables": Scenario(tables.TEN, 1500),
    "small pool": Scenario(LARGE, 300, labels=(60, 100, 100, 100, 240)),
    "rare class": Scenario(["adult", "magic", "mammography", "phishing"], 1500, rare=0.03),
}


@cache
def encoded(name: str) -> tuple[PreparedPool, Labels]:
    table = tables.load(name)
    return load_pool(table.drop("label")), np.where(table["label"].to_numpy() > 0, 1, -1).astype(np.int8)


def split(truth: Labels, scenario: Scenario, rng: np.random.Generator) -> tuple[Indices, Indices]:
    rows = rng.permutation(len(truth))
    if scenario.rare:
        kept = scenario.rare / (1 - scenario.rare) * np.sum(truth < 0) / np.sum(truth > 0)
        rows = rows[(truth[rows] < 0) | (rng.random(len(rows)) < kept)]
    size = min(scenario.pool_rows, len(rows) // 3)
    return rows[:size], rows[size : size + TEST_ROWS]


def simulate(scenario: Scenario, name: str, seed: int, flips: float) -> dict[str, np.ndarray]:
    (table, truth), rng = encoded(name), np.random.default_rng(seed)
    rows, test = split(truth, scenario, rng)
    items, first_row, item_of_row = np.unique(table.item_of_row[rows], return_index=True, return_inverse=True)
    pool = Pool(table.source.x[items], table.source.kinds)
    said = truth[rows[first_row]] * np.where(rng.random(len(items)) < flips, -1, 1)
    learner, answers = Adaptive(pool, seed=seed), []
    for _ in range(scenario.labels[seed % len(scenario.labels)] // BATCH):
        answers += (new := [Answer(query, int(said[query.item])) for query in learner.ask(BATCH)])
        learner.tell(*new)
    held_out = held_out_chances(learner.hindsight(), partial(Adaptive, pool), pool, answers)
    scored, positive = score_rows(learner.model(), pool.x, item_of_row, held_out, rng)
    called, real = learner.model().scores(table.source.x[table.item_of_row[test]]) > 0, truth[test] > 0
    figures = np.mean(called == real), real[called].mean() if called.any() else np.nan, called[real].mean()
    return {"positive": positive, "truth": truth[rows[scored]], "figures": np.array(figures)}


def session(title: str, number: int) -> tuple[str, dict[str, np.ndarray]]:
    scenario = SCENARIOS[title]
    turn, place = divmod(number, len(scenario.names))
    path = CACHE / learner_version() / f"audit.{title}.{number}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **simulate(scenario, scenario.names[place], number, FLIPS * (turn % 2)))
    return scenario.names[place], dict(np.load(path))


def audit(record: dict[str, np.ndarray], people: int, flips: float, seed: int) -> Floats:
    """Shape (3, 4): of accuracy, precision and recall, the unseen rows' figure, the estimate and its ends."""
    rng = np.random.default_rng([seed, people])
    rows, drawn = draw_audit(np.arange(len(record["truth"])), record["positive"], SIZE, rng)
    row, annotator = np.indices((len(rows), people)).reshape(2, -1)
    said = record["truth"][rows[row]] * np.where(rng.random(len(row)) < flips, -1, 1).astype(np.int8)
    finding = judge(drawn, Answers(row, annotator, said, np.zeros(len(row), np.bool_)), np.zeros(0, np.int64))
    found = finding.figures.accuracy, finding.figures.precision, finding.figures.recall
    ends = [(one.value, one.low, one.high) if one else (np.nan,) * 3 for one in found]
    return np.column_stack([record["figures"], ends])


def coverage(audits: Floats) -> str:
    real, _, low, high = audits[~np.isnan(audits).any(axis=1)].T
    return f"{np.mean((low <= real) & (real <= high)):.1%}"


def exact_width(accuracies: Floats, size: float) -> float:
    """The mean width of Clopper and Pearson's interval from a uniform sample."""
    right = np.arange(round(size) + 1)
    low = np.nan_to_num(beta.ppf(0.025, right, right[::-1] + 1))
    return float(np.mean(binom.pmf(right, right[-1], accuracies[:, None]) @ (1 - low[::-1] - low)))


def report_widths(names: np.ndarray, accuracy: Floats) -> None:
    print("\n| table | accuracy | coverage | half width | uniform sample | labels for the same width |")
    for name in tables.TEN:
        real, _, low, high = (own := accuracy[names == name]).T
        width = np.mean(high - low)
        needed = brentq(lambda size: exact_width(real, size) - width, 20, 4000, xtol=1)  # noqa: B023
        widths = f"±{50 * width:.1f} | ±{50 * exact_width(real, SIZE):.1f}"
        print(f"| {name} | {real.mean():.1%} | {coverage(own)} | {widths} | {SIZE / needed:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sessions", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    numbers, clean = range(options.first_seed, options.first_seed + options.sessions), {}
    print("| pools | answers | accuracy covered | precision | recall | bias | half width | widest |")
    for title in SCENARIOS:
        names, records = zip(*(session(title, number) for number in numbers), strict=True)
        for answers, people, flips in (("one, clean", 1, 0.0), ("three, 15% flips", 3, FLIPS)):
            audits = np.array(
                [audit(one, people, flips, seed) for seed, one in zip(numbers, records, strict=True)]
            )
            clean.setdefault(title, (np.array(names), audits[:, 0]))
            real, value, low, high = 100 * audits[:, 0].T
            covered = " | ".join(coverage(audits[:, figure]) for figure in range(3))
            half = (high - low) / 2
            sizes = f"{np.mean(value - real):+.1f} | ±{half.mean():.1f} | ±{half.max():.1f}"
            print(f"| {title} | {answers} | {covered} | {sizes} |", flush=True)
    report_widths(*clean["ten tables"])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
