"""Runs each contender once for each seed, here or on a cluster, behind a progress bar."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from halfwise.app.cluster import executor
from halfwise.app.simulation.curves import Curves
from halfwise.core.arrays import Floats, Indices

Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Contender:
    run: Callable[[Indices, int], Floats]  # from checkpoints and a seed to errors; it must pickle
    checkpoints: Indices


def sweep(
    contenders: Mapping[Name, Contender], seeds: range, cluster: str | None = None
) -> dict[Name, Curves]:
    """A run follows from its seed alone, so it makes no difference where or in which order it is made."""
    console = Console(stderr=True)
    with threadpool_limits(1), executor(cluster) as workers:
        futures = {
            name: [workers.submit(contender.run, contender.checkpoints, seed) for seed in seeds]
            for name, contender in contenders.items()
        }
        everything = [future for runs in futures.values() for future in runs]
        finished = as_completed(everything)
        quiet = not console.is_terminal
        for future in track(
            finished, "Simulating", len(everything), console=console, transient=True, disable=quiet
        ):
            future.result()  # the first failure ends the sweep
    return {
        name: Curves(contenders[name].checkpoints, np.array([future.result() for future in runs]))
        for name, runs in futures.items()
    }
