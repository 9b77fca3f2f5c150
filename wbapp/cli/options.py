"""The options that the photo commands share."""

import math
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from wbapp.cli.common import DeviceChoice, DeviceOption, WeightsOption
from wbapp.system.choices import MixedMode

if TYPE_CHECKING:
    from wbapp.cli.running import Run


def _a_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise BadParameter("must be a number")
    return value


_METHOD_HELP = (
    "classifier (the default), semantic, chart, as-shot, grey-world, white-patch, shades-of-grey, "
    "general-grey-world, grey-edge, grey-edge-2, pca or grey-pixels."
)
# Plain text, so that a path is reported as it was given, and one that is unreadable fails alone.
Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, or folders of them.")]
Recursive = Annotated[bool, Option("--recursive", "-r", help="Look in subfolders too.")]
Method = Annotated[str | None, Option(metavar="NAME", help=_METHOD_HELP)]
Mask = Annotated[
    Path | None,
    Option(
        metavar="FILE|DIR", help="Your own mask for the semantic method, or a folder of <stem>.png."
    ),
]
Series = Annotated[bool, Option("--series", help="Put photos without capture times in scenes too.")]
LookName = Annotated[
    str | None,
    Option(
        metavar="NAME|FILE",
        help="natural (the default), neutral, mood, or a file from wbapp learn.",
    ),
]
Mixed = Annotated[
    MixedMode | None,
    Option(help="Balance each part for its own light. auto, the default, does so when sure."),
]
Smooth = Annotated[
    int | None, Option(min=2, metavar="FRAMES", help="Smooth a time-lapse over so many frames.")
]
Report = Annotated[
    Path | None, Option(metavar="FILE.csv", help="Write each photo's light to this CSV file.")
]
GivenLight = Annotated[
    str | None, Option(metavar="R,G,B", help="Use this in place of an estimate.")
]
Match = Annotated[
    Path | None, Option(metavar="FILE", help="Make every photo's surfaces look as in this photo.")
]
Edits = Annotated[
    bool,
    Option(
        "--edits/--no-edits",
        help="Start from the edits made in the window. correct and sidecar do so by default.",
    ),
]
Strength = Annotated[
    float | None,
    Option(
        metavar="AMOUNT",
        min=0,
        max=1,
        callback=_a_number,
        help="From 0, as shot, to the default 1, fully neutral.",
    ),
]
Warmth = Annotated[
    float | None,
    Option(
        metavar="MIRED", min=-100, max=100, callback=_a_number, help="Mired. Above 0 is warmer."
    ),
]


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        return []  # Refused with the other lights that are not three numbers.


@dataclass(frozen=True)
class Opening:
    """How the photos are found and estimated."""

    recursive: Recursive = False
    method: Method = None
    device: DeviceOption = DeviceChoice.auto
    weights: WeightsOption = None
    mask: Mask = None
    look: LookName = None
    mixed: Mixed = None
    series: Series = False
    smooth: Smooth = None
    report: Report = None

    def run(
        self,
        paths: list[str],
        done: str,
        overwrite: bool,
        out: Path | None = None,
        despite: str | None = None,
        export_side: int | None = None,
        *,
        edits: bool,
        **more: Any,
    ) -> AbstractContextManager["Run"]:
        from wbapp.cli.running import running
        from wbapp.shoot.opening import Options

        options = Options(
            method=self.method, mask=self.mask, look=self.look, mixed=self.mixed,
            series=self.series, smooth=self.smooth, **more,
        )  # fmt: skip
        return running(
            paths, options, done, recursive=self.recursive, device=self.device, out=out,
            weights=self.weights, report=self.report, overwrite=overwrite, edits=edits,
            despite=despite, export_side=export_side,
        )  # fmt: skip


@dataclass(frozen=True)
class Changes:
    """What is laid over the estimates, or put in their place."""

    light: GivenLight = None
    match: Match = None
    strength: Strength = None
    warmth: Warmth = None

    def options(self) -> dict[str, Any]:
        return asdict(self) | {"light": _numbers(self.light)}
