"""Every method of learning from labels that exist already, by name."""

from typing import Literal, TypeAlias

from pydantic import Field

from halfwise.core.fitting import remedies
from halfwise.core.fitting.adaptive import fit_adaptive
from halfwise.core.fitting.labels import NoisyLabels, Outcome, Report
from halfwise.core.settings import Settings
from halfwise.core.sources.pool import Pool

Method: TypeAlias = Literal["adaptive", "erm", "rank-pruning", "decoupling", "co-teaching"]

REMEDIES: dict[Method, remedies.Remedy] = {
    "erm": remedies.erm,
    "rank-pruning": remedies.rank_pruning,
    "decoupling": remedies.decoupling,
    "co-teaching": remedies.co_teaching,
}


class FitSettings(Settings):
    method: Method = "adaptive"
    linear: bool = False
    """Whether `adaptive` must give a halfspace too, as the others always do."""
    seed: int = Field(0, ge=0, lt=2**32)


def fit_labels(
    pool: Pool, labels: NoisyLabels, settings: FitSettings, report: Report = lambda done, step: None
) -> Outcome:
    if settings.method in REMEDIES:
        return remedies.fit_remedy(REMEDIES[settings.method], pool, labels, settings.seed, report)
    return fit_adaptive(pool, labels, linear=settings.linear, seed=settings.seed, report=report)
