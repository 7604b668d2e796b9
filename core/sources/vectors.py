"""Vector arithmetic for the kernels. Plain loops beat BLAS at these sizes, and round the same everywhere."""

import numpy as np
from numba import njit

from halfwise.core.arrays import Floats


@njit(cache=True, nogil=True)
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(cache=True, nogil=True)
def normalise(vector: Floats, out: Floats) -> None:
    """Write the vector at unit length. Zero stays zero."""
    length = np.sqrt(dot(vector, vector))
    scale = 1 / length if length > 0 else 0.0
    for i in range(len(vector)):
        out[i] = scale * vector[i]
