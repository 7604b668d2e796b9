"""Every kind of model that can be stored, by name."""

from collections.abc import Callable

from halfwise.core.arrays import State
from halfwise.core.errors import InvalidInput
from halfwise.core.models.gaussian_process import GaussianProcess
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.models.protocol import Model

_KINDS: dict[str, Callable[[State], Model]] = {
    Halfspace.kind: Halfspace.from_state,
    GaussianProcess.kind: GaussianProcess.from_state,
}


def restore_model(kind: str, state: State) -> Model:
    if kind not in _KINDS:
        raise InvalidInput(f"This version of Halfwise has no model of kind {kind!r}. Upgrade it.")
    return _KINDS[kind](state)
