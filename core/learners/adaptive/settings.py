"""What a user can choose about the adaptive learner. There is no noise rate among it."""

from typing import Literal

from halfwise.core.settings import Settings


class AdaptiveSettings(Settings):
    kind: Literal["adaptive"] = "adaptive"

    features: Literal["auto", "linear", "kernel"] = "auto"
    """`linear` gives a plain halfspace and `kernel` a curved boundary. `auto` lets the labels choose."""

    goal: Literal["classify", "find_positives"] = "classify"
    """Ask what improves the classifier most, or for the items that are most likely to be positive."""
