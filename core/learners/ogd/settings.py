"""What `ogd` must be told: how noisy the answers can be, and how good the result has to be."""

from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, Field, field_validator

from halfwise.core.settings import Settings


def _below_half(eta: float) -> float:
    if eta >= 0.5:
        raise ValueError(
            "eta must be below 0.5: answers that are wrong half the time say nothing about the truth"
        )
    return eta


FlipRate: TypeAlias = Annotated[float, Field(ge=0), AfterValidator(_below_half)]


class Massart(Settings):
    """No item's answer is wrong with a chance above `eta`."""

    model: Literal["massart"] = "massart"
    eta: FlipRate


class Tsybakov(Settings):
    """Some answers are nearly coin flips, but few: P(1/2 − η(x) ≤ t) ≤ A·t^(α/(1−α))."""

    model: Literal["tsybakov"] = "tsybakov"
    alpha: float = Field(lt=1)
    scale: float | None = Field(default=None, ge=1e-6)
    """A. By default 2^(α/(1−α)), the least for which the condition can hold up to t = 1/2."""

    @field_validator("alpha")
    @classmethod
    def _above_half(cls, alpha: float) -> float:
        if alpha <= 0.5:
            raise ValueError(
                "alpha must be above 0.5: a phase takes (1/θ)^((2−2α)/(2α−1)) labels, which has no bound "
                "there. If the hard items lie near the boundary, use geometric_tsybakov"
            )
        return alpha


class GeometricTsybakov(Settings):
    """Answers get worse towards the boundary: 1/2 − η(x) ≥ min(1/2, B·|w*·x|^((1−α)/α))."""

    model: Literal["geometric_tsybakov"] = "geometric_tsybakov"
    alpha: float = Field(ge=0.01, lt=1)
    scale: float = Field(default=1.0, ge=1e-6, le=1e6)
    """B."""


Noise: TypeAlias = Annotated[Massart | Tsybakov | GeometricTsybakov, Field(discriminator="model")]


class Promise(Settings):
    """Under this noise, end within epsilon of the best halfspace, except with a chance of delta."""

    noise: Noise
    epsilon: float = Field(default=0.05, ge=1e-9, lt=0.5)
    """The share of items on which the result may disagree with the best halfspace."""
    delta: float = Field(default=0.05, ge=1e-12, lt=1)
    """The chance that it disagrees on more."""


class OgdSettings(Promise):
    """Initialize and Refine on a fixed schedule, for noise of a known kind and strength."""

    kind: Literal["ogd"] = "ogd"
