"""What a learner hands over."""

from typing import Protocol

from halfwise.core.arrays import Features, Floats, State
from halfwise.core.models.halfspace import Halfspace


class Model(Protocol):
    """A frozen classifier of feature rows, shape (n, d). It needs NumPy and SciPy, but no learner."""

    @property
    def kind(self) -> str:
        """Its name in `halfwise.core.models.kinds`."""

    def scores(self, x: Features | Floats) -> Floats:
        """Shape (n,): above zero for the positive class, and the further from zero the surer."""

    def probabilities(self, x: Features | Floats) -> Floats | None:
        """Shape (n,): the chance that the true class is positive. None if the model has no such notion."""

    def halfspace(self) -> Halfspace | None:
        """The same decisions as weights on the features, if the model is linear."""

    def state(self) -> State: ...
