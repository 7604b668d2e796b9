"""How many labels a task will take, and what theory says around that, before anyone starts."""

import math

from pydantic import Field

from halfwise.core.errors import TooLarge
from halfwise.core.learners.ogd.schedule import make_schedule
from halfwise.core.learners.ogd.settings import Massart, Promise
from halfwise.core.settings import Settings
from halfwise.core.theory import bounds

RANDOM_LABELS = "The labelled items are drawn independently at random, not chosen by a learner."
GAP = "Every label is right with a chance of at least 1 − eta, and the best classifier is in the class."
UNKNOWN_CONSTANT = (
    "The theorem's constant is unknown and taken as 1, so this is a scale, not a bound. "
    "ERM measured on Gaussian points does about ten times better."
)
ANY_FLIPS = "The flip rates may depend on the item and on its label, with ρ₊(x) + ρ₋(x) ≤ rho < 1."
LIPSCHITZ = "ERM minimises an L-Lipschitz loss of the margin, and the bound is on that loss, not on errors."


class PlanRequest(Promise):
    """A task: the dimension, the noise and the target. The other fields serve the passive bounds."""

    dimension: int = Field(ge=2, le=1_000_000)
    """The number of features; one more if the boundary need not pass through the origin."""
    labels: int | None = Field(default=None, ge=1, le=10**15)
    """The random labels at which the passive bounds are given. By default as many as `ogd` takes."""
    classifiers: int = Field(default=1000, ge=1, le=10**100)
    """The size of the class in the finite-class bound."""
    rho: float | None = Field(default=None, ge=0, lt=1)
    """The most that an item's two flip rates add up to. By default 2·eta under Massart noise."""
    linear_reach: float = Field(default=1.0, gt=0, le=1e12)
    """L·max|x|·max|w|, for an L-Lipschitz loss and a linear class."""
    kernel_reach: float = Field(default=1.0, gt=0, le=1e12)
    """L·max √k(x, x)·max‖f‖, for an L-Lipschitz loss and a kernel k."""


class Figure(Settings):
    value: int | float | None
    """Null where the figure does not apply."""
    meaning: str
    """What the value is, or why there is none."""
    assumptions: tuple[str, ...] = ()


class Plan(Settings):
    ogd_labels: Figure
    information_limit: Figure
    passive_labels: Figure
    passive_rate: Figure
    finite_class_bound: Figure
    linear_bound: Figure
    kernel_bound: Figure
    worst_case_floor: Figure


def plan(request: PlanRequest) -> Plan:
    ogd = _ogd_labels(request)
    labels = request.labels or int(ogd.value or 1000)
    eta = request.noise.eta if isinstance(request.noise, Massart) else None
    rho = 2 * eta if request.rho is None and eta is not None else request.rho
    return Plan(
        ogd_labels=ogd,
        information_limit=_information_limit(request, eta),
        **_under_a_gap(request, labels, eta),
        **_under_any_flips(request, labels, rho),
    )


def _ogd_labels(request: PlanRequest) -> Figure:
    try:
        labels = make_schedule(request.dimension, request).labels
    except TooLarge as error:
        return Figure(value=None, meaning=str(error))
    return Figure(
        value=labels,
        meaning=f"The labels that ogd takes to end within {request.epsilon:g} of the best halfspace, "
        f"except with a chance of {request.delta:g}.",
        assumptions=(
            "The best classifier is a halfspace through the origin, so neither class is rare.",
            "The points are isotropic Gaussian, Laplace, logistic or uniform on a ball.",
            "The noise is no worse than stated, and queries are answered one at a time.",
            "The constants are calibrated by simulation, not proved.",
        ),
    )


def _information_limit(request: PlanRequest, eta: float | None) -> Figure:
    flips = (
        "Labels are taken as never flipped, so under this noise the true limit is higher."
        if eta is None
        else "Every label is flipped at the full rate eta. With fewer flips, fewer labels can do."
    )
    return Figure(
        value=round(bounds.information_limit(request.dimension, eta or 0, request.epsilon)),
        meaning="About the fewest labels with which any learner reaches the target.",
        assumptions=("The points are rotation invariant, and any direction may be the best one.", flips),
    )


def _under_a_gap(request: PlanRequest, labels: int, eta: float | None) -> dict[str, Figure]:
    if eta is None:
        missing = Figure(value=None, meaning="This figure needs the uniform gap of Massart noise.")
        return dict.fromkeys(("passive_labels", "passive_rate", "finite_class_bound"), missing)
    d, h, delta = request.dimension, 1 - 2 * eta, request.delta
    scale = (RANDOM_LABELS, GAP, UNKNOWN_CONSTANT)
    rate = Figure(value=None, meaning=f"The rate needs at least as many labels as dimensions, {d:,}.")
    if labels >= d:
        rate = Figure(
            value=bounds.erm_rate(d, labels, h, delta),
            meaning=f"The scale of passive ERM's excess risk at {labels:,} labels.",
            assumptions=scale,
        )
    return {
        "passive_labels": Figure(
            value=math.ceil(bounds.erm_labels(d, h, request.epsilon, delta)),
            meaning="The scale of the labels with which passive ERM reaches the target.",
            assumptions=scale,
        ),
        "passive_rate": rate,
        "finite_class_bound": Figure(
            value=bounds.finite_class_bound(request.classifiers, labels, h, delta),
            meaning=_upper(f"excess risk among {request.classifiers:,} classifiers", labels, delta),
            assumptions=(RANDOM_LABELS, GAP),
        ),
    }


def _under_any_flips(request: PlanRequest, labels: int, rho: float | None) -> dict[str, Figure]:
    if rho is None:
        missing = Figure(value=None, meaning="Give rho, the most that an item's two flip rates add up to.")
        return dict.fromkeys(("linear_bound", "kernel_bound", "worst_case_floor"), missing)
    shared, delta = (RANDOM_LABELS, ANY_FLIPS, LIPSCHITZ), request.delta
    return {
        "linear_bound": Figure(
            value=bounds.linear_bound(rho, labels, request.linear_reach, delta),
            meaning=_upper(f"excess loss in a linear class, with rho = {rho:g},", labels, delta),
            assumptions=(*shared, _reach("L·max|x|·max|w|", request.linear_reach)),
        ),
        "kernel_bound": Figure(
            value=bounds.kernel_bound(rho, labels, request.kernel_reach, delta),
            meaning=_upper(f"excess loss in a kernel's space, with rho = {rho:g},", labels, delta),
            assumptions=(*shared, _reach("L·max √k(x, x)·max‖f‖", request.kernel_reach)),
        ),
        "worst_case_floor": Figure(
            value=bounds.worst_case_floor(rho),
            meaning=f"The worst-case excess risk that no number of noisy labels removes, at rho = {rho:g}.",
            assumptions=(
                ANY_FLIPS,
                "The worst case is over such flips, and over tasks whose true labels are uncertain too.",
                "It is no floor under constant or class-conditional flips, or with trusted labels.",
            ),
        ),
    }


def _reach(product: str, reach: float) -> str:
    return f"{product} is at most {reach:g}, so a bound above {2 * reach:g} says nothing."


def _upper(what: str, labels: int, delta: float) -> str:
    return f"ERM's {what} at {labels:,} labels is at most this, except with a chance of {delta:g}."
