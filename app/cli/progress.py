"""Progress on standard error: a bar in a terminal, and a line for each step in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn


@contextmanager
def shown_progress() -> Iterator[Callable[[float, str], None]]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), BarColumn(), TimeElapsedColumn(), "{task.description}"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def show(share: float, step: str) -> None:
            if not console.is_terminal and step != bar.tasks[0].description:
                console.out(f"{share:4.0%} {step}")
            bar.update(task, completed=share, description=step)

        yield show
