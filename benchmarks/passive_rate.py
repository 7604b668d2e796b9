"""Passive ERM's excess risk falls as 1/(hn) under a Massart gap h. In two dimensions ERM is exact."""

import numpy as np

from benchmarks.data import IMAGES
from halfwise.app.simulation import plots
from halfwise.app.simulation.curves import checkpoints
from halfwise.app.simulation.streams import StreamTask
from halfwise.app.simulation.sweep import Contender, sweep
from halfwise.core.simulation.noise import MassartFlips
from halfwise.core.sources.stream import Stream
from halfwise.core.theory.bounds import erm_rate

GAPS = (0.8, 0.4, 0.2)
SEEDS = {2: 150, 10: 20}
LABELS = checkpoints(16_000, 5, first=1000)


def main():
    figure, row = plots.panels(len(SEEDS))
    for axes, (d, seeds) in zip(row, SEEDS.items(), strict=True):
        tasks = {h: StreamTask(Stream(dimension=d), MassartFlips(eta=(1 - h) / 2)) for h in GAPS}
        results = sweep({h: Contender(task.passive, LABELS) for h, task in tasks.items()}, range(seeds))
        # At a constant flip rate, the excess risk is h times the disagreement.
        risks = {h: h * curves.mean for h, curves in results.items()}
        for h, risk in risks.items():
            axes.loglog(h * LABELS, risk, "o-", label=f"h = {h}")
        span = np.array([min(GAPS) * LABELS[0], max(GAPS) * LABELS[-1]])
        axes.loglog(span, d / span, "k--", label="d/(hn)")
        axes.set(xlabel="h·n", ylabel="mean excess risk", title=f"d = {d}")

        h, n = (grid.ravel() for grid in np.meshgrid(GAPS, LABELS, indexing="ij"))
        risk = np.concatenate(list(risks.values()))
        _, of_h, of_n = np.linalg.lstsq(np.column_stack([n**0, np.log(h), np.log(n)]), np.log(risk))[0]
        scale = [erm_rate(d, labels, gap, 0.05) for gap, labels in zip(h, n, strict=True)]
        print(
            f"d = {d}: the excess risk goes as h^{of_h:.2f}·n^{of_n:.2f}. "
            f"It is {np.median(risk * h * n / d):.2f}·d/(hn), "
            f"and 1/{np.median(scale / risk):.0f} of the planner's scale."
        )
    plots.save(figure, IMAGES / "passive-rate.png")


if __name__ == "__main__":
    main()
