"""RAW files, to linear unbalanced camera RGB."""

import io
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
import rawpy

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.decoding.completeness import check_raw
from wbapp.decoding.raw.adobe_profiles import adobes_camera
from wbapp.decoding.raw.aspect import AspectCrop, makers_aspect
from wbapp.decoding.raw.camera_jpeg import balance_of_preview
from wbapp.decoding.raw.developer import Developer
from wbapp.decoding.raw.dng import Dng
from wbapp.decoding.raw.held_back import stops_held_back
from wbapp.decoding.raw.highlights import Highlights
from wbapp.decoding.raw.plain_dng import as_libraw_reads_it
from wbapp.decoding.raw.sensor import (
    Sensor,
    fit_matrix,
    saturation_level,
)
from wbapp.decoding.raw.shading import apply_shading
from wbapp.decoding.raw.undecodable import refuse_undecodable
from wbapp.errors import PhotoError
from wbapp.metadata.exif import read_facts, read_metadata
from wbapp.photos.noise import measure_noise
from wbapp.photos.photo import (
    HEADROOM,
    THUMBNAIL_SIDE,
    UNIT,
    Facts,
    Photo,
    RawColour,
    automatic_stops,
    check_size,
    fit,
    upright,
    upright_size,
)
from wbapp.photos.sample import Sample

ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_BLACK_FRAME = 0.003
_REDUCTION_THAT_HIDES_HALVING = 2.5
_NOISE_AMONG_TEXTURE = 0.4
"""At half size, fine texture is measured as noise. This share smooths as the full size would."""


class RawSource:
    def __init__(self, content: bytes, suffix: str, *, is_dng: bool) -> None:
        self.content, metadata = content, read_metadata(content)
        refuse_undecodable(content)
        content = as_libraw_reads_it(content) if is_dng else content
        # From memory, so that any name opens and no file stays locked.
        self._raw = raw = rawpy.imread(io.BytesIO(content))
        check_size(raw.sizes.raw_width, raw.sizes.raw_height)
        self._dng = dng = Dng(content) if is_dng else None
        check_raw(content, raw.sizes.raw_width * raw.sizes.raw_height, metadata)
        raw.unpack()
        self._orientation = ORIENTATION_OF_FLIP[raw.sizes.flip & 7]
        self._sensor = sensor = Sensor.read(raw, is_dng=is_dng)
        aspect = AspectCrop(shares=dng.user_crop) if dng else makers_aspect(content, metadata)
        self._developer = developer = Developer(raw, dng, suffix, aspect)
        if sensor.balanced_to_srgb is None and raw.num_colors > 1:
            self._sensor = sensor = replace(sensor, balanced_to_srgb=fit_matrix(raw))
            if sensor.balanced_to_srgb is None and len(sensor.daylight) == 4:
                raise PhotoError("its four-colour sensor has no known colour matrix")
        self._limit = (
            1.0 if developer.is_float else saturation_level(developer.photosites, sensor.white)
        )
        stored = self._three_channels(developer.averaged)
        shaded = self._shade(stored) / np.float32(self._limit)
        camera, stated, as_shot = sensor.cameras(np.minimum(shaded, 1))
        if dng and dng.camera and stated:
            stated = replace(stated, matrices=dng.camera.matrices)
            camera, as_shot = self._as_the_dng_says(dng, camera, as_shot)
        facts = read_facts(metadata, upright_size(*developer.size, self._orientation))
        if sensor.balanced_to_srgb is None and raw.num_colors == 3:  # LibRaw does not know it yet.
            adobes = adobes_camera(facts)
            facts = replace(facts, has_matrix=adobes is not None)
            # RawTherapee takes a DNG that states no matrix to be in sRGB, as LibRaw does.
            camera, stated = adobes or camera, adobes or (stated if dng else None)
        self.facts = self._facts(facts, stated, as_shot)
        if as_shot is None and raw.num_colors > 1 and stored.max() > _BLACK_FRAME:
            as_shot = balance_of_preview(content, shaded, camera)
        self.sample = Sample(upright(np.minimum(shaded, 1), self._orientation), camera, as_shot)
        stops = dng.baseline_exposure if dng else stops_held_back(content, metadata)
        stops = 0.0 if developer.is_float else stops
        scale = np.full(3, 1 / UNIT / sensor.white)
        automatic = automatic_stops(self._shade(stored) / sensor.white) - stops
        limit = self._limit / sensor.white
        self._colour = RawColour(camera, self.sample.before, scale, stops, automatic, limit)
        self._colour = replace(self._colour, is_merged=developer.is_float)
        small = (np.minimum(stored, HEADROOM) * UNIT + 0.5).astype(np.uint16)
        self.thumbnail = self._finish(small, np.zeros(3)).resized(
            *fit(self.facts.size, THUMBNAIL_SIDE)
        )

    def photo(self, longest_side: int | None = None, *, to_keep: bool = False) -> Photo:
        reduction = max(self.facts.size) / longest_side if longest_side else 1
        halves_well = self._developer.halves_well and reduction >= _REDUCTION_THAT_HIDES_HALVING
        half = halves_well or (reduction >= 2 and not to_keep)
        pixels, pedestal = self._developer.develop(half=half)
        if pixels.shape[2] != 3:
            linear = self._three_channels(pixels / np.float32(UNIT) - pedestal.astype(np.float32))
            pixels, pedestal = (np.minimum(linear, HEADROOM) * UNIT).astype(np.uint16), np.zeros(3)
        photo = self._finish(pixels, pedestal)
        assert isinstance(photo.colour, RawColour)
        noise = measure_noise(photo.pixels, self._limit * UNIT)
        noise = noise.scaled(_NOISE_AMONG_TEXTURE if half else 1)
        photo = replace(photo, colour=replace(photo.colour, noise=noise, is_reduced=half))
        if half and longest_side:  # The same size as the whole would be shrunk to.
            return photo.resized(*fit(self.facts.size, longest_side))
        return photo.fitted(longest_side) if longest_side else photo

    def _facts(self, facts: Facts, stated: Camera | None, as_shot: Light | None) -> Facts:
        other, dng = self._raw.other, self._dng
        shutter = facts.shutter
        # exiv2 rounds the long exposures of older formats to a second.
        if other.shutter_speed > 0 and not 0.8 < (shutter or 0) / other.shutter_speed < 1.25:
            shutter = float(other.shutter_speed)
        return replace(
            facts,
            shutter=shutter,
            iso=facts.iso or float(other.iso_speed) or None,
            aperture=facts.aperture or float(other.aperture) or None,
            balance_was_set=facts.balance_was_set and as_shot is not None,
            balance_was_auto=facts.balance_was_auto and as_shot is not None,
            stated_camera=stated,
            analog_balance=tuple(dng.analog_balance) if dng else (1, 1, 1),
            has_four_colours=len(self._sensor.daylight) == 4,
            clips_at=self._limit if self._limit < self._sensor.white - 0.02 else None,
            is_dng=dng is not None,
            unique_name=dng.unique_name if dng else "",
            orientation=self._orientation,
        )

    @staticmethod
    def _as_the_dng_says(
        dng: Dng, camera: Camera, as_shot: Light | None
    ) -> tuple[Camera, Light | None]:
        assert dng.camera
        if white := dng.white_as_xy:  # LibRaw folds it into the matrix, where it is lost.
            return dng.camera, white
        return replace(camera, matrices=dng.camera.matrices), as_shot

    def _finish(self, pixels: Array, pedestal: Array) -> Photo:
        is_bright = self._developer.photosites.max() > self._limit * 0.8
        if is_bright and not self._developer.is_float and len(self._sensor.daylight) == 3:
            self._highlights.restore(pixels, pedestal)
        if (shading := self._developer.shading) is not None:
            apply_shading(pixels, shading, pedestal * UNIT)
        colour = replace(self._colour, pedestal=pedestal / self._sensor.white)
        return Photo(upright(pixels, self._orientation), colour)

    def _shade(self, linear: Array) -> Array:
        if self._developer.shading is None:
            return linear
        return linear * cv2.resize(self._developer.shading, linear.shape[1::-1])

    @cached_property
    def _highlights(self) -> Highlights:
        return Highlights.of(self._developer.photosites, self._limit, self.sample.before)

    def _three_channels(self, native: Array) -> Array:
        mixed = self._sensor.to_three_channels(native)
        if native.shape[2] == 4:
            # Once mixed, a blown channel can no longer be told from a colour.
            blown = np.clip(native.max(2, keepdims=True) / self._limit * 10 - 9, 0, 1)
            mixed += blown * (self._limit - mixed)
        return mixed
