"""`wbapp mask`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from wbapp.cli.common import DeviceChoice, DeviceOption, WeightsOption, printable, tell
from wbapp.cli.options import Paths, Recursive
from wbapp.errors import UserError, describe
from wbapp.system.process import leave_cores_to_decoders


def mask(
    paths: Paths,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    recursive: Recursive = False,
    device: DeviceOption = DeviceChoice.auto,
    weights: WeightsOption = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace wbapp's own masks, if they are untouched.")
    ] = False,
) -> None:
    """Write each photo's semantic mask as <stem>.png, in which a pixel is its class's number."""
    leave_cores_to_decoders()
    from wbapp.cli.running import progress
    from wbapp.estimators.methods import Estimators
    from wbapp.estimators.semantic import SemanticEstimator
    from wbapp.networks.catalogue import Weights
    from wbapp.photos.masks import write_mask
    from wbapp.shoot.finding import PhotoFile, find_photos
    from wbapp.workers import jobs
    from wbapp.workers.batch import Batch

    search = find_photos([Path(path) for path in paths], recursive=recursive, out=out)
    estimators = Estimators(device, Weights(weights or []), tell)
    segmenting = SemanticEstimator(estimators.device, estimators.weights)
    failures, names = list(search.failures), Counter[Path]()

    def look(found: PhotoFile) -> jobs.Overview:
        with batch.pool.lease() as decoder:
            return decoder.call(jobs.overview, found.path.absolute())

    def name_of(found: PhotoFile) -> Path:
        return out / found.subfolder / f"{found.path.stem}.png"

    names.update(map(name_of, search.photos))
    with Batch(len(search.photos)) as batch:
        overviews = batch.each(search.photos, look, 2 * len(batch.pool))
        for found, overview in progress(overviews, len(search.photos), "Masking"):
            target = name_of(found)
            if names[target] > 1:
                target = target.with_stem(f"{target.stem}_{found.path.suffix[1:]}")
            try:
                if isinstance(overview, Exception):
                    raise overview
                classes = segmenting.mask(overview.sample, overview.facts.size)
                write_mask(target, classes, replace=overwrite)
                print(printable(f"{found.path} -> {target}"))
            except (OSError, UserError) as error:
                failures.append((found.path, describe(error)))
    for path, cause in failures:
        tell(f"{path}: {cause}")
    if failures:
        raise typer.Exit(1)
