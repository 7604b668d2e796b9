from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Estimate:
    """A rate, with its 95% interval."""

    value: float
    low: float
    high: float
