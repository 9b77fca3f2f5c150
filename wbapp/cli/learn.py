"""`wbapp learn`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from wbapp.cli.common import (
    DeviceChoice,
    DeviceOption,
    WeightsOption,
    printable,
    refuse_existing,
    tell,
)
from wbapp.cli.options import Paths, Recursive
from wbapp.errors import UserError, describe
from wbapp.process import leave_cores_to_decoders, prepare_decoding


def learn(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="The look to write, for --look.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, the file's.")
    ] = None,
    recursive: Recursive = False,
    device: DeviceOption = DeviceChoice.auto,
    weights: WeightsOption = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing look.")] = False,
) -> None:
    """Learn your look from about 50 photos whose white balance you chose, here or in an editor."""
    leave_cores_to_decoders()
    prepare_decoding()
    from wbapp.atomic import write_whole
    from wbapp.cli.running import analyse
    from wbapp.resolving.look import is_look
    from wbapp.shoot import learning
    from wbapp.shoot.finding import find_photos
    from wbapp.shoot.opening import open_shoot
    from wbapp.workers.batch import Batch

    refuse_existing(overwrite, out)
    if out.exists() and not is_look(out):
        raise UserError(f"{out} is not one of wbapp's looks, so it is not replaced")
    search = find_photos([Path(path) for path in paths], recursive=recursive)
    shoot = open_shoot(search.photos, device, weights or [], tell, edits=True)
    with shoot, Batch(len(shoot)) as batch:
        analyse(shoot, batch)
    for path, cause in [*search.failures, *((e.path, describe(e.error)) for e in shoot if e.error)]:
        tell(f"{path}: {cause}")
    lesson = learning.learn(name or out.stem, learning.candidates(shoot))
    write_whole(out, lesson.look.to_bytes(), replace=overwrite)
    print("\n".join(map(printable, lesson.sentences)))
    tell(f"Wrote {out}. Use it with --look.")
