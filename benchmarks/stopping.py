"""Whether the advice to stop is right, and comes in time, in simulated sessions.

    python -m benchmarks.stopping             the ten tables, clean and with 20% flips
    python -m benchmarks.stopping --coins     answers that are coin flips, and a class that is very rare
    python -m benchmarks.stopping --hunts     the goal find_positives

Runs are cached in benchmarks/.cache until the code of the learner or of the advice changes.
"""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.audits import Scenario, encoded, split
from benchmarks.data import CACHE, ROOT
from benchmarks.labels_saved import learner_version, prepared
from halfwise.core.arrays import Indices, Labels
from halfwise.core.learners.adaptive.learner import Adaptive
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.protocol import Answer
from halfwise.core.models.protocol import Model
from halfwise.core.quality import checks
from halfwise.core.quality.probes import probes
from halfwise.core.quality.readings import LADDER, Checkpoint, Reader
from halfwise.core.quality.stopping import Outlook, hunt, outlook
from halfwise.core.sources.pool import Pool

FIRST_SEED = 20  # The constants were chosen on others.
MOST_TO_STOP = 1076  # A session with no advice to stop by then counts as never getting it.
EARLIEST = (40, 20)  # the fewest labels at which a stop is considered in hindsight
ONE_BY_ONE = 320  # Later queries are asked in batches, to save time.


class Session:
    """The adaptive learner with checks mixed in, as a server runs it for an owner who follows the advice."""

    def __init__(self, pool: Pool, item_of_row: Indices | None, said: Labels, seed: int) -> None:
        self.pool, self._said, self._rng = pool, said, np.random.default_rng(seed)
        self.learner, self.answers, self.agreed = Adaptive(pool, seed=seed), [], []
        self._checks_from, self.early_checks = checks.LATEST_START, 0
        self._models: dict[int, Model] = {}
        self._reader = Reader(self.answers, pool, probes(pool, item_of_row), self._models.__getitem__)

    def model_at(self, labels: int, batch: int) -> Model:
        while left := min(labels, len(self.pool)) - len(self.answers):
            if checks.owed(len(self.answers) - self._checks_from, self.agreed) and (check := self._check()):
                queries = [check[0]]
                self.early_checks += len(self.answers) < 400
                self.agreed.append(self._said[check[0].item] == check[1])
            else:
                queries = self.learner.ask(min(left, batch))
            self.answers += [Answer(query, int(self._said[query.item])) for query in queries]
            self.learner.tell(*self.answers[-len(queries) :])
        return self.learner.model()

    def _check(self) -> Any:
        numbers, barred = range(len(self.agreed), len(self.agreed) + 1), {a.query.item for a in self.answers}
        return next(iter(checks.choose(self.learner.model(), self.pool, numbers, barred, self._rng)), None)

    def advice(self, most: int) -> Iterator[tuple[int, Model, Outlook]]:
        readings = []
        for labels in LADDER[: np.searchsorted(LADDER, min(most, len(self.pool)), "right")].tolist():
            self._models[labels] = self.model_at(labels, 1 if labels <= ONE_BY_ONE else 8)
            readings.append(self._reader.read(Checkpoint(labels, labels), readings))
            found = outlook(readings, self.agreed, len(self.pool))
            if found.needs_checks:
                self._checks_from = min(self._checks_from, labels)
            yield labels, self._models[labels], found


def cached(name: str, run: Callable[[], Any]) -> Any:
    files = [
        ROOT / "core" / "quality" / f"{part}.py" for part in ("checks", "readings", "signal", "stopping")
    ]
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    path = CACHE / learner_version() / f"stopping.{version}.{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(run()))
    return json.loads(path.read_text())


def run_table(name: str, noise: str, seed: int) -> dict[str, Any]:
    """Up to the first advice to stop, and on to four times as many labels, or to the end of the pool."""
    trial, (pool, test) = tables.trial(name, seed, noise), prepared(name, seed)
    session = Session(pool.source, pool.item_of_row, trial.answers[pool.first_row], seed)
    curve, forecasts, verdicts, stop = [], [], [], None

    def note(model: Model) -> None:
        curve.append((len(session.answers), 100 * np.mean((model.scores(test) > 0) != (trial.truth > 0))))

    for labels, model, found in session.advice(MOST_TO_STOP):
        note(model)
        verdicts.append(found.verdict)
        forecasts += [] if found.gain_next_100 is None else [(labels, 100 * found.gain_next_100)]
        if found.verdict == "settled":
            stop = labels
            for factor in (1.19, 1.41, 1.68, 2, 2.83, 4):
                note(session.model_at(round(factor * stop), stop // 4 if factor * stop > 640 else 8))
            break
    return {
        "curve": curve,
        "stop": stop,
        "forecasts": forecasts,
        "verdicts": verdicts,
        "checks": session.early_checks,
    }


def gain(run: dict[str, Any], start: float, end: float) -> float:
    labels, errors = np.transpose(run["curve"])
    return float(np.subtract(*np.interp(np.log([start, end]), np.log(labels), errors)))


def is_late(run: dict[str, Any], earliest: int) -> bool:
    """Whether it would have been right to stop with fewer than half the labels."""
    return any(gain(run, n, 4 * n) < 1 for n, _ in run["curve"] if earliest <= n < run["stop"] / 2.02)


def summary(runs: list[dict[str, Any]]) -> str:
    stopped = [run for run in runs if run["stop"]]
    right = sum(gain(run, run["stop"], 4 * run["stop"]) < 1 for run in stopped)
    in_time = " and ".join(str(sum(not is_late(run, earliest) for run in stopped)) for earliest in EARLIEST)
    median = np.median([run["stop"] or np.inf for run in runs])
    return f"{median:.0f} | {right} of {len(stopped)} | {in_time} of {len(runs)}"


def on_tables(seeds: range) -> None:
    noises = ("clean", "flip20")
    runs = {
        (name, noise, seed): cached(f"{name}.{noise}.{seed}", partial(run_table, name, noise, seed))
        for seed in seeds
        for name in tables.TEN
        for noise in noises
    }
    print("| table | clean: stops at | right | in time | 20% flips: stops at | right | in time |")
    for title, names in [*((name, [name]) for name in tables.TEN), ("all", tables.TEN)]:
        cells = [summary([runs[name, noise, seed] for name in names for seed in seeds]) for noise in noises]
        print(f"| {title} | {' | '.join(cells)} |")
    print("\nBoth together:", summary([*runs.values()]))
    print("Runs that were told of no signal:", sum("no_signal" in run["verdicts"] for run in runs.values()))
    for noise in noises:
        asked = [run["checks"] for key, run in runs.items() if key[1] == noise]
        print(f"Checks in the first 400 labels, {noise}: mean {np.mean(asked):.1f}, most {max(asked)}")
    said, came = np.transpose(
        [
            (forecast, gain(run, labels, labels + 100))
            for run in runs.values()
            for labels, forecast in run["forecasts"]
            if labels + 100 <= run["curve"][-1][0]
        ]
    )
    print("\n| forecast for 100 labels | times | mean forecast | mean gain | within 1 point |")
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 1), (1, 100)):
        if (part := (low <= said) & (said < high)).any():
            means = f"{said[part].mean():.2f} | {came[part].mean():.2f}"
            print(f"| {low} to {high} | {part.sum()} | {means} | {np.mean(abs(said - came)[part] < 1):.0%} |")


def run_coins(name: str, yes: float, seed: int) -> list[str]:
    pool, _ = prepared(name, seed)
    said = np.where(np.random.default_rng([seed, 1]).random(len(pool.source)) < yes, 1, -1)
    return [found.verdict for *_, found in Session(pool.source, pool.item_of_row, said, seed).advice(400)]


def rare_pool(name: str, share: float, seed: int) -> tuple[Pool, Labels]:
    table, truth = encoded(name)
    rows, _ = split(truth, Scenario([name], 4000, share), np.random.default_rng(seed))
    items, first_row = np.unique(table.item_of_row[rows], return_index=True)
    return Pool(table.source.x[items], table.source.kinds), truth[rows[first_row]]


def run_rare(name: str, flips: float, seed: int) -> float | None:
    """The recall over the pool at the first advice to stop."""
    pool, truth = rare_pool(name, 0.005, seed)
    said = truth * np.where(np.random.default_rng([seed, 1]).random(len(truth)) < flips, -1, 1)
    for _, model, found in Session(pool, None, said, seed).advice(400):
        if found.verdict == "settled":
            return float(np.mean(model.scores(pool.x[truth > 0]) > 0))
    return None


def on_coins(seeds: range) -> None:
    for yes in (0.5, 0.2):
        runs = [
            cached(f"{name}.coins{yes}.{seed}", partial(run_coins, name, yes, seed))
            for seed in seeds
            for name in tables.TEN
        ]
        fooled = sum(not {"improving", "settled"}.isdisjoint(run) for run in runs)
        print(
            f"{yes:.0%} yes: {fooled} of {len(runs)} read as success; at the end",
            Counter(run[-1] for run in runs),
        )
    for flips in (0.0, 0.05):
        recalls = [
            cached(f"{name}.rare{flips}.{seed}", partial(run_rare, name, flips, seed))
            for seed in seeds
            for name in ("adult", "magic", "mammography", "twonorm")
        ]
        stopped = [f"{recall:.0%}" for recall in recalls if recall is not None]
        print(
            f"0.5% positives, {flips:.0%} flips: {len(stopped)} of {len(recalls)} stop, with recall", *stopped
        )


def run_hunt(name: str, seed: int) -> list[float] | None:
    """At the first advice to stop: the share of the pool seen, the recall, and what 100 more find."""
    pool, truth = rare_pool(name, 0.03, seed)
    learner, labels = Adaptive(pool, AdaptiveSettings(goal="find_positives"), seed=seed), []

    def label(count: int) -> int:
        for _ in range(count // 10):
            answers = [Answer(query, int(truth[query.item])) for query in learner.ask(10)]
            learner.tell(*answers)
            labels.extend(answer.label for answer in answers)
        return labels.count(1)

    while len(labels) < min(len(pool), MOST_TO_STOP):
        found = label(10)
        if hunt(labels, found).verdict == "settled":
            return [len(labels) / len(pool), found / np.sum(truth > 0), label(100) - found]
    return None


def on_hunts(seeds: range) -> None:
    print("| table | stops | pool seen | positives found | least found | most in the next 100 |")
    for name in ("adult", "mammography", "phishing", "spambase", "twonorm"):
        runs = [cached(f"{name}.hunt.{seed}", partial(run_hunt, name, seed)) for seed in seeds]
        cells = ""
        if stopped := [run for run in runs if run]:
            seen, recall, more = np.transpose(stopped)
            cells = f"{seen.mean():.0%} | {recall.mean():.0%} | {recall.min():.0%} | {more.max():.0f} |"
        print(f"| {name} | {len(stopped)} of {len(runs)} | {cells}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--coins", dest="run", action="store_const", const=on_coins, default=on_tables)
    parser.add_argument("--hunts", dest="run", action="store_const", const=on_hunts)
    parser.add_argument("--seeds", type=int, default=6)
    options = parser.parse_args()
    with threadpool_limits(1):
        options.run(range(FIRST_SEED, FIRST_SEED + options.seeds))


if __name__ == "__main__":
    main()
