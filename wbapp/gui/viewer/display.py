"""Keeps the picture in step with the photo, the edit and the zoom."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, QTimer, Signal

from wbapp.colour.profiles import Space, named_space
from wbapp.errors import UserError, describe
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.loader import Box, Loaded
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.frames import Frame, Layer, draw_frame, prepare, to_image
from wbapp.gui.viewer.picture import Picture
from wbapp.gui.viewer.viewport import Viewport
from wbapp.photos.masks import CLASSES, COLOURS, LEGEND
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.picker import pick_light, picking_warning
from wbapp.shoot.entry import Entry
from wbapp.shoot.mixing import Spot


def _fitted(view: Viewport, photo: Photo, size: tuple[int, int]) -> Layer:
    zoom = replace(view, photo=QSizeF(*size)).fit_zoom
    return Layer(photo, (0, 0, *size), max(round(max(size) * zoom), 1))


def _prepare(view: Viewport, screen: Space, loaded: Loaded) -> None:
    prepare(
        _fitted(view, loaded.preview, loaded.overview.facts.size),
        Edit(loaded.preview.before),
        screen,
    )


class Display(QObject):
    drawn = Signal(object)
    """The whole photo's new frame, or None."""
    screen_changed = Signal()

    def __init__(self, picture: Picture, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._picture, self._workspace, self._editing = picture, workspace, editing
        self.screen = named_space("srgb")
        self.show_clipping = self.show_mask = False
        self._entry: Entry | None = None
        self._failed = False
        self._detail: Layer | None = None
        self._layers_shown: list[Layer] = []
        self._asked: object = None
        self._shown: object = None
        self._renderer = Latest("render", workspace.said.emit)
        self._settled = QTimer(self, singleShot=True, interval=80)
        self._settled.timeout.connect(self._ask_for_detail)
        # While edits come faster than frames, as in a drag, frames are drawn at half the size.
        self._drafting = QTimer(self, singleShot=True, interval=90)
        self._drafting.timeout.connect(self._draw_in_full)
        workspace.shown.connect(self._photo_changed)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self.redraw)
        picture.moved.connect(self._moved)
        picture.picked.connect(self._pick)
        picture.warning_at = self._warning_at
        picture.brushed.connect(self._brush)

    @property
    def busy(self) -> bool:
        """A frame has been asked for, and is not on screen yet."""
        return self._asked is not self._shown or self._drafting.isActive()

    @property
    def density(self) -> float:
        return self._picture.devicePixelRatioF()

    def close(self) -> None:
        self._settled.stop()
        self._drafting.stop()
        self._renderer.close()

    def set_screen(self, screen: Space) -> None:
        self.screen = screen
        self.redraw()
        self.screen_changed.emit()

    def set_clipping(self, wanted: bool) -> None:
        self.show_clipping = wanted
        self.redraw()

    def set_mask(self, wanted: bool) -> None:
        self.show_mask = wanted
        self._draw_mask()

    def _photo_changed(self) -> None:
        entry, loaded, picture = self._workspace.current, self._workspace.loaded, self._picture
        if entry is not self._entry or not loaded:
            self._entry, self._detail, self._asked = entry, None, None
            self._renderer.drop()
        picture.message, self._failed = "", bool(entry and entry.error)
        if entry and (entry.error or not (loaded or self._workspace.glimpse)):
            name, picture.frames = entry.path.name, []
            picture.message = (
                f"Cannot open {name}:\n{describe(entry.error)}."
                if entry.error
                else f"Opening {name}…"
            )
            self.drawn.emit(None)
            picture.update()
        self._draw_mask()
        self._moved()

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._entry:
            if self._entry and bool(self._entry.error) != self._failed:
                self._photo_changed()
            self._draw_mask()
            self.redraw()

    def _moved(self) -> None:
        # The prefetching thread gets a copy of the view, since it may not read a widget.
        self._workspace.loader.prepare = partial(_prepare, replace(self._picture.view), self.screen)
        self._settled.start()
        self.redraw()

    def _whole(self) -> Layer | None:
        """Return the preview or, until that is decoded, the thumbnail."""
        entry, loaded = self._entry, self._workspace.loaded
        photo = loaded.preview if loaded else self._workspace.glimpse
        if not entry or entry.error or not photo:
            return None
        facts = (
            loaded.overview.facts if loaded else entry.analysis.facts if entry.analysis else None
        )
        return _fitted(self._picture.view, photo, facts.size if facts else photo.size)

    def redraw(self) -> None:
        if not (whole := self._whole()):
            return
        edit = self._editing.edit or Edit(whole.photo.before)
        if self._editing.trial:
            edit = self._editing.edit_with(self._editing.trial) or edit
        if not isinstance(edit.light, whole.photo.camera.light):  # The JPEG inside a RAW.
            edit = Edit(whole.photo.before)
        layers = [whole, self._detail] if self._detail else [whole]
        draw = partial(
            draw_frame,
            edit=edit,
            screen=self.screen,
            clipping=self.show_clipping,
            light=self._editing.pointed,
        )
        if (request := (layers, draw.keywords)) != self._asked:
            if draft := self._asked is not None and self.busy and layers == self._layers_shown:
                self._drafting.start()
            self._asked = request
            self._renderer.submit(
                lambda: [draw(layer, draft=draft) for layer in layers],
                partial(self._show, request, layers),
            )

    def _draw_in_full(self) -> None:
        if self._whole():
            self._asked = None
            self.redraw()

    def _show(self, request: object, layers: list[Layer], frames: list[Frame]) -> None:
        self._shown, self._layers_shown = request, layers
        self._picture.show_frames(frames)
        self.drawn.emit(frames[0])

    def _ask_for_detail(self) -> None:
        entry, loaded = self._entry, self._workspace.loaded
        if not (entry and loaded):
            return
        # The picture may not have drawn this photo yet.
        view = replace(self._picture.view, photo=QSizeF(*loaded.overview.facts.size))
        size, zoom = loaded.overview.facts.size, view.zoom or view.fit_zoom
        box = view.to_photo(QRectF(QPointF(), view.pane))
        sharp_enough = (
            view.zoom is None and max(size) * min(zoom, 1) <= max(loaded.preview.size) + 1
        )
        if sharp_enough or box is None:
            self._detail = None
            self.redraw()
            return
        side = math.ceil(max(box[2] - box[0], box[3] - box[1]) * min(zoom, 1))

        def arrived(photo: Photo) -> None:
            self._detail = Layer(photo, box, side)
            self.redraw()

        self._workspace.loader.detail(entry.path, box, side, arrived)

    def _draw_mask(self) -> None:
        estimate, picture = self._workspace.own_opinion, self._picture
        wanted = self.show_mask and self._workspace.method.uses_mask
        former, picture.mask_image = picture.mask_image, None
        if wanted and estimate and (mask := estimate.mask) is not None:
            picture.mask_image = to_image(COLOURS[mask], np.full(mask.shape, 150, np.uint8))
            shares = np.bincount(mask.ravel()) / mask.size
            names = [CLASSES[index] for index in np.argsort(-shares) if shares[index] > 0.003]
            picture.legend = {name: LEGEND[name] for name in names}
        if former or picture.mask_image:
            picture.update()

    def _brush(self, dab: tuple[Spot, Spot], stroke: int) -> None:
        if loaded := self._workspace.loaded:
            spot, radii = dab
            green = loaded.overview.sample.linear[..., 1]
            column, row = (min(int(share * len(green)), len(green) - 1) for share in spot)
            self._editing.paint(spot, radii, float(green[row, column]), stroke)

    def _patch(self, box: Box) -> Photo | None:
        def covers(layer: Layer) -> bool:
            return min(np.subtract(box, layer.box) * (1, 1, -1, -1)) >= 0

        layer = self._detail if self._detail and covers(self._detail) else self._whole()
        if layer is None or self._workspace.loaded is None:
            return None
        corner, extent = np.array(layer.box[:2]), np.subtract(layer.box[2:], layer.box[:2])
        start, end = (np.reshape(box, (2, 2)) - corner) * layer.photo.size / extent
        return layer.photo.cropped(*np.floor(start).astype(int), *np.ceil(end).astype(int))

    def _warning_at(self, box: Box) -> str:
        return picking_warning(patch) if (patch := self._patch(box)) else ""

    def _pick(self, box: Box) -> None:
        if not (patch := self._patch(box)):
            return
        left, top, right, bottom = patch.frame
        spot = (left + right) / 2, (top + bottom) / 2
        try:
            if self._picture.tool == "add":
                self._editing.add_light(pick_light(patch), spot)
                self._picture.set_tool("pick")
                self._editing.changed.emit()
            elif self._picture.tool == "skin":
                self._editing.pick_skin(patch)
            else:
                self._editing.pick(pick_light(patch), spot, float(patch.linear()[..., 1].mean()))
        except UserError as error:
            self._workspace.said.emit(str(error))
