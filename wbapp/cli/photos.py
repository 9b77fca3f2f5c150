"""`wbapp estimate`, `wbapp correct` and `wbapp sidecar`"""

import json
import math
from dataclasses import replace
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from wbapp.cli.common import DeviceChoice, DeviceOption, Overwrite, Weights, printable, tell

if TYPE_CHECKING:
    from wbapp.shoot.batch import Outcome


class Format(StrEnum):
    jpeg = "jpeg"
    tiff = "tiff"
    png = "png"


class ColourSpace(StrEnum):
    auto = "auto"
    srgb = "srgb"
    display_p3 = "display-p3"
    adobe_rgb = "adobe-rgb"
    prophoto = "prophoto"


class EditorName(StrEnum):
    lightroom = "lightroom"
    rawtherapee = "rawtherapee"
    darktable = "darktable"


def _a_number(value: float) -> float:
    if math.isnan(value):
        raise BadParameter("must be a number")
    return value


_METHOD_HELP = (
    "classifier, semantic, as-shot, grey-world, white-patch, shades-of-grey, general-grey-world, "
    "grey-edge, grey-edge-2, pca or grey-pixels."
)
# Plain text, so that a path is reported as it was given, and one that is unreadable fails alone.
Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, or folders of them.")]
Recursive = Annotated[bool, Option("--recursive", "-r", help="Look in subfolders too.")]
Method = Annotated[str, Option(metavar="NAME", help=_METHOD_HELP)]
Mask = Annotated[
    Path | None, Option(help="Your own mask for the semantic method, or a folder of <stem>.png.")
]
Series = Annotated[bool, Option("--series", help="Give photos under one light one estimate.")]
Smooth = Annotated[
    int | None, Option(min=2, metavar="FRAMES", help="Smooth a time-lapse over so many frames.")
]
Report = Annotated[Path | None, Option(help="Write each photo's light to this CSV file.")]
GivenLight = Annotated[
    str | None, Option(metavar="R,G,B", help="Use this in place of an estimate.")
]
Match = Annotated[Path | None, Option(help="Give every photo this photo's light.")]
Edits = Annotated[
    bool, Option("--edits", help="Use the edits made in the window, where there are.")
]
Strength = Annotated[
    float, Option(min=0, max=1, callback=_a_number, help="From 0, as shot, to 1, fully neutral.")
]
Warmth = Annotated[
    float, Option(min=-100, max=100, callback=_a_number, help="Mired. Above 0 is warmer.")
]


def _as_json(outcome: "Outcome", file: str, method: str) -> str:
    from wbapp.colour.lights import rgb_to_rg

    if not (reading := outcome.reading):
        return json.dumps({"file": file, "method": method, "error": outcome.error})
    found = reading.estimate
    kelvin, tint = reading.temperature(found.light)
    clusters = []
    if found.centres is not None and found.probabilities is not None:
        rows = zip(rgb_to_rg(found.centres).tolist(), found.probabilities.tolist(), strict=True)
        clusters = [
            {"r": round(r, 6), "g": round(g, 6), "probability": round(probability, 9)}
            for (r, g), probability in rows
        ]
    return json.dumps({
        "file": file, "method": method, "light": found.light,
        "temperature": round(kelvin, 1), "tint": round(tint, 2), "uncertainty": found.uncertainty,
        "review": reading.doubt >= 1, "note": found.note, "gamma": found.gamma,
        "peaks": [{"light": peak.light, "probability": peak.probability} for peak in found.peaks],
        "clusters": clusters,
    })  # fmt: skip


def estimate(
    paths: Paths,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    recursive: Recursive = False,
    method: Method = "classifier",
    device: DeviceOption = DeviceChoice.auto,
    weights: Weights = None,
    mask: Mask = None,
    series: Series = False,
    smooth: Smooth = None,
    report: Report = None,
    overwrite: Overwrite = False,
) -> None:
    """Print each photo's light."""
    from wbapp.cli.shoot import Choices, Shoot

    given = {Path(path): path for path in paths}
    how = recursive, method, device, weights or [], mask, series, smooth, report, overwrite
    with Shoot(Choices(list(given), *how)) as shoot:
        for outcome in chain(shoot.unreadable, shoot.progress(shoot.readings(), "Estimating")):
            shoot.record(outcome)
            file = given.get(outcome.path, str(outcome.path))
            if as_json:
                print(_as_json(outcome, file, method), flush=True)
            elif reading := outcome.reading:
                kelvin, tint = reading.temperature(reading.estimate.light)
                print(
                    printable(f"{file}: {kelvin:.0f} K, tint {round(tint):+d}. {reading.verdict}")
                )
        shoot.finish("estimated")


def _announce(outcome: "Outcome") -> None:
    if outcome.output and not outcome.skipped:
        reading = outcome.reading
        notable = reading and (reading.estimate.note or reading.doubt >= 1)
        remark = f"  {reading.verdict}" if reading and notable else ""
        print(printable(f"{outcome.path} -> {outcome.output}{remark}"), flush=True)


def correct(
    paths: Paths,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    format: Annotated[Format, Option(help="TIFF and PNG have 16 bits.")] = Format.jpeg,
    quality: Annotated[int, Option(min=1, max=100, help="For JPEG.")] = 95,
    size: Annotated[int | None, Option(min=1, metavar="PIXELS", help="The longest side.")] = None,
    colour_space: Annotated[
        ColourSpace, Option(help="auto is the source's own, and sRGB for RAW.")
    ] = ColourSpace.auto,
    gps: Annotated[bool, Option(help="Keep the source's GPS position.")] = True,
    recursive: Recursive = False,
    method: Method = "classifier",
    device: DeviceOption = DeviceChoice.auto,
    weights: Weights = None,
    mask: Mask = None,
    gamma: Annotated[bool, Option("--gamma", help="Apply the semantic method's gamma.")] = False,
    light: GivenLight = None,
    match: Match = None,
    series: Series = False,
    smooth: Smooth = None,
    edits: Edits = False,
    strength: Strength = 1.0,
    warmth: Warmth = 0.0,
    report: Report = None,
    overwrite: Overwrite = False,
) -> None:
    """Write corrected copies. A second run skips what is done and unchanged."""
    from wbapp.cli.shoot import Choices, Shoot
    from wbapp.rendering.options import ExportOptions
    from wbapp.shoot.delivery import Destination, export_all
    from wbapp.shoot.reading import Taste

    options = ExportOptions(format.value, quality, size, colour_space.value, gps)
    how = recursive, method, device, weights or [], mask, series, smooth, report, overwrite
    changes = light, match, edits, Taste(strength, warmth, gamma)
    with Shoot(Choices([Path(path) for path in paths], *how, *changes, out)) as shoot:
        wanted, known = shoot.plan_exports()
        exported = export_all(
            shoot.batch, wanted, Destination(out, options, overwrite), shoot.request
        )
        failed = [outcome for outcome in known.values() if outcome.error]
        for outcome in chain(shoot.unreadable, failed, shoot.progress(exported, "Correcting")):
            if earlier := known.get(outcome.path):
                outcome = replace(outcome, reading=earlier.reading, edit=earlier.edit)
            shoot.record(outcome)
            _announce(outcome)
        shoot.finish("corrected")


def sidecar(
    paths: Paths,
    editor: Annotated[EditorName, Option("--for", help="The editor that is to read them.")],
    dng_copies: Annotated[
        Path | None,
        Option(metavar="DIR", help="For Lightroom, write balanced copies of DNGs here."),
    ] = None,
    recursive: Recursive = False,
    method: Method = "classifier",
    device: DeviceOption = DeviceChoice.auto,
    weights: Weights = None,
    mask: Mask = None,
    light: GivenLight = None,
    match: Match = None,
    series: Series = False,
    smooth: Smooth = None,
    edits: Edits = False,
    strength: Strength = 1.0,
    warmth: Warmth = 0.0,
    report: Report = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing report.")] = False,
) -> None:
    """Write each photo's white balance beside it, for your own editor."""
    from wbapp.cli.shoot import Choices, Shoot
    from wbapp.shoot.delivery import hand_off
    from wbapp.shoot.reading import Taste
    from wbapp.sidecars.write import EDITORS

    how = recursive, method, device, weights or [], mask, series, smooth, report, overwrite
    changes = light, match, edits, Taste(strength, warmth)
    with Shoot(Choices([Path(path) for path in paths], *how, *changes, dng_copies)) as shoot:
        subfolders, written = {each.path: each.subfolder for each in shoot.photos}, False
        for outcome in chain(shoot.unreadable, shoot.progress(shoot.edited(), "Writing")):
            if outcome.reading and outcome.edit:
                copies = dng_copies and dng_copies / subfolders[outcome.path]
                outcome = hand_off(editor, outcome.reading, outcome.edit, copies)
                written |= bool(outcome.output)
            shoot.record(outcome)
            _announce(outcome)
        if written:
            tell(f"{EDITORS[editor].title}: {EDITORS[editor].next_step}")
        shoot.finish("written")
