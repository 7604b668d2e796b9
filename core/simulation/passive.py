"""The baseline that chooses nothing: empirical risk minimisation (ERM) on random labels."""

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from halfwise.core.arrays import Floats, Indices
from halfwise.core.learners.protocol import Query
from halfwise.core.simulation.oracle import SimulatedOracle
from halfwise.core.sources.stream import Stream
from halfwise.core.sources.stream_band import draw

COOLING = 0.6


def run_passive(stream: Stream, oracle: SimulatedOracle, checkpoints: Indices, rng: Generator) -> Floats:
    """Shape (checkpoints, d): ERM's weights on the first so many of one sequence of random labels."""
    signed = draw(stream, int(checkpoints[-1]), rng)
    signed *= np.array([oracle.answer(Query(x=x)) for x in signed])[:, None]
    return np.array([fewest_mistakes(signed[:count]) for count in checkpoints])


def fewest_mistakes(signed: Floats) -> Floats:
    """A unit vector w that leaves few rows y·x with w·(y·x) ≤ 0: the fewest possible in two dimensions.

    In more the problem is NP-hard, so a smooth step is sharpened little by little, and the best try is kept.
    """
    if signed.shape[1] == 2:
        return _sweep_circle(signed)
    weights = signed.sum(axis=0)
    tries = [weights / np.linalg.norm(weights)]
    softness = 1.0
    # Stop when the step is so sharp that fewer rows than dimensions lie on it.
    while softness * len(signed) > signed.shape[1] / 2:
        near = signed[np.abs(signed @ tries[-1]) < 12 * softness] / softness
        weights = minimize(
            _soft_mistakes, tries[-1], (near,), "L-BFGS-B", jac=True, options={"maxiter": 20}
        ).x
        tries.append(weights / np.linalg.norm(weights))
        softness *= COOLING
    best: Floats = min(tries, key=lambda w: int(np.count_nonzero(signed @ w <= 0)))
    return best


def _soft_mistakes(weights: Floats, signed: Floats) -> tuple[float, Floats]:
    length = np.linalg.norm(weights)
    unit = weights / length
    right = np.tanh(signed @ unit)
    slope = (right**2 - 1) @ signed
    return -float(right.sum()), (slope - (slope @ unit) * unit) / length


def _sweep_circle(signed: Floats) -> Floats:
    """Turn w once around. A row is right for half a turn, so the count changes twice for each."""
    centres = np.arctan2(signed[:, 1], signed[:, 0])
    turns = np.concatenate([centres - np.pi / 2, centres + np.pi / 2]) % (2 * np.pi)
    order = np.argsort(turns)
    best = np.argmax(np.cumsum(np.where(order < len(signed), 1, -1)))
    edges = np.append(turns[order], turns[order[0]] + 2 * np.pi)
    angle = (edges[best] + edges[best + 1]) / 2
    return np.array([np.cos(angle), np.sin(angle)])
