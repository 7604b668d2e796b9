"""The three points behind the ρ/16 floor: no number of noisy labels helps, and a few trusted ones do."""

import numpy as np

from benchmarks.data import IMAGES
from halfwise.app.simulation import plots
from halfwise.core.theory.bounds import excess_risk, floor_worlds, worst_case_floor

RHO = 0.6
RUNS = 20_000
LABELS = (1, 3, 10, 20, 30, 100, 1000, 10_000, 1_000_000)


def erm_risk(world, chances, labels, rng):
    """Here ERM is a majority vote at the doubtful point; the other two are taken as known."""
    seen = rng.binomial(labels, world.masses[1], RUNS)
    lead = 2 * rng.binomial(seen, chances[1]) - seen
    says_yes = np.mean(lead > 0) + np.mean(lead == 0) / 2
    yes, no = (excess_risk(world.masses, world.truth, [1, middle, -1]) for middle in (1, -1))
    return says_yes * yes + (1 - says_yes) * no


def main():
    rng, worlds = np.random.default_rng(0), floor_worlds(RHO)
    noisy = [max(erm_risk(world, world.answers, n, rng) for world in worlds) for n in LABELS]
    trusted = [max(erm_risk(world, world.truth, n, rng) for world in worlds) for n in LABELS]
    print(f"ρ = {RHO}, so the floor is {worst_case_floor(RHO):.4f}\n")
    print("| Labels | Noisy | Trusted |\n| --- | --- | --- |")
    for row in zip(LABELS, noisy, trusted, strict=True):
        print("| {:,} | {:.3f} | {:.3f} |".format(*row))
    figure, (axes,) = plots.panels()
    axes.semilogx(LABELS, noisy, "o-", label="noisy labels")
    axes.semilogx(LABELS, trusted, "s-", label="trusted labels")
    axes.axhline(worst_case_floor(RHO), color="k", linestyle="--", label="the floor, ρ/16")
    axes.set(xlabel="labels", ylabel="ERM's excess risk in the worse world", title=f"Three points, ρ = {RHO}")
    plots.save(figure, IMAGES / "passive-floor.png")


if __name__ == "__main__":
    main()
