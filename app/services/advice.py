"""Whether to stop labelling."""

from halfwise.app.schemas.sessions import Advice
from halfwise.app.services.live import LiveSession


def advise(live: LiveSession) -> Advice:
    progress = live.learner().progress()
    if progress.done:
        return Advice(stop=True, why="The schedule is complete.")
    if progress.planned:
        return Advice(stop=False, why=f"The schedule takes {progress.planned:,} labels in all.")
    return Advice(stop=False, why="This learner gives no advice.")
