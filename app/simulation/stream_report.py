"""`halfwise simulate` on a stream: the learners beside passive learning and the information limit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Column, Table

from halfwise.app.simulation import plots
from halfwise.app.simulation.curves import Curves, checkpoints
from halfwise.app.simulation.remote import on_server
from halfwise.app.simulation.streams import StreamTask
from halfwise.app.simulation.sweep import Contender
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.simulation.noise import MassartFlips, describe_noise
from halfwise.core.theory.bounds import information_limit, limit_error

ADAPTIVE_LABELS = 1000
PASSIVE_NUMBERS = 4_000_000  # ERM holds all its points, so its curve ends at this many coordinates


@dataclass(frozen=True)
class StreamReport:
    task: StreamTask
    epsilon: float
    url: str | None = None

    @property
    def title(self) -> str:
        stream = self.task.stream
        return f"{stream.distribution}, d = {stream.dimension}; {describe_noise(self.task.noise)}"

    @property
    def _limit(self) -> tuple[str, float]:
        """Only a constant rate caps what every label carries. Otherwise one may be as good as a clean one."""
        noise = self.task.noise
        if isinstance(noise, MassartFlips) and noise.pattern == "constant":
            return "information limit", noise.eta
        return "limit without noise", 0.0

    def contenders(
        self, learners: Sequence[OgdSettings | AdaptiveSettings], labels: int | None
    ) -> dict[str, Contender]:
        task, entered = self.task, {}
        for each in learners:
            last = labels or ADAPTIVE_LABELS
            if isinstance(each, OgdSettings):
                planned = make_schedule(task.stream.dimension, each).labels
                last = min(planned, labels or planned)
            run = partial(on_server, self.url, task, each) if self.url else partial(task.in_process, each)
            entered[str(each.kind)] = Contender(run, checkpoints(last, count=80))
        longest = max(int(contender.checkpoints[-1]) for contender in entered.values())
        passive = checkpoints(min(longest, PASSIVE_NUMBERS // task.stream.dimension), count=20)
        return entered | {"passive ERM": Contender(task.passive, passive)}

    def table(self, results: Mapping[str, Curves]) -> Table:
        target = f"{100 * self.epsilon:g}%"
        headers = "labels", "median error", f"runs within {target}", f"labels to {target}"
        report = Table("", *(Column(header, justify="right") for header in headers), box=box.SIMPLE_HEAD)
        for name, curves in results.items():
            final, needed = curves.errors[:, -1], curves.labels_to_reach(self.epsilon)
            report.add_row(
                name,
                f"{curves.labels[-1]:,}",
                f"{100 * np.median(final):.2g}%",
                f"{np.count_nonzero(final <= self.epsilon)} of {len(final)}",
                f"{needed:,.0f}" if math.isfinite(needed) else "not reached",
            )
        name, eta = self._limit
        fewest = information_limit(self.task.stream.dimension, eta, self.epsilon)
        report.add_row(name, "", "", "", f"{fewest:,.0f}")
        return report

    def plot(self, results: Mapping[str, Curves], path: Path) -> None:
        """The median run, inside a band from the 10th to the 90th percentile."""
        figure, (axes,) = plots.panels()
        for name, curves in results.items():
            (line,) = axes.plot(curves.labels, 100 * curves.median, label=name)
            low, high = 100 * np.quantile(curves.errors, (0.1, 0.9), axis=0)
            axes.fill_between(curves.labels, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        name, eta = self._limit
        labels = np.linspace(0, max(curves.labels[-1] for curves in results.values()), 500)
        axes.plot(labels, 100 * limit_error(self.task.stream.dimension, eta, labels), "k--", label=name)
        axes.axhline(100 * self.epsilon, color="grey", linestyle=":", label="target")
        lowest = min(self.epsilon, *(max(curves.median.min(), 1e-12) for curves in results.values()))
        axes.set(
            yscale="log", ylim=(50 * lowest, 60), xlabel="labels", ylabel="disagreement with the truth, %"
        )
        axes.set_title(self.title, fontsize="medium")
        plots.save(figure, path)
