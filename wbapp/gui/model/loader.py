"""Decodes the photo on screen, its neighbours ahead of time, and full-size details."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wbapp.colour.cloud import cloud
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.gui.threads import Latest
from wbapp.photos.photo import Photo
from wbapp.workers import jobs
from wbapp.workers.analyser import Analyser, Request
from wbapp.workers.decoder import Decoder, core_count

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the pixels of the full-size photo."""

CACHED_PHOTOS = 5
_GLIMPSE_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Loaded:
    overview: jobs.Overview
    preview: Photo
    thumbnail: Photo
    cloud: Array
    """The photo's own colours, for the plot."""


class Loader:
    """Each of the three jobs has a process of its own, so that none waits for another."""

    def __init__(
        self, analyser: Analyser, first: Decoder, preview_side: int, failed: Callable[[str], None]
    ) -> None:
        self._analyser, self._side = analyser, preview_side
        self.prepare: Callable[[Loaded], object] = lambda loaded: None
        """Called in the worker for each photo that is decoded ahead of time."""
        self._cache: OrderedDict[str, Loaded] = OrderedDict()
        self._lock = threading.Lock()
        self._ahead_of: Sequence[Request] = ()
        self._shown, self._detailed = first, Decoder(core_count())
        self._ahead = Decoder(background=True)
        self._loading, self._glimpsing, self._prefetching, self._detailing = (
            Latest(name, failed) for name in ("load", "glimpse", "prefetch", "detail")
        )

    def drop(self) -> None:
        for worker in (self._loading, self._glimpsing, self._detailing):
            worker.drop()

    def load(
        self,
        photo: Request,
        then: Callable[[Loaded | Exception], None],
        meanwhile: Callable[[Photo | None], None],
    ) -> None:
        """Call `then` with the photo or its failure: at once, if it is cached."""

        def thumbnail() -> Photo | None:
            packed = self._analyser.thumbnail(photo.identity)
            return packed.photo() if packed else None

        def decode(first: Photo | None) -> None:
            meanwhile(first)
            self._loading.submit(lambda: self._decode(self._shown, photo), then)

        def after_thumbnail(known: Photo | None) -> None:
            if known:
                decode(known)
            else:
                self.glimpse(photo.path, decode)

        if cached := self.cached(photo):
            then(cached)
        else:
            self._glimpsing.submit(thumbnail, after_thumbnail)

    def glimpse(self, path: Path, then: Callable[[Photo | None], None]) -> None:
        """Call `then` with whatever picture of it comes soonest."""

        def work() -> Photo | None:
            with suppress(UserError, OSError, MemoryError):  # Decoding it will say why.
                return self._shown.call(jobs.glimpse, path, _GLIMPSE_SIDE)
            return None

        self._loading.submit(work, then)

    def prefetch(self, photos: Sequence[Request]) -> None:
        prepare = self.prepare

        def work() -> None:
            time.sleep(0.1)  # Leaves the cores to the photo that is being drawn.
            for photo in photos:
                if self._ahead_of is photos and not self.cached(photo):
                    loaded = self._decode(self._ahead, photo)
                    if isinstance(loaded, Loaded):
                        prepare(loaded)

        self._ahead_of = photos
        self._prefetching.submit(work)

    def detail(self, path: Path, box: Box, side: int, then: Callable[[Photo], None]) -> None:
        self._detailing.submit(lambda: self._detailed.call(jobs.detail, path, box, side), then)

    def cached(self, photo: Request) -> Loaded | None:
        with self._lock:
            if photo.identity.file in self._cache:
                self._cache.move_to_end(photo.identity.file)
            return self._cache.get(photo.identity.file)

    def close(self) -> None:
        for worker in (self._loading, self._glimpsing, self._prefetching, self._detailing):
            worker.close()
        for decoder in (self._shown, self._ahead, self._detailed):
            decoder.close()

    def _decode(self, decoder: Decoder, photo: Request) -> Loaded | Exception:
        if loaded := self.cached(photo):
            return loaded
        try:
            overview = decoder.call(jobs.overview, photo.path)
            preview = decoder.call(jobs.preview, photo.path, self._side)
        except (UserError, OSError, MemoryError) as error:
            return error
        colours = cloud(overview.sample.linear, overview.sample.camera)
        loaded = Loaded(overview, preview, overview.thumbnail.photo(), colours)
        with self._lock:
            self._cache[photo.identity.file] = loaded
            while len(self._cache) > CACHED_PHOTOS:
                self._cache.popitem(last=False)
        return loaded
