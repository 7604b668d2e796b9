"""`halfwise simulate FILE`: Halfwise beside margin and random sampling, on the user's own labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Column, Table

from halfwise.app.simulation import plots
from halfwise.app.simulation.curves import Curves
from halfwise.app.simulation.files import FileTask
from halfwise.app.simulation.sweep import Contender
from halfwise.core.learners.adaptive.settings import AdaptiveSettings
from halfwise.core.learners.ogd.settings import OgdSettings
from halfwise.core.simulation.noise import describe_noise
from halfwise.core.simulation.peers import PEERS
from halfwise.core.simulation.saving import CHECKPOINTS, saving


@dataclass(frozen=True)
class FileReport:
    task: FileTask

    @property
    def title(self) -> str:
        return f"{len(self.task.items):,} labelled items; {describe_noise(self.task.noise)}"

    @property
    def _measure(self) -> str:
        return "balanced error" if self.task.balanced else "error"

    def contenders(
        self, learners: Sequence[OgdSettings | AdaptiveSettings], labels: int | None
    ) -> dict[str, Contender]:
        last = min(labels or CHECKPOINTS[-1], self.task.pool_size)
        stops = np.unique(np.ceil(np.array(CHECKPOINTS) * last / CHECKPOINTS[-1]).astype(np.int64))
        ours = {str(each.kind): Contender(partial(self.task.halfwise, each), stops) for each in learners}
        return ours | {name: Contender(partial(self.task.peer, name), stops) for name in PEERS}

    def table(self, results: Mapping[str, Curves]) -> Table:
        """A saving is how many times fewer labels the first contender needs to match a last error."""
        first, ours = next(iter(results.items()))
        shown = np.unique(np.searchsorted(ours.labels, ours.labels[-1] * np.array([0.1, 0.25, 0.5, 1])))
        headers = [*(f"{labels:,}" for labels in ours.labels[shown]), f"{first} saves"]
        columns = (Column(header, justify="right") for header in headers)
        report = Table(f"mean {self._measure} at", *columns, box=box.SIMPLE_HEAD)
        for name, curves in results.items():
            saved = "" if name == first else _saving(ours, curves)
            report.add_row(name, *(f"{error:.1%}" for error in curves.mean[shown]), saved)
        return report

    def plot(self, results: Mapping[str, Curves], path: Path) -> None:
        figure, (axes,) = plots.panels()
        for name, curves in results.items():
            axes.plot(curves.labels, 100 * curves.mean, label=name, linewidth=1.2 if name in PEERS else 2.5)
        axes.set(xlabel="labels", ylabel=f"mean {self._measure} on the test rows, %", ylim=(0, None))
        axes.set_title(self.title, fontsize="medium")
        plots.save(figure, path)


def _saving(ours: Curves, peer: Curves) -> str:
    times = saving(ours.mean, peer.mean, ours.labels.tolist())
    if times == 0:
        return "nothing"
    return f"{times:.1f}x" + (" or more" if ours.mean.max() <= peer.mean[-1] else "")
