"""A result as a table, with the figure that goes with it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from wbapp.system.atomic import write_whole
from wbapp.system.tables import csv_bytes


@dataclass
class Report:
    header: Sequence[str] = ()
    rows: list[list[object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figure: Figure | None = None

    def text(self) -> str:
        cells = [[f"{c:.2f}" if isinstance(c, float) else str(c) for c in r] for r in self.rows]
        table = [list(self.header), *cells] if cells else []
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        return "\n".join([*lines, *self.notes])

    def save(self, table: Path | None, plot: Path | None, *, replace: bool) -> None:
        if table:
            write_whole(table, csv_bytes(self.header, self.rows), replace=replace)
        if plot and self.figure:
            self.figure.savefig(content := io.BytesIO(), format=plot.suffix[1:], dpi=110)
            write_whole(plot, content.getbuffer(), replace=replace)


def new_figure(width: float = 7, height: float = 4.5) -> Figure:
    return Figure((width, height), layout="constrained")


def plain(label: str) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return label.replace("$", r"\$")
