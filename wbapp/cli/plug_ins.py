"""`wbapp plug-in`, and the command that the plug-ins run."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wbapp.cli.common import printable, tell
from wbapp.errors import UserError, describe
from wbapp.process import leave_cores_to_decoders

if TYPE_CHECKING:
    from wbapp.delivery.plug_ins.exchange import Asked


class Host(StrEnum):
    lightroom = "lightroom"
    darktable = "darktable"


HostArgument = Annotated[Host, Argument(metavar="lightroom|darktable")]


def plug_in(
    editor: HostArgument,
    into: Annotated[
        Path | None,
        Option(metavar="DIR", help="Lightroom's Modules or darktable's settings, if elsewhere."),
    ] = None,
) -> None:
    """Install the plug-in that balances photos from inside your editor."""
    from wbapp.delivery.plug_ins.installing import install

    print(printable(install(editor, into)))


def answer_plug_in(
    editor: HostArgument, request: Path, window: Annotated[bool, Option("--window")] = False
) -> None:
    """Answer a plug-in's request in a file beside it. The editor shows whatever goes wrong."""
    leave_cores_to_decoders()
    from wbapp.delivery.plug_ins.exchange import read_request, write_reply

    photos = read_request(request)
    try:
        write_reply(request, *_answer(editor, photos, in_window=window))
    except (UserError, OSError, MemoryError) as error:
        write_reply(request, f"Nothing was changed: {describe(error)}.")
        raise


def _answer(
    editor: Host, photos: list["Asked"], *, in_window: bool
) -> tuple[str, list[dict[str, object]]]:
    from wbapp.delivery.job import jobs_for
    from wbapp.delivery.plug_ins.darktable import DarktableHandOff
    from wbapp.delivery.plug_ins.lightroom import LightroomHandOff, catalogued
    from wbapp.metadata.stamps import read_stamp
    from wbapp.shoot.finding import PhotoFile
    from wbapp.shoot.opening import check_edits, open_shoot
    from wbapp.sidecars.write import EDITORS
    from wbapp.workers.batch import Batch

    # The editor has imported the app's own copies too, which are balanced already.
    selected = [each for each in photos if each.has("is_selected") and not read_stamp(each.path)]
    files = list(dict.fromkeys(PhotoFile(each.path) for each in selected))
    if not files:
        return "Select some photos first, other than wbapp's own copies.", []
    if editor is Host.lightroom:
        told = catalogued(photos)
        with open_shoot(list(map(PhotoFile, told)), "auto", [], tell, edits=True) as whole:
            whole.dealings().note_catalogue(told)
    if in_window and not _is_wanted([file.path for file in files], EDITORS[editor].title):
        return "Nothing was changed.", []
    shoot = open_shoot(files, "auto", [], tell, edits=True, saves=True)
    with shoot, Batch(len(shoot)) as batch:
        check_edits(shoot.wait(batch))
        jobs, outcomes = jobs_for(shoot)
        kind = LightroomHandOff if editor is Host.lightroom else DarktableHandOff
        hand_off = kind(editor, selected, jobs, files, shoot.dealings())
        outcomes += hand_off.run(batch)
    return hand_off.summary(outcomes), hand_off.answers(outcomes)


def _is_wanted(paths: list[Path], editor: str) -> bool:
    """Show the photos until the window is closed, then ask."""
    from wbapp.gui.app import run
    from wbapp.gui.deliver.plug_ins import ApplyQuestion

    run(paths, "auto", [])
    return ApplyQuestion(len(paths), editor).is_agreed()
