"""An endless supply of synthetic points."""

from typing import Literal, TypeAlias

from pydantic import Field

from halfwise.core.settings import Settings

Distribution: TypeAlias = Literal["gaussian", "laplace", "logistic", "uniform_ball"]


class Stream(Settings):
    """Points drawn afresh from an isotropic distribution: mean zero, unit variance in every direction."""

    distribution: Distribution = "gaussian"
    """Laplace and logistic points have independent coordinates."""
    dimension: int = Field(ge=2, le=2048)
