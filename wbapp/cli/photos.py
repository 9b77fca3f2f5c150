"""`wbapp estimate`, `wbapp correct` and `wbapp sidecar`"""

import json
import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from wbapp.cli.common import Overwrite, printable
from wbapp.cli.groups import with_groups
from wbapp.cli.options import Changes, Edits, Opening, Paths
from wbapp.editors import NAMES
from wbapp.errors import describe
from wbapp.system.choices import ColourSpace, Format
from wbapp.system.process import leave_cores_to_decoders

if TYPE_CHECKING:
    from wbapp.resolving.result import Result


EditorName = StrEnum("EditorName", NAMES)  # type: ignore[misc]
Exposure = Annotated[
    str | None,
    Option(
        metavar="auto|match|STOPS",
        help="0 by default. auto evens RAW files' brightness out, and match each scene's.",
    ),
]


def _stops(text: str | None) -> float | Literal["auto", "match"] | None:
    if text is None:
        return None
    if text.lower() in ("auto", "match"):
        return "auto" if text.lower() == "auto" else "match"
    try:
        return float(text)
    except ValueError:
        return math.nan  # Refused with the other numbers that are out of range.


def _as_json(result: "Result", file: str) -> str:
    from wbapp.colour.lights import rgb_to_rg

    analysis = result.analysis
    found = analysis.estimate
    kelvin, tint = analysis.temperature(found.light)
    clusters = []
    if found.centres is not None and found.probabilities is not None:
        rows = zip(rgb_to_rg(found.centres).tolist(), found.probabilities.tolist(), strict=True)
        clusters = [
            {"r": round(r, 6), "g": round(g, 6), "probability": round(probability, 9)}
            for (r, g), probability in rows
        ]
    return json.dumps({
        "file": file, "method": result.decision.method, "light": found.light,
        "applied": result.applied,
        "temperature": round(kelvin, 1), "tint": round(tint, 2), "uncertainty": found.uncertainty,
        "scene": result.scene,
        "lights": [{"light": light, "share": round(share, 4)} for light, share in result.lights],
        "review": result.needs_a_look, "note": found.note, "gamma": found.gamma,
        "peaks": [{"light": peak.light, "probability": peak.probability} for peak in found.peaks],
        "clusters": clusters,
    })  # fmt: skip


def _as_line(result: "Result", file: str) -> str:
    from wbapp.colour.describing import describe_light
    from wbapp.shoot.verdicts import verdict_on

    return printable(
        f"{file}: {describe_light(result.applied, result.analysis.camera)}. {verdict_on(result)}"
    )


@with_groups
def estimate(
    paths: Paths,
    *,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    opening: Opening,
    edits: Edits = False,
    overwrite: Overwrite = False,
) -> None:
    """Print each photo's light."""
    leave_cores_to_decoders()
    from wbapp.delivery.job import Outcome, Status
    from wbapp.estimators.methods import DEFAULT_METHOD

    given = {Path(path): path for path in paths}
    with opening.run(paths, "estimated", overwrite, edits=edits) as run:
        run.outcomes.extend(Outcome(job.path, Status.done, job) for job in run.jobs)
        for outcome in run.in_order():
            file = given.get(outcome.path, str(outcome.path))
            if outcome.job:
                print((_as_json if as_json else _as_line)(outcome.job.result, file))
            elif as_json and outcome.error:
                cause = describe(outcome.error)
                print(
                    json.dumps(
                        {"file": file, "method": opening.method or DEFAULT_METHOD, "error": cause}
                    )
                )


@with_groups
def correct(
    paths: Paths,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    format: Annotated[
        Format, Option(help="TIFF and PNG have 16 bits. A DNG is linear.")
    ] = Format.jpeg,
    quality: Annotated[int, Option(metavar="NUMBER", min=1, max=100, help="For JPEG.")] = 95,
    size: Annotated[int | None, Option(min=1, metavar="PIXELS", help="The longest side.")] = None,
    colour_space: Annotated[
        ColourSpace, Option(help="auto is the source's own, and sRGB for RAW.")
    ] = ColourSpace.auto,
    gps: Annotated[bool, Option(help="Keep the source's GPS position.")] = True,
    copyright_only: Annotated[
        bool, Option("--copyright-only", help="Leave out all metadata but author and copyright.")
    ] = False,
    opening: Opening,
    edits: Edits = True,
    gamma: Annotated[bool, Option("--gamma", help="Apply the semantic method's gamma.")] = False,
    exposure: Exposure = None,
    sharpen: Annotated[
        bool | None, Option("--sharpen/--no-sharpen", help="For RAW files. On by default.")
    ] = None,
    denoise: Annotated[
        bool | None,
        Option("--denoise/--no-denoise", help="Smooth RAW files' colour noise. On by default."),
    ] = None,
    changes: Changes,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace wbapp's own earlier exports, and its report.")
    ] = False,
) -> None:
    """Write corrected copies. A second run skips what is done and unchanged."""
    leave_cores_to_decoders()
    from wbapp.delivery.exports import Destination, Export
    from wbapp.rendering.options import ExportOptions

    how = ExportOptions(format.value, quality, size, colour_space.value, gps, copyright_only)
    wanted = changes.options() | {
        "gamma": gamma, "exposure": _stops(exposure), "sharpen": sharpen, "denoise": denoise,
    }  # fmt: skip
    with opening.run(paths, "corrected", overwrite, out, None, size, edits=edits, **wanted) as run:
        export = Export(run.jobs, run.photos, Destination(out, how, replace_all=overwrite))
        run.deliver(export.run(run.batch), "Correcting")


@with_groups
def sidecar(
    paths: Paths,
    *,
    editor: Annotated[EditorName, Option("--for", help="The editor that is to read them.")],
    copies: Annotated[
        Path | None,
        Option(
            "--copies",
            metavar="DIR",
            help="For photos that no sidecar can serve. By default, balanced/ beside them.",
        ),
    ] = None,
    no_copies: Annotated[bool, Option("--no-copies", help="Let those fail instead.")] = False,
    even_out: Annotated[
        bool, Option("--even-out", help="Hand photos in mixed light over as evened-out copies.")
    ] = False,
    opening: Opening,
    edits: Edits = True,
    exposure: Exposure = None,
    changes: Changes,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace balances that you set in that editor, and a report."),
    ] = False,
) -> None:
    """Write each photo's white balance beside it, or a copy if need be, for your own editor."""
    leave_cores_to_decoders()
    from wbapp.delivery.handoff import HandOff
    from wbapp.delivery.job import Status

    wanted = changes.options() | {"exposure": _stops(exposure)}
    despite = editor if overwrite else None
    with opening.run(
        paths, "written", overwrite, copies, despite, export_side=None, edits=edits, **wanted
    ) as run:
        hand_off = HandOff(
            editor, run.jobs, run.photos, run.shoot.hand_off_log(), copies,
            with_copies=not no_copies, even_out=even_out, overwrite=overwrite,
        )  # fmt: skip
        run.deliver(hand_off.run(run.batch), "Writing")
        if any(not outcome.error for outcome in run.outcomes):
            has_theirs = any(outcome.status is Status.theirs for outcome in run.outcomes)
            hint = " --overwrite replaces the balances that you set there." if has_theirs else ""
            run.summary = hand_off.summary(run.outcomes) + hint
