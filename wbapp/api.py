"""The Python API: the Shoot that the window and the commands use, and two short cuts through it."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.errors import PhotoError
from wbapp.estimators.estimate import Estimate
from wbapp.rendering.render import render
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import find_photos
from wbapp.shoot.opening import Options, apply_options, check_edits, open_shoot
from wbapp.shoot.shoot import Shoot
from wbapp.workers import jobs
from wbapp.workers.decoder import Decoder, core_count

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
    shoot = _start(paths, recursive, device, weights, edits=edits, saves=edits).wait()
    check_edits(shoot)
    return shoot


def estimate(path: PathLike, **options: Any) -> Estimate:
    """Return a photo's estimate, as `wbapp estimate` gives it."""
    analysis = _one_photo(path, **options).analysis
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
    entry = photo if isinstance(photo, Entry) else _one_photo(photo, **options)
    if not (edit := entry.edit):
        raise entry.error or PhotoError("it has not been read yet; call its shoot's wait()")
    decoder = Decoder(core_count())
    try:
        decoded = decoder.call(jobs.preview, entry.path.absolute(), None)
    finally:
        decoder.close()
    return render(decoded, edit, named_space(space), bits, finish=True)


def _start(
    paths: PathLike | Iterable[PathLike],
    recursive: bool,
    device: str,
    weights: Iterable[PathLike],
    *,
    edits: bool,
    saves: bool,
) -> Shoot:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    search = find_photos([Path(path).absolute() for path in given], recursive=recursive)
    for path, cause in search.failures:
        _warn(f"{path}: {cause}")
    own = [Path(path) for path in weights]
    return open_shoot(search.photos, device, own, _warn, edits=edits, saves=saves)


def _one_photo(
    path: PathLike,
    *,
    edits: bool = False,
    device: str = "auto",
    weights: Iterable[PathLike] = (),
    **options: Any,
) -> Entry:
    if os.path.isdir(path):
        raise IsADirectoryError(f"{os.fspath(path)} is a folder; use wbapp.open")
    with _start(path, False, device, weights, edits=edits, saves=False) as shoot:
        apply_options(shoot, Options(**options), _warn)
        (entry,) = shoot
    if entry.error:
        raise entry.error
    return entry
