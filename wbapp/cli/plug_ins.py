"""`wbapp plug-in`, and the command that the plug-ins run."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wbapp.cli.common import printable, tell
from wbapp.editors import WITH_PLUG_INS, editor_named
from wbapp.errors import UserError, describe
from wbapp.system.process import leave_cores_to_decoders

if TYPE_CHECKING:
    from wbapp.editors.exchange import Asked


Host = StrEnum("Host", WITH_PLUG_INS)  # type: ignore[misc]
HostArgument = Annotated[Host, Argument(metavar="|".join(WITH_PLUG_INS))]


def plug_in(
    editor: HostArgument,
    into: Annotated[
        Path | None,
        Option(metavar="DIR", help="Lightroom's Modules or darktable's settings, if elsewhere."),
    ] = None,
) -> None:
    """Install the plug-in that balances photos from inside your editor."""
    plug_in = editor_named(editor).plug_in
    assert plug_in
    print(printable(plug_in.install(into)))


def answer_plug_in(
    editor: HostArgument, request: Path, window: Annotated[bool, Option("--window")] = False
) -> None:
    """Answer a plug-in's request in a file beside it. The editor shows whatever goes wrong."""
    leave_cores_to_decoders()
    from wbapp.editors.exchange import read_request, write_reply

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
    from wbapp.delivery.plug_ins import PlugInHandOff
    from wbapp.metadata.stamps import read_stamp
    from wbapp.shoot.finding import PhotoFile
    from wbapp.shoot.opening import check_edits, open_shoot
    from wbapp.workers.batch import Batch

    # The editor has imported the app's own copies too, which are balanced already.
    selected = [each for each in photos if each.has("is_selected") and not read_stamp(each.path)]
    files = list(dict.fromkeys(PhotoFile(each.path) for each in selected))
    if not files:
        return "Select some photos first, other than wbapp's own copies.", []
    host = editor_named(editor)
    if told := host.plug_in and host.plug_in.catalogued(photos):
        with open_shoot(list(map(PhotoFile, told)), "auto", [], tell, edits=True) as whole:
            whole.hand_off_log().note_catalogue(host, told)
    if in_window and not _is_wanted([file.path for file in files], host.title):
        return "Nothing was changed.", []
    shoot = open_shoot(files, "auto", [], tell, edits=True, saves=True)
    with shoot, Batch(len(shoot)) as batch:
        check_edits(shoot.wait(batch))
        jobs, outcomes = jobs_for(shoot)
        hand_off = PlugInHandOff(editor, selected, jobs, files, shoot.hand_off_log())
        outcomes += hand_off.run(batch)
    return hand_off.summary(outcomes), hand_off.answers(outcomes)


def _is_wanted(paths: list[Path], editor: str) -> bool:
    """Show the photos until the window is closed, then ask."""
    from wbapp.gui.app import run
    from wbapp.gui.deliver.plug_ins import ApplyQuestion

    run(paths, "auto", [])
    return ApplyQuestion(len(paths), editor).is_agreed()
