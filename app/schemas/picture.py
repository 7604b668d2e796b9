"""A picture of the pool, as the model sees it."""

from halfwise.app.schemas.common import Reply


class Dots(Reply):
    """Both axes are in standard deviations over the sample."""

    across: list[float]
    """The model's score. The boundary is at 0, with the positive class above it."""
    along: list[float]
    """A direction in which the items vary much, and the score does not."""


class LabelledDots(Dots):
    labels: list[int]


class PoolPicture(Reply):
    sample: Dots
    """Up to 1,500 random items, the same ones every time."""
    labelled: LabelledDots
    """Up to 500 of the newest labels that the model has learned from, oldest first."""
    band: float
    """Its half-width. It holds as many items as the model is less than 90% sure of.
    `ogd` has no probabilities, so there it holds nine in ten of the last 20 labels."""
    in_band: float
    """The share of the sample inside the band."""
    labels: int
    """How many labels the model has learned from."""
