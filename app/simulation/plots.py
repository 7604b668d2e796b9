"""The look that all plots share."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from halfwise.core.errors import InvalidInput

FORMATS = (".png", ".svg", ".pdf")


def check_destination(path: Path) -> None:
    """Refuse before the runs what would fail after them."""
    if path.suffix.lower() not in FORMATS:
        raise InvalidInput(f"The plot's name must end in one of {', '.join(FORMATS)}, and {path} does not.")
    if not path.parent.is_dir():
        raise InvalidInput(f"There is no folder {path.parent} to put the plot in.")


def panels(count: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(7, 4.4) if count == 1 else (3.8 * count, 3.6), layout="constrained")
    row = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, row


def save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, fontsize="small")
        for axis in axes.xaxis, axes.yaxis:
            if axis.get_scale() == "log":
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
                axis.set_minor_formatter(NullFormatter())
    figure.savefig(path, dpi=100)
