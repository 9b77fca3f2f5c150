"""The Python API: the Shoot that the window and the commands use, and two short cuts through it."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.decoding.identity import identify
from wbapp.errors import PhotoError
from wbapp.estimators.estimate import Estimate
from wbapp.rendering.render import render
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile, find_photos
from wbapp.shoot.opening import Options, apply_options, check_edits, open_shoot
from wbapp.shoot.shoot import Shoot
from wbapp.workers import jobs
from wbapp.workers.standby import Workers, standing_by

PathLike = str | os.PathLike[str]


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def open(
    paths: PathLike | Iterable[PathLike],
    *,
    recursive: bool = False,
    edits: bool = True,
    device: str = "auto",
    weights: Iterable[PathLike] = (),
) -> Shoot:
    """Return a shoot with every photo estimated.

    With `edits`, it starts from those made in the window, and its changes are saved among them.
    """
    own = [Path(path) for path in weights]
    shoot = open_shoot(_find(paths, recursive), device, own, _warn, edits=edits, saves=edits).wait()
    check_edits(shoot)
    return shoot


def estimate(path: PathLike, *, device: str = "auto", **options: Any) -> Estimate:
    """Return a photo's estimate, as `wbapp estimate` gives it."""
    with standing_by(device, _warn) as workers:
        analysis = _one_photo(path, workers, device, **options).analysis
    assert analysis
    return analysis.estimate


def correct(
    photo: PathLike | Entry, *, bits: int = 8, space: str = "srgb", **options: Any
) -> Array:
    """Return the corrected pixels, [height, width, 3], of a file or of a shoot's entry."""
    if bits not in (8, 16):
        raise ValueError(f"bits is 8 or 16, not {bits}")
    if isinstance(photo, Entry) and options:
        raise TypeError("an entry is corrected as its shoot says, so it takes no options")
    device = options.pop("device", "auto")
    with standing_by(device, _warn) as workers:
        entry = photo if isinstance(photo, Entry) else _one_photo(photo, workers, device, **options)
        if not (edit := entry.edit):
            raise entry.error or PhotoError("it has not been read yet; call its shoot's wait()")
        assert entry.identity
        with workers.batch.pool.lease() as decoder:
            decoded = decoder.call(jobs.preview, entry.path.absolute(), None)
        if entry.path.exists() and identify(entry.path).picture != entry.identity.picture:
            raise PhotoError("another photo has taken its name; call its shoot's refresh()")
    return render(decoded, edit, named_space(space), bits, finish=True)


def _find(paths: PathLike | Iterable[PathLike], recursive: bool = False) -> list[PhotoFile]:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    search = find_photos([Path(path).absolute() for path in given], recursive=recursive)
    for path, cause in search.failures:
        _warn(f"{path}: {cause}")
    return search.photos


def _one_photo(
    path: PathLike,
    workers: Workers,
    device: str,
    *,
    edits: bool = False,
    weights: Iterable[PathLike] = (),
    **options: Any,
) -> Entry:
    if os.path.isdir(path):
        raise IsADirectoryError(f"{os.fspath(path)} is a folder; use wbapp.open")
    own = [Path(each) for each in weights]
    shoot = open_shoot(_find(path), device, own, _warn, edits=edits, lent=workers.analyser)
    # With edits, the whole folder may have to be read, for which one decoder is too few.
    batch = None if edits else workers.batch
    apply_options(shoot, Options(**options), _warn, lambda shoot: shoot.wait(batch))
    shoot.save()
    (entry,) = shoot
    if entry.error:
        raise entry.error
    return entry
