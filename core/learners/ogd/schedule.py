"""How many labels each phase takes, from how wide a band, and with how long a step.

The forms are from Zhang and Li's talk (COLT 2021), which gives no constants. These are calibrated by
simulation, and `benchmarks.ogd_promise` checks them.
"""

import math
from itertools import pairwise

from pydantic import Field

from halfwise.core.errors import TooLarge
from halfwise.core.learners.ogd.settings import GeometricTsybakov, Massart, Noise, Promise
from halfwise.core.settings import Settings
from halfwise.core.sources.pool import Pool
from halfwise.core.sources.stream import Stream

MAX_LABELS = 100_000_000
MAX_POOL_FEATURES = 2048  # whitening is cubic in them

# Label counts are in units of (d − 1 + CONFIDENCE·ln(1/δ))/h², for the gap h that holds at the phase's angle.
CONFIDENCE = 2.0
CANDIDATE_LABELS = 1.0
PHASE_LABELS = 1.72
DEPTH_LABELS = 0.32  # more for each unit of ln(phases), since a run that falls behind stays behind
SELECTION_LABELS = 3.0  # in units of ln(candidates/δ)/h²
FIRST_ANGLE = math.pi / 4
BAND = 0.15
STEP = 1.5
RADIUS = 3.0
# The share of a phase's angle at which Tsybakov noise is taken to bite.
TSYBAKOV_ANGLE = 0.7
GEOMETRIC_ANGLE = 0.75


class Refinement(Settings):
    """One run of Refine."""

    angle: float = Field(gt=0)
    """θ: the run should end within this angle of the target."""
    labels: int = Field(ge=1)
    band: float = Field(gt=0)
    step: float = Field(gt=0)
    radius: float | None = Field(gt=0)
    """How far the iterate may move from its start; null for any distance."""


class Schedule(Settings):
    """Every number that a session's updates depend on."""

    candidates: int = Field(ge=1)
    candidate: Refinement
    """The run from zero that Initialize makes for each candidate."""
    selection: int = Field(ge=1)
    """The fresh labels that choose among the candidates."""
    phases: tuple[Refinement, ...] = Field(min_length=1)

    @property
    def initialize_labels(self) -> int:
        return self.candidates * self.candidate.labels + self.selection

    @property
    def labels(self) -> int:
        return self.initialize_labels + sum(phase.labels for phase in self.phases)


def learned_dimension(source: Pool | Stream) -> int:
    """A pool's boundary need not pass through the origin, so it takes one more coordinate."""
    if isinstance(source, Stream):
        return source.dimension
    if source.dimension > MAX_POOL_FEATURES:
        raise TooLarge(
            f"ogd takes up to {MAX_POOL_FEATURES:,} features, and this pool has {source.dimension:,}. "
            "Ignore some columns, or use the adaptive learner."
        )
    return source.dimension + 1


def make_schedule(dimension: int, promise: Promise) -> Schedule:
    """The schedule for a halfspace through the origin. `TooLarge` if it passes `MAX_LABELS`."""
    surprise = math.log(1 / promise.delta)
    size = dimension - 1 + CONFIDENCE * max(surprise, 1)
    angles = _angles(math.pi * promise.epsilon)

    def phase(angle: float, share: float) -> Refinement:
        h = gap(promise.noise, angle)
        labels = (PHASE_LABELS + DEPTH_LABELS * math.log(len(angles))) * size / h**2
        step = STEP * angle / math.sqrt(size * labels)
        return Refinement(
            angle=angle,
            labels=math.ceil(share * labels),
            band=BAND * h * angle,
            step=step,
            radius=RADIUS * angle,
        )

    h = gap(promise.noise, math.pi / 2)
    candidates = max(2, math.ceil(surprise / 2))
    shares = [1.0, *(math.log2(wide / narrow) for wide, narrow in pairwise(angles))]
    schedule = Schedule(
        candidates=candidates,
        # From zero the iterate is a plain sum, and the length of the step makes no difference.
        candidate=Refinement(
            angle=math.pi / 2,
            labels=math.ceil(CANDIDATE_LABELS * size / h**2),
            band=BAND * h * math.pi / 2,
            step=1,
            radius=None,
        ),
        selection=math.ceil(SELECTION_LABELS * math.log(candidates / promise.delta) / h**2),
        phases=tuple(map(phase, angles, shares)),
    )
    if schedule.labels > MAX_LABELS:
        raise TooLarge(
            f"This schedule would take {schedule.labels:.2g} labels or more; the limit is {MAX_LABELS:,}. "
            "Allow a larger epsilon, assume milder noise, or use the adaptive learner."
        )
    return schedule


def gap(noise: Noise, angle: float) -> float:
    """The 1 − 2η(x) that the band's points can be counted on for, at this angle from the target.

    With T = d/h² and b = hθ it gives the rates of all three noise models.
    """
    if isinstance(noise, Massart):
        return 1 - 2 * noise.eta
    power = (1 - noise.alpha) / noise.alpha
    if isinstance(noise, GeometricTsybakov):
        log_gap = math.log(2 * noise.scale) + power * math.log(GEOMETRIC_ANGLE * angle)
    else:
        # The worst points may fill the band, of mass about hθ: solve h = 2·(hθ/A)^power for h.
        log_scale = 0 if noise.scale is None else math.log(2) - power * math.log(noise.scale)
        log_gap = (log_scale + power * math.log(TSYBAKOV_ANGLE * angle)) / (1 - power)
    return math.exp(min(max(log_gap, -40), 0))  # the floor only keeps a hopeless schedule finite


def _angles(last: float) -> list[float]:
    """From the first angle to the last in equal ratios of at most 2."""
    if last >= FIRST_ANGLE:
        return [FIRST_ANGLE]
    steps = math.ceil(math.log2(FIRST_ANGLE / last))
    return [FIRST_ANGLE * (last / FIRST_ANGLE) ** (k / steps) for k in range(steps + 1)]
