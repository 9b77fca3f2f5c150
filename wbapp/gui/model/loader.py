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
from wbapp.workers.decoder import Decoder, core_count
from wbapp.workers.reader import Question, Reader

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the pixels of the full-size photo."""

CACHED_PHOTOS = 5
_GLIMPSE_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Loaded:
    glance: jobs.Glance
    preview: Photo
    thumbnail: Photo
    cloud: Array
    """The photo's own colours, for the plot."""


class Loader:
    """Each of the three jobs has a process of its own, so that none waits for another."""

    def __init__(
        self, reader: Reader, first: Decoder, preview_side: int, failed: Callable[[str], None]
    ) -> None:
        self._reader, self._side = reader, preview_side
        self.prepare: Callable[[Loaded], object] = lambda loaded: None
        """Called in the worker for each photo that is decoded ahead of time."""
        self._cache: OrderedDict[str, Loaded] = OrderedDict()
        self._lock = threading.Lock()
        self._ahead_of: Sequence[Question] = ()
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
        photo: Question,
        then: Callable[[Loaded | Exception], None],
        meanwhile: Callable[[Photo | None], None],
    ) -> None:
        """Call `then` with the photo or its failure: at once, if it is cached."""

        def thumbnail() -> Photo | None:
            packed = self._reader.thumbnail(photo.identity)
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

    def prefetch(self, photos: Sequence[Question]) -> None:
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

    def cached(self, photo: Question) -> Loaded | None:
        with self._lock:
            if photo.identity.file in self._cache:
                self._cache.move_to_end(photo.identity.file)
            return self._cache.get(photo.identity.file)

    def close(self) -> None:
        for worker in (self._loading, self._glimpsing, self._prefetching, self._detailing):
            worker.close()
        for decoder in (self._shown, self._ahead, self._detailed):
            decoder.close()

    def _decode(self, decoder: Decoder, photo: Question) -> Loaded | Exception:
        if loaded := self.cached(photo):
            return loaded
        try:
            glance = decoder.call(jobs.glance, photo.path)
            preview = decoder.call(jobs.preview, photo.path, self._side)
        except (UserError, OSError, MemoryError) as error:
            return error
        colours = cloud(glance.sample.linear, glance.sample.camera)
        loaded = Loaded(glance, preview, glance.thumbnail.photo(), colours)
        with self._lock:
            self._cache[photo.identity.file] = loaded
            while len(self._cache) > CACHED_PHOTOS:
                self._cache.popitem(last=False)
        return loaded
