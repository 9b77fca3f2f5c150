"""`wbapp learn`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wbapp.cli.common import (
    DeviceChoice,
    DeviceOption,
    WeightsOption,
    printable,
    refuse_existing,
    tell,
)
from wbapp.cli.options import Recursive
from wbapp.errors import UserError, describe
from wbapp.system.process import leave_cores_to_decoders, prepare_decoding
from wbapp.system.words import counted

if TYPE_CHECKING:
    from wbapp.editors.setting import Setting

_MOST_FROM_A_CATALOGUE = 1000
"""Each has to be decoded, and more would not change the look."""


def _catalogued(path: Path) -> dict[Path, "Setting"]:
    from wbapp.editors.lightroom.catalogue import read_catalogue

    settings, missing = read_catalogue(path)
    if missing:
        tell(f"{path}: {counted(missing)} that you balanced cannot be found. Is a drive unplugged?")
    if len(settings) > _MOST_FROM_A_CATALOGUE:
        tell(f"{path}: learning from the latest {_MOST_FROM_A_CATALOGUE} of {len(settings)}.")
    return dict(list(settings.items())[:_MOST_FROM_A_CATALOGUE])


def learn(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Photos, folders, or Lightroom catalogues.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The look to write, for --look.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, the file's.")
    ] = None,
    recursive: Recursive = False,
    device: DeviceOption = DeviceChoice.auto,
    weights: WeightsOption = None,
    add: Annotated[bool, Option("--add", help="Add to the look that is in FILE.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing look.")] = False,
) -> None:
    """Learn your look from about 50 photos whose white balance you chose, here or in an editor."""
    leave_cores_to_decoders()
    prepare_decoding()
    from wbapp.cli.running import analyse
    from wbapp.editors.lightroom import EDITOR, catalogue
    from wbapp.shoot import learning
    from wbapp.shoot.finding import find_photos
    from wbapp.shoot.learned_looks import LearnedLook
    from wbapp.shoot.look_files import is_look
    from wbapp.shoot.opening import open_shoot
    from wbapp.system.atomic import write_whole
    from wbapp.workers.batch import Batch

    refuse_existing(overwrite or add, out)
    if out.exists() and not is_look(out):
        raise UserError(f"{out} is not one of wbapp's looks, so it is not replaced")
    look = LearnedLook.read(out) if add else LearnedLook(out.stem)
    given, catalogued = [], dict[Path, "Setting"]()
    for path in map(Path, paths):
        if path.suffix.lower() == catalogue.SUFFIX:
            catalogued |= _catalogued(path)
        else:
            given.append(path)
    search = find_photos([*catalogued, *given], recursive=recursive)
    shoot = open_shoot(search.photos, device, weights or [], tell, edits=True)
    shoot.options_for_context = None  # What follows a choice teaches nothing.
    with shoot, Batch(len(shoot)) as batch:
        analyse(shoot, batch)
    for path, cause in [*search.failures, *((e.path, describe(e.error)) for e in shoot if e.error)]:
        tell(f"{path}: {cause}")
    photos = learning.with_catalogue(
        learning.candidates(shoot), EDITOR, catalogued, shoot.hand_off_log()
    )
    look, sentences = learning.learn(replace(look, name=name or look.name), photos)
    write_whole(out, look.to_bytes(), replace=overwrite or add)
    print("\n".join(map(printable, sentences)))
    tell(f"Wrote {out}. Use it with --look.")
