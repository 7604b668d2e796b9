"""The proximity function ψ_b(v) = E[(1 − 2η(x))·|w*·x| given |v·x| ≤ b] beside the angle, along a run."""

import numpy as np

from benchmarks.data import IMAGES
from halfwise.app.simulation import plots
from halfwise.app.simulation.curves import checkpoints
from halfwise.core.learners.ogd.descent import BAND, LABELS, begin
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import GeometricTsybakov, OgdSettings
from halfwise.core.simulation.compiled import run_ogd
from halfwise.core.simulation.disagreement import angles
from halfwise.core.simulation.flips import flip_rate
from halfwise.core.simulation.noise import MassartFlips, TsybakovFlips, assumption
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

STREAM = Stream(dimension=20)
# With the power of the angle that ψ_b is at least of the order of: 1 under Massart noise, or else 1/α.
NOISES = {
    "Massart, η = 0.2": (MassartFlips(eta=0.2), 1),
    "Tsybakov, α = 0.8": (TsybakovFlips(alpha=0.8), 1 / 0.8),
    "geometric Tsybakov, α = 0.5": (GeometricTsybakov(alpha=0.5), 2),
}


def proximity(oracle, direction, width, rng):
    x = draw(STREAM, 2000, rng, direction, width)
    margins, sides = x @ oracle.target, x @ oracle.unrelated
    rates = [flip_rate(oracle.flips, 1 if m > 0 else -1, m, s) for m, s in zip(margins, sides, strict=True)]
    return np.mean((1 - 2 * np.array(rates)) * np.abs(margins))


def main():
    figure, row = plots.panels(3)
    for axes, (name, (noise, power)) in zip(row, NOISES.items(), strict=True):
        schedule = make_schedule(20, OgdSettings(noise=assumption(noise), epsilon=0.01))
        oracle, rng = SimulatedOracle(STREAM, noise, seed=0), np.random.default_rng(0)
        labels = checkpoints(schedule.labels, 60, first=schedule.initialize_labels + 1)
        weights = run_ogd(STREAM, schedule, oracle, labels, rng)
        stages = begin(schedule, 20).stages
        widths = stages[np.searchsorted(np.cumsum(stages[:, LABELS]), labels), BAND]
        psi = [
            proximity(oracle, direction, width, rng) for direction, width in zip(weights, widths, strict=True)
        ]
        angle = angles(weights, oracle.target)
        axes.semilogy(labels, angle, label="angle to the target")
        axes.semilogy(labels, psi, label="proximity ψ_b")
        axes.set(xlabel="labels", title=name)
        measured = np.polyfit(np.log(angle), np.log(psi), 1)[0]
        print(f"{name}: ψ_b goes as the angle to the power {measured:.2f}; theory says {power:.2f}")
    plots.save(figure, IMAGES / "ogd-proximity.png")


if __name__ == "__main__":
    main()
