"""The plainest model: the sign of a weighted sum."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from halfwise.core.arrays import Features, Floats, State


@dataclass(frozen=True, eq=False)
class Halfspace:
    weights: Floats
    bias: float = 0.0
    kind = "halfspace"

    def scores(self, x: Features | Floats) -> Floats:
        return x @ self.weights + self.bias

    def probabilities(self, x: Features | Floats) -> None:
        return None

    def halfspace(self) -> Self:
        return self

    def state(self) -> State:
        return {"weights": self.weights, "bias": np.array(self.bias)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["weights"], float(state["bias"]))
