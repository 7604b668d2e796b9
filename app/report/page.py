"""A session's report as one HTML file, with no script and nothing to fetch."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from halfwise.app.report.chart import chart_of
from halfwise.app.schemas.pools import Pool
from halfwise.app.schemas.quality import Audit, Progress
from halfwise.app.schemas.sessions import Session
from halfwise.app.schemas.team import Annotator


@dataclass(frozen=True)
class Report:
    session: Session
    pool: Pool | None
    annotators: list[Annotator]
    answers: tuple[int, int]  # negative and positive, of those that the model uses
    progress: Progress
    audits: list[Audit]
    made_at: datetime


def render(report: Report) -> str:
    from jinja2 import Environment, StrictUndefined  # The server starts sooner without it.

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"count": "{:,}".format, "percent": "{:.1%}".format, "day": "{:%Y-%m-%d}".format}
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    return template.render(**vars(report), chart=chart_of(report.progress.points))
