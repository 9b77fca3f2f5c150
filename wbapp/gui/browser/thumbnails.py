"""Draws each photo's thumbnail with its edit. Only those lately on screen are kept in memory."""

import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from wbapp.colour.profiles import Space
from wbapp.decoding.identity import Identity
from wbapp.errors import UserError
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import as_shot, face_in, small_image
from wbapp.photos.photo import THUMBNAIL_SIDE, Photo
from wbapp.rendering.edit import Edit
from wbapp.shoot.entry import Entry
from wbapp.workers import jobs
from wbapp.workers.decoder import Decoder

_KEPT = 300
_KEPT_SHARP = 80
_AT_A_TIME, _SECONDS_AT_A_TIME = 80, 0.1
_LARGE_SIDE, _DECODED_FOR_A_FACE = 2 * THUMBNAIL_SIDE, 1600

Box = tuple[float, float, float, float]


class Form(NamedTuple):
    """How a photo is shown in a cell."""

    with_before: bool = False
    is_face: bool = False
    is_large: bool = False


PLAIN = Form()


class _Wanted(NamedTuple):
    path: Path
    identity: Identity
    form: Form
    face: Box | None
    edit: Edit | None
    screen: Space


_Key = tuple[Entry, bool]
"""A photo may be on screen whole, and as its face."""
_Drawn = tuple[_Wanted, QImage | None]


class Thumbnails(QObject):
    drawn = Signal()

    def __init__(self, workspace: Workspace, display: Display) -> None:
        super().__init__()
        self._analyser, self._display = workspace.analyser, display
        self._images: OrderedDict[_Key, _Drawn] = OrderedDict()
        self._stale: dict[_Key, _Wanted] = {}
        self._busy = False
        self._decoder, self._worker = Decoder(), Latest("thumbnails", workspace.said.emit)
        self._unpacked = lru_cache(_KEPT)(self._unpack)
        self._sharp = lru_cache(_KEPT_SHARP)(self._decode)
        # After all that one painting asks for.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._draw_stale)
        display.screen_changed.connect(self.drawn)
        workspace.opened.connect(self._images.clear)

    def stop(self) -> None:
        self._soon.stop()
        self._worker.close()
        self._decoder.close()

    def image(self, entry: Entry, form: Form = PLAIN) -> QImage | None:
        """Return the last rendering, and have a new one made if that is out of date."""
        if not entry.identity or entry.error:
            return None
        face = entry.faces[0].box if form.is_face and entry.faces else None
        wanted = _Wanted(entry.path, entry.identity, form, face, entry.edit, self._display.screen)
        drawn, image = self._images.get(key := (entry, form.is_face), (None, None))
        if drawn:
            self._images.move_to_end(key)
        if drawn != wanted:
            self._stale.pop(key, None)
            self._stale[key] = wanted
            self._soon.start()
        return image

    def _draw_stale(self) -> None:
        if self._busy or not self._stale:
            return
        # The newest are those on screen. Any others are asked for again when they are painted.
        chosen, self._stale = dict(list(self._stale.items())[-_AT_A_TIME:]), {}
        self._busy = True
        self._worker.submit(lambda: self._draw_some(chosen), self._keep)

    def _draw_some(self, chosen: dict[_Key, _Wanted]) -> dict[_Key, _Drawn]:
        drawn, until = {}, time.monotonic() + _SECONDS_AT_A_TIME
        for key, wanted in chosen.items():
            drawn[key] = wanted, self._draw(wanted)
            if time.monotonic() > until:
                break
        return drawn

    def _draw(self, wanted: _Wanted) -> QImage | None:
        with suppress(UserError, OSError, MemoryError):
            if wanted.edit and (wanted.face or wanted.form.is_large):
                photo = self._sharp(wanted.path, wanted.identity, wanted.face)
            else:
                photo = self._unpacked(wanted.path, wanted.identity, wanted.edit is not None)
            edit = wanted.edit or Edit(photo.before)
            after = small_image(photo, edit, wanted.screen)
            if not wanted.form.with_before:
                return after
            return _side_by_side(small_image(photo, as_shot(edit, photo), wanted.screen), after)
        return None

    def _decode(self, path: Path, identity: Identity, face: Box | None) -> Photo:
        if not face:
            return self._decoder.call(jobs.preview, path, _LARGE_SIDE)
        photo = self._decoder.call(jobs.preview, path, _DECODED_FOR_A_FACE)
        crop = face_in(photo, face).fitted(THUMBNAIL_SIDE)
        return replace(crop, pixels=crop.pixels.copy())  # A view would keep the whole photo.

    def _unpack(self, path: Path, identity: Identity, was_read: bool) -> Photo:
        if not (packed := self._analyser.thumbnail(identity)):
            if not was_read:
                return self._decoder.call(jobs.glimpse, path, THUMBNAIL_SIDE)
            packed = self._decoder.call(jobs.overview, path).thumbnail  # The cache has dropped it.
            self._analyser.keep_thumbnail(identity, packed)
        return packed.photo()

    def _keep(self, images: dict[_Key, _Drawn]) -> None:
        self._busy = False
        for key, drawn in images.items():
            if self._stale.get(key) == drawn[0]:
                del self._stale[key]
            self._images[key] = drawn
            self._images.move_to_end(key)
        while len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self._soon.start()
        self.drawn.emit()


def _side_by_side(before: QImage, after: QImage) -> QImage:
    both = QImage(2 * after.width() + 2, after.height(), QImage.Format.Format_ARGB32_Premultiplied)
    both.fill(0)
    with QPainter(both) as painter:
        painter.drawImage(0, 0, before)
        painter.drawImage(after.width() + 2, 0, after)
    return both
