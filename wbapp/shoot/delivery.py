"""The two ways out: corrected files, and sidecars."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from wbapp.atomic import write_whole
from wbapp.errors import UserError, describe
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import SUFFIXES, ExportOptions
from wbapp.shoot.batch import Batch, Export, Outcome, Request
from wbapp.shoot.finding import Found
from wbapp.shoot.naming import Namer, stamp_of
from wbapp.shoot.reading import Reading


@dataclass(frozen=True)
class Wanted:
    source: Found
    edit: Edit | Callable[[Reading], Edit]
    recipe: object = None
    """Whatever decides the edit, so that finished work is known without estimating again."""


@dataclass(frozen=True)
class Destination:
    folder: Path
    options: ExportOptions
    overwrite: bool = False


def _rounded(edit: Edit) -> list[float]:
    """A network's last digits vary with the batch that a photo was in."""
    return [round(value, 3) for value in (*edit.light, edit.strength, edit.warmth, edit.gamma)]


def export_all(
    batch: Batch, wanted: Sequence[Wanted], destination: Destination, request: Request
) -> Iterator[Outcome]:
    options, release = destination.options, version("wbapp")
    sources, suffix = [each.source for each in wanted], SUFFIXES[options.format]
    namer = Namer(sources, destination.folder, suffix, overwrite=destination.overwrite)
    exports = []
    for each in wanted:
        path = each.source.path
        recipe = each.recipe, release
        if not each.recipe and isinstance(each.edit, Edit):
            recipe = _rounded(each.edit), release
        try:
            target, done = namer.choose(each.source, stamp_of(path, (recipe, options)))
        except OSError as error:
            yield Outcome(path, error=describe(error))
            continue
        if done:
            yield Outcome(path, output=target.path, skipped=True)
        else:
            exports.append(Export(path, target, each.edit))
    yield from batch.export(exports, request, options)


def hand_off(editor: str, reading: Reading, edit: Edit, dng_copies: Path | None = None) -> Outcome:
    """Write one photo's sidecar or, for a DNG that Lightroom is to read, a balanced copy."""
    from wbapp.sidecars.balance import Balance
    from wbapp.sidecars.write import write_sidecar

    facts, outcome = reading.facts, Outcome(reading.path, reading, edit=edit)
    light = edit.applied(reading.before, reading.camera)
    camera = reading.camera if reading.rendered else facts.stated_camera
    balance = Balance(reading.path, light, camera, reading.rendered, facts.has_four_colours)
    try:
        if dng_copies and editor == "lightroom" and reading.path.suffix.lower() == ".dng":
            from wbapp.sidecars.dng import balanced_dng

            output, written = _write_copy(dng_copies / reading.path.name, balanced_dng(balance))
        else:
            output, written = write_sidecar(editor, balance)
    except (UserError, OSError) as error:
        return replace(outcome, error=describe(error))
    return replace(outcome, output=output, skipped=not written)


def _write_copy(path: Path, content: bytes) -> tuple[Path, bool]:
    if not path.exists():
        write_whole(path, content)
        return path, True
    if path.read_bytes() != content:
        raise UserError(f"{path} exists, and is left alone")
    return path, False
