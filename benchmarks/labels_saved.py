"""Labels saved against margin sampling."""

import numpy as np
from scipy.special import expit

from benchmarks import tables
from benchmarks.data import CACHE
from halfwise.core.arrays import Floats, Labels
from halfwise.core.simulation import saving
from halfwise.core.simulation.peers import PEERS
from halfwise.core.simulation.saving import CHECKPOINTS


def measures(scores: Floats, probabilities: Floats, truth: Labels) -> list[float]:
    return [
        saving.error(scores, truth),
        saving.balanced_error(scores, truth),
        saving.log_loss(probabilities, truth),
        saving.calibration_error(probabilities, truth),
    ]


def peer_curve(peer: str, name: str, noise: str, seed: int) -> Floats:
    """Shape (checkpoints, measures)."""
    path = CACHE / "peers" / f"{peer}.{name}.{noise}.{seed}.npy"
    if not path.exists():
        trial = tables.trial(name, seed, noise)
        pool, test = trial.for_peers()
        scorers = PEERS[peer].run(pool, trial.answers, CHECKPOINTS, np.random.default_rng(seed))
        scores = [scorer(test) for scorer in scorers]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, [measures(each, expit(each), trial.truth) for each in scores])
    return np.load(path)
