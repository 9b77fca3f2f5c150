"""Decodes the photo on screen, its neighbours ahead of time, and full-size details."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.gui.plot_shapes import cloud
from wbapp.gui.workers import Latest
from wbapp.photos.photo import Photo
from wbapp.shoot import jobs
from wbapp.shoot.decoder import Decoder, core_count
from wbapp.shoot.jobs import Glance

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the pixels of the full-size photo."""

CACHED_PHOTOS = 5


@dataclass(frozen=True, eq=False)
class Loaded:
    glance: Glance
    preview: Photo
    cloud: Array
    """The photo's own colours, for the plot."""


class Loader:
    """Each of the three jobs has a process of its own, so that none waits for another."""

    def __init__(self, preview_side: int, failed: Callable[[str], None]) -> None:
        self._side = preview_side
        self.prepare: Callable[[Loaded], object] = lambda loaded: None
        """Called in the worker for each photo that is decoded ahead of time."""
        self._cache: OrderedDict[Path, Loaded] = OrderedDict()
        self._lock = threading.Lock()
        self._ahead_of: Sequence[Path] = ()
        self._decoders = Decoder(core_count()), Decoder(background=True), Decoder(core_count())
        self._threads = [Latest(name, failed) for name in ("load", "prefetch", "detail")]

    def start(self) -> None:
        """Have a decoder ready by the time that a photo is chosen."""
        self._threads[0].submit(lambda: self._decoders[0].call(jobs.load_decoders))

    def load(self, path: Path, then: Callable[[Loaded | str], None]) -> None:
        """Call `then` with the photo or the cause of its failure: at once, if it is cached."""
        self._threads[0].drop()
        self._threads[2].drop()
        if cached := self.cached(path):
            then(cached)
        else:
            self._threads[0].submit(lambda: self._decode(self._decoders[0], path), then)

    def prefetch(self, paths: Sequence[Path]) -> None:
        def work() -> None:
            time.sleep(0.1)  # Leaves the cores to the photo that is being drawn.
            for path in paths:
                if self._ahead_of is paths:
                    self._decode(self._decoders[1], path)

        self._ahead_of = paths
        self._threads[1].submit(work)

    def detail(self, path: Path, box: Box, side: int, then: Callable[[Photo], None]) -> None:
        self._threads[2].submit(lambda: self._decoders[2].call(jobs.detail, path, box, side), then)

    def cached(self, path: Path) -> Loaded | None:
        with self._lock:
            if path in self._cache:
                self._cache.move_to_end(path)
            return self._cache.get(path)

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()

    def close(self) -> None:
        for thread, decoder in zip(self._threads, self._decoders, strict=True):
            thread.close()
            decoder.close()

    def _decode(self, decoder: Decoder, path: Path) -> Loaded | str:
        try:
            if not (loaded := self.cached(path)):
                glance = decoder.call(jobs.glance, path)
                preview = decoder.call(jobs.preview, path, self._side)
                loaded = Loaded(glance, preview, cloud(glance.sample.linear, glance.sample.camera))
                if decoder is self._decoders[1]:
                    self.prepare(loaded)
        except UserError as error:
            return str(error)
        with self._lock:
            self._cache[path] = loaded
            while len(self._cache) > CACHED_PHOTOS:
                self._cache.popitem(last=False)
        return loaded
