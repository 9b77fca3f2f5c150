"""What a decoder process is asked to do. It keeps its last file open from one job to the next."""

import gc
from dataclasses import dataclass, replace
from pathlib import Path

from wbapp.colour.casts import NO_CAST
from wbapp.decoding.identity import signature
from wbapp.editors.grade import Grade, fit_grade
from wbapp.photos.chart import SEARCH_SIDE, find_chart
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.palette import Palette
from wbapp.photos.photo import Facts, Photo, Pictures, RawColour, Source
from wbapp.photos.sample import Chart, Sample
from wbapp.photos.thumbnail import Thumbnail
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, ExportOptions, Target


@dataclass(frozen=True, eq=False)
class Overview:
    sample: Sample
    facts: Facts
    thumbnail: Thumbnail
    palette: Palette


@dataclass(eq=False)
class Shrunk:
    """A photo at the size of its export, made while its file was open for the estimate."""

    facts: Facts
    thumbnail: Photo
    picture: Photo
    content: bytes = b""

    def photo(self, longest_side: int | None = None, *, to_keep: bool = False) -> Photo:
        return self.picture


class _OpenFile:
    def __init__(self, path: Path, whole: bool) -> None:
        # Imported here, so that the app's own process never loads the decoders.
        from wbapp.decoding.read import open_source

        self.source: Source = open_source(path, whole=whole)
        self._whole: Photo | None = None

    def photo(self, longest_side: int | None = None) -> Photo:
        from wbapp.decoding.read import plain_errors

        with plain_errors():
            if longest_side:
                return self.source.photo(longest_side)
            self._whole = self._whole or self.source.photo()
            return self._whole


_last: dict[tuple[Path, tuple[int, ...]], _OpenFile] = {}


def _open(path: Path, *, whole: bool = False) -> _OpenFile:
    key = path, signature(path)
    if key not in _last:
        _last.clear()
        # tifffile's objects refer to each other, and so keep a whole file's bytes until collected.
        gc.collect()
        _last[key] = _OpenFile(path, whole)
    return _last[key]


def overview(path: Path) -> Overview:
    source = _open(path).source
    return Overview(
        source.sample, source.facts, Thumbnail.of(source.thumbnail), Palette.of(source.sample)
    )


def glimpse(path: Path, longest_side: int) -> Photo:
    """Return whatever picture of it comes soonest."""
    from wbapp.decoding.raw.embedded import embedded_preview

    embedded = path.suffix.lower() in RAW_SUFFIXES and embedded_preview(path, longest_side)
    return embedded or _open(path).source.thumbnail


def chart(path: Path) -> Chart | None:
    return find_chart(_open(path).photo(SEARCH_SIDE))


def preview(path: Path, longest_side: int | None) -> Photo:
    return _open(path).photo(longest_side)


def shrunk(path: Path, longest_side: int) -> Shrunk | None:
    from wbapp.decoding.read import plain_errors

    source = _open(path).source
    if max(source.facts.size) <= longest_side:
        return None
    with plain_errors():
        picture = source.photo(longest_side, to_keep=True)
    return Shrunk(source.facts, source.thumbnail, picture)


def detail(path: Path, box: tuple[int, int, int, int], longest_side: int) -> Photo:
    """Return a part of the photo from its full-size decoding."""
    return _open(path).photo().cropped(*box).fitted(longest_side)


def automatic_stops(path: Path) -> float:
    colour = _open(path).source.thumbnail.colour
    return colour.automatic_stops if isinstance(colour, RawColour) else 0.0


def grade(path: Path, edit: Edit, working_space: str) -> Grade:
    return fit_grade(_open(path).source.thumbnail, edit, working_space)


def export(
    path: Path, edit: Edit, target: Target, options: ExportOptions, ready: Shrunk | None = None
) -> None:
    from wbapp.editors.lightroom.dng import balanced_dng
    from wbapp.rendering import export

    if options.format == BALANCED_DNG:
        if edit.auto_exposure:
            edit = replace(edit, exposure=edit.exposure + automatic_stops(path))
        export.write_export(target, balanced_dng(path, edit, target))
        return
    opened: Pictures
    if ready:
        opened = replace(ready, content=path.read_bytes())
    else:
        opened = _open(path, whole=edit.light != NO_CAST and not options.longest_side).source
    _last.clear()
    export.export(path, opened, edit, target, options)
