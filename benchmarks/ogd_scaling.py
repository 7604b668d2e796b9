"""How the labels that ogd needs grow, read from where its median learning curve reaches ε for good."""

from functools import partial

import numpy as np

from benchmarks.data import IMAGES
from halfwise.app.simulation import plots
from halfwise.app.simulation.curves import checkpoints
from halfwise.app.simulation.streams import StreamTask
from halfwise.app.simulation.sweep import Contender, sweep
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import GeometricTsybakov, OgdSettings
from halfwise.core.simulation.noise import MassartFlips, TsybakovFlips, assumption
from halfwise.core.sources.stream import Stream
from halfwise.core.theory.bounds import information_limit


def active(d, noise, epsilon):
    settings = OgdSettings(noise=assumption(noise), epsilon=epsilon)
    run = partial(StreamTask(Stream(dimension=d), noise).in_process, settings)
    return sweep({"ogd": Contender(run, checkpoints(make_schedule(d, settings).labels, 300))}, range(60))[
        "ogd"
    ]


def passive(d, eta, epsilon, first=None):
    """Checkpoints reach well to either side of d/(h²ε), near which the curve crosses ε."""
    expected = int(d / ((1 - 2 * eta) ** 2 * epsilon))
    stops = checkpoints(2 * expected, 12 if first else 5, first or expected // 4)
    run = StreamTask(Stream(dimension=d), MassartFlips(eta=eta)).passive
    return sweep({"erm": Contender(run, stops)}, range(15))["erm"]


def needed(d, eta, epsilon=0.01):
    """The schedule aims at ε/4, so that its own end has no part in the figure."""
    ours = active(d, MassartFlips(eta=eta), epsilon / 4).labels_to_reach(epsilon)
    return ours, passive(d, eta, epsilon).labels_to_reach(epsilon), information_limit(d, eta, epsilon)


def slope(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def massart():
    dimensions, etas, epsilons = [5, 10, 20, 40, 80], np.arange(5) / 10, np.geomspace(0.05, 0.001, 7)
    ours, erm = active(20, MassartFlips(eta=0.2), 0.00025), passive(20, 0.2, 0.001, first=300)
    by_epsilon = [
        (ours.labels_to_reach(e), erm.labels_to_reach(e), information_limit(20, 0.2, e)) for e in epsilons
    ]
    sweeps = {
        "d": (dimensions, [needed(d, 0.2) for d in dimensions], "η = 0.2, ε = 0.01"),
        "1/(1 − 2η)²": ((1 - 2 * etas) ** -2, [needed(20, eta) for eta in etas], "d = 20, ε = 0.01"),
        "1/ε": (1 / epsilons, by_epsilon, "d = 20, η = 0.2"),
    }
    figure, row = plots.panels(3)
    for axes, (variable, (x, labels, fixed)) in zip(row, sweeps.items(), strict=True):
        for name, style, y in zip(
            ("ogd", "passive ERM", "information limit"),
            ("o-", "s-", "k--"),
            np.transpose(labels),
            strict=True,
        ):
            axes.loglog(x, y, style, label=name)
            print(f"{variable:12} {name:18} exponent {slope(x, y):.2f}  labels {y.round()}")
        axes.set(xlabel=variable, ylabel="labels to reach ε", title=fixed, xticks=np.round(x, 1)[::2])
    plots.save(figure, IMAGES / "ogd-massart.png")
    halvings, labels = np.log2(1 / epsilons), np.transpose(by_epsilon)[0]
    fit = np.corrcoef(halvings, labels)[0, 1] ** 2
    print(f"Each halving of ε takes {np.polyfit(halvings, labels, 1)[0]:.0f} more labels (R² = {fit:.4f}).")


def tsybakov():
    families = {
        "Tsybakov": [(TsybakovFlips(alpha=a), (2 - 2 * a) / (2 * a - 1)) for a in (0.7, 0.8, 0.9)],
        "geometric Tsybakov": [(GeometricTsybakov(alpha=a), (2 - 2 * a) / a) for a in (0.5, 0.6, 0.75)],
    }
    figure, row = plots.panels(2)
    for axes, (family, noises) in zip(row, families.items(), strict=True):
        for noise, predicted in noises:
            # A smaller exponent shows only at a smaller ε, once the last phases outweigh the first.
            last = max(0.1 * 1500 ** (-1 / predicted), 1e-8)
            curves = active(10, noise, last)
            epsilons = np.geomspace(0.05, last, 12)
            labels = np.array([curves.labels_to_reach(epsilon) for epsilon in epsilons])
            measured = slope(1 / epsilons[6:], labels[6:])
            label = f"α = {noise.alpha}: {measured:.2f}, predicted {predicted:.2f}"
            (line,) = axes.loglog(1 / epsilons, labels, "o", markersize=4, label=label)
            axes.loglog(1 / epsilons, labels[-1] * (last / epsilons) ** predicted, color=line.get_color())
            print(family, label)
        axes.set(xlabel="1/ε", ylabel="labels to reach ε", title=f"{family}, d = 10")
    plots.save(figure, IMAGES / "ogd-tsybakov.png")


if __name__ == "__main__":
    massart()
    tsybakov()
