"""An endless supply of synthetic points."""

from typing import Literal

from pydantic import Field

from halfwise.core.settings import Settings


class Stream(Settings):
    """Points drawn afresh from an isotropic distribution: mean zero, unit variance in every direction."""

    distribution: Literal["gaussian", "laplace", "logistic", "uniform_ball"] = "gaussian"
    dimension: int = Field(ge=2, le=2048)
