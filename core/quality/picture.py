"""Items in two dimensions, as a model sees them, with its boundary as the line across = 0."""

from dataclasses import dataclass

import numpy as np

from halfwise.core.arrays import Floats
from halfwise.core.models.protocol import Model

SURE = 0.9  # the band holds as many items as the model is less sure of than this
RECENT = 20  # for a model with no probabilities, the band is where this many of the last labels fell
_POWER_STEPS = 8


@dataclass(frozen=True, eq=False)
class Picture:
    """Both axes are in standard deviations over the sample."""

    sample: Floats  # shape (n, 2): across the boundary, and along it
    labelled: Floats  # shape (m, 2)
    band: float  # its half-width
    in_band: float  # the share of the sample inside it


def picture(model: Model, sample: Floats, labelled: Floats) -> Picture:
    """`sample` holds random rows of the source, and `labelled` at least one row, the newest last."""
    count, rows = len(sample), np.vstack([sample, labelled])
    across = _scaled(model.scores(rows), count)
    along = _along(rows - sample.mean(axis=0), across - across[:count].mean(), count)
    distances = np.abs(across[:count])
    chances = model.probabilities(sample)
    if chances is None:
        band = np.quantile(np.abs(across[count:][-RECENT:]), SURE)
    else:
        unsure = np.count_nonzero(np.maximum(chances, 1 - chances) < SURE)
        band = np.sort(distances)[unsure - 1] if unsure else 0.0
    points = np.column_stack([across, along])
    return Picture(points[:count], points[count:], float(band), float(np.mean(distances <= band)))


def _along(centred: Floats, scores: Floats, count: int) -> Floats:
    """The direction at right angles to the score, in the plane where the sample varies most.

    That plane owes nothing to the model, so the picture turns smoothly from one label to the next.
    """
    plane = centred @ _leading_plane(centred[:count])
    first, second = scores[:count] @ plane[:count]
    along = plane @ np.array([-second, first]) if first or second else plane[:, 0]
    # What the score says already would only tilt the cloud.
    slope = along[:count] @ scores[:count] / (scores[:count] @ scores[:count] or 1)
    return _scaled(along - slope * scores, count)


def _leading_plane(centred: Floats) -> Floats:
    """Shape (d, 2). With a single feature, the second direction is zero."""
    plane = np.random.default_rng(0).standard_normal((centred.shape[1], 2))
    for _ in range(_POWER_STEPS):
        plane = np.linalg.qr(centred.T @ (centred @ plane))[0]
    return np.pad(plane, [(0, 0), (0, 2 - plane.shape[1])])


def _scaled(values: Floats, count: int) -> Floats:
    spread = float(values[:count].std())
    return values / spread if spread > 1e-12 else values
