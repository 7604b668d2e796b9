"""Names for the array types that pass between modules."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Features: TypeAlias = NDArray[np.float32]  # (rows, features), C order
Indices: TypeAlias = NDArray[np.int64]
Labels: TypeAlias = NDArray[np.int8]  # 1 or -1, and 0 where there is none

# Everything that is stored (a snapshot, a model) is named plain arrays, never a pickle.
State: TypeAlias = Mapping[str, NDArray[Any]]


def nest(prefix: str, state: State) -> dict[str, NDArray[Any]]:
    """Prefix the names of a part's state, to store it inside its owner's."""
    return {f"{prefix}.{name}": array for name, array in state.items()}


def unnest(prefix: str, state: State) -> dict[str, NDArray[Any]]:
    """The part that `nest` stored under this prefix."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in state.items() if name.startswith(start)}
