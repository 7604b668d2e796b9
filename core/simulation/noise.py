"""The ways in which a simulated oracle errs."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, model_validator

from halfwise.core.errors import InvalidInput
from halfwise.core.learners.ogd.settings import FlipRate, GeometricTsybakov, Massart, Noise, Tsybakov
from halfwise.core.settings import Settings

MassartPattern: TypeAlias = Literal["constant", "one_class", "quadrant", "one_side", "near_boundary"]
TsybakovPattern: TypeAlias = Literal["near_boundary", "elsewhere"]


class MassartFlips(Settings):
    """Answers are flipped at the rate `eta` in one region, and are right outside it."""

    model: Literal["massart"] = "massart"
    eta: FlipRate
    pattern: MassartPattern = "constant"
    """The region: everywhere, the positive class, one side of an unrelated hyperplane, the positives on that
    side (a quadrant), or within a quarter of a standard deviation of the boundary."""


class TsybakovFlips(Settings):
    """As noisy as P(1/2 − η(x) ≤ t) ≤ A·t^(α/(1−α)) allows, around one hyperplane."""

    model: Literal["tsybakov"] = "tsybakov"
    alpha: float = Field(ge=0.01, lt=1)
    scale: float | None = Field(default=None, ge=1e-6)
    """A. By default 2^(α/(1−α))."""
    pattern: TsybakovPattern = "near_boundary"
    """Whether the hard points lie around the true boundary or around an unrelated hyperplane."""


class ClassConditionalFlips(Settings):
    """Each class has its own flip rate."""

    model: Literal["class_conditional"] = "class_conditional"
    rho_positive: float = Field(ge=0)
    rho_negative: float = Field(ge=0)

    @model_validator(mode="after")
    def _informative(self) -> "ClassConditionalFlips":
        if self.rho_positive + self.rho_negative >= 1:
            raise ValueError("the two rates must add up to less than 1, or a yes is no sign of a positive")
        return self


class InstanceDependentFlips(Settings):
    """ρ₊(x) + ρ₋(x) = rho: answers lean to no on one side of a hyperplane, and to yes on the other."""

    model: Literal["instance_dependent"] = "instance_dependent"
    rho: float = Field(ge=0, lt=1)


# Geometric Tsybakov noise leaves no choice of pattern: the oracle meets its condition with equality.
OracleNoise: TypeAlias = Annotated[
    MassartFlips | TsybakovFlips | GeometricTsybakov | ClassConditionalFlips | InstanceDependentFlips,
    Field(discriminator="model"),
]


def assumption(noise: OracleNoise) -> Noise:
    """The mildest assumption of `ogd` that this oracle meets."""
    match noise:
        case GeometricTsybakov():
            return noise
        case TsybakovFlips():
            return Tsybakov(alpha=noise.alpha, scale=noise.scale)
        case MassartFlips():
            worst = noise.eta
        case ClassConditionalFlips():
            worst = max(noise.rho_positive, noise.rho_negative)
        case InstanceDependentFlips():
            worst = noise.rho
    if worst >= 0.5:
        raise InvalidInput(
            f"ogd needs every flip rate below 0.5, and this noise reaches {worst}. Use adaptive."
        )
    return Massart(eta=worst)


def describe_noise(noise: OracleNoise) -> str:
    numbers = noise.model_dump(exclude={"model"}, exclude_none=True)
    details = ", ".join(f"{name} {value}" for name, value in numbers.items())
    return f"simulated {noise.model} noise ({details})"
