"""A RAW's photosites become pixels in the sensor's own channels, here or by LibRaw."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
import rawpy

from wbapp.colour.spaces import Array
from wbapp.decoding.raw.aspect import AspectCrop
from wbapp.decoding.raw.bayer import Mosaic
from wbapp.decoding.raw.dng import Dng
from wbapp.decoding.raw.sensor import LINEAR_OUTPUT, demosaicing_gains
from wbapp.decoding.raw.shading import read_shading
from wbapp.photos.photo import HEADROOM, UNIT
from wbapp.photos.sample import shrink_to_square

_PHASE_ONE = ".iiq", ".cap", ".tif"


class Developer:
    def __init__(self, raw: rawpy.RawPy, dng: Dng | None, suffix: str, aspect: AspectCrop) -> None:
        self._raw, self._dng, self._sizes, self._aspect = raw, dng, raw.sizes, aspect
        self._is_mosaic = raw.raw_type == rawpy.RawType.Flat and raw.num_colors > 1
        self._floats = self._float_data()
        self.is_float = self._floats is not None
        """Its baseline exposure is applied already, and its highlights are not clipped."""
        colours = self._first_colours(self._sizes.top_margin, self._sizes.left_margin)
        self.shading = read_shading(dng.opcodes, colours, self._shown_part()) if dng else None
        # LibRaw corrects Phase One's data only as it develops it.
        self._mosaic = None if suffix in _PHASE_ONE else self._plain_mosaic()
        self._lift = 0.0 if self._mosaic and self._mosaic.is_ordinary_rgb else self._lift_black()
        self.averaged, self.photosites, self.size = self._glance()

    @property
    def halves_well(self) -> bool:
        """LibRaw's own half size is softer, and has coloured edges."""
        return self._mosaic is not None and self._mosaic.is_ordinary_rgb

    def develop(self, *, half: bool) -> tuple[Array, Array]:
        """Return 16 bits of (linear + pedestal) * UNIT, and the pedestal."""
        if (mosaic := self._mosaic) and mosaic.is_ordinary_rgb:
            gains = self._gains / self._gains.max()
            # Noise reaches below black. Cut off there, it would tint the shadows once averaged.
            below = -np.quantile(self.photosites[::2, ::2] * gains, 0.001)
            pedestal = np.clip(1.5 * below, 0, 0.02) / gains
            return (mosaic.halved if half else mosaic.demosaic)(gains, pedestal), pedestal
        if self._floats is not None and self._floats.ndim == 3:
            return (self._makers_crop(self._floats) * UNIT + 0.5).astype(np.uint16), np.zeros(3)
        pixels = self._by_libraw(self._gains, half=half)
        scale = np.diag(self._gains.max() / self._gains * UNIT / 65535)
        return np.atleast_3d(cv2.transform(pixels, scale)), np.full(len(scale), self._lift)

    @cached_property
    def _gains(self) -> Array:
        if not self._is_mosaic:
            return np.ones(self.photosites.shape[2])
        return demosaicing_gains(self.photosites / max(self.photosites.max(), 0.7))

    def _by_libraw(self, gains: Array, *, half: bool) -> Array:
        # With a fourth gain, LibRaw takes some three-colour data for four-colour, and loses it.
        four_gains = [*gains, 0] if len(gains) == 3 else np.resize(gains, 4).tolist()
        # At half size, it subtracts a larger pattern of black levels in the wrong places.
        half = half and (not self._dng or self._dng.has_simple_black)
        pixels = self._raw.postprocess(**LINEAR_OUTPUT, user_wb=four_gains, half_size=half)
        return self._makers_crop(pixels)

    def _lift_black(self) -> float:
        """Raise noisy data off black, where LibRaw would cut it. Return by what share."""
        raw = self._raw
        if not self._is_mosaic or self._floats is not None:
            return 0.0
        black, values = min(raw.black_level_per_channel), raw.raw_image_visible
        full_scale = raw.white_level - black
        some = values[::7, ::7]
        below = black - np.quantile(some[some > 0], 0.001) if some.any() else 0
        # No more than the margin under the sensor's limit, which LibRaw would cut in its turn.
        if (counts := int(np.clip(1.5 * below, 0, 0.012 * full_scale))) > 0:
            np.add(values, counts, out=values, where=(values > 0) & (values < 65535 - counts))
        return counts / full_scale

    def _float_data(self) -> Array | None:
        """Return an HDR merge with its baseline exposure applied, so that 16 bits will hold it."""
        dng, sizes = self._dng, self._sizes
        if not (dng and dng.is_float and self._raw.num_colors == 3):
            return None
        rows = slice(sizes.top_margin, sizes.top_margin + sizes.height)
        values = dng.float_values()[rows, sizes.left_margin : sizes.left_margin + sizes.width]
        if values.ndim == 2 and np.asarray(self._raw.raw_pattern).size != 4:
            return None
        values = values * np.float32(2**dng.baseline_exposure)
        if values.ndim == 2:
            return values.clip(0, 0.9 * HEADROOM)
        return values.clip(0) * (HEADROOM / np.maximum(values.max(2, keepdims=True), HEADROOM))

    def _crop_box(self) -> tuple[int, int, int, int]:
        """Return the left, top, right and bottom of the maker's crop within the visible area."""
        sizes = self._sizes
        left = sizes.crop_left_margin - sizes.left_margin
        top = sizes.crop_top_margin - sizes.top_margin
        right, bottom = left + sizes.crop_width, top + sizes.crop_height
        inside = 0 <= left < right <= sizes.width and 0 <= top < bottom <= sizes.height
        whole = 0, 0, sizes.width, sizes.height
        return self._aspect.within((left, top, right, bottom) if inside else whole)

    def _shown_part(self) -> tuple[float, ...]:
        return tuple(np.divide(self._crop_box(), (self._sizes.width, self._sizes.height) * 2))

    def _makers_crop(self, pixels: Array) -> Array:
        sizes = self._sizes
        step = round(sizes.width / pixels.shape[1])
        left, top, right, bottom = self._crop_box()
        # LibRaw stretches oblong photosites and turns diagonal ones, which moves the crop.
        as_stored = abs(pixels.shape[0] * step - sizes.height) <= 1 and step > 0
        if not as_stored or abs(pixels.shape[1] * step - sizes.width) > 1:
            return pixels
        return pixels[top // step : bottom // step, left // step : right // step]

    def _first_colours(self, top: int, left: int) -> Array | None:
        """Return LibRaw's number for the colour of 2 by 2 photosites, if that pattern repeats."""
        raw = self._raw
        if not self._is_mosaic or np.asarray(raw.raw_pattern).size != 4:
            return None
        colours = np.array([[raw.raw_color(top + y, left + x) for x in (0, 1)] for y in (0, 1)])
        return np.where(colours >= raw.num_colors, 1, colours)  # The second green.

    def _plain_mosaic(self) -> Mosaic | None:
        raw, sizes = self._raw, self._sizes
        left, top = np.add(self._crop_box()[:2], (sizes.left_margin, sizes.top_margin)).tolist()
        colours = self._first_colours(top, left)
        if colours is None or sizes.pixel_aspect != 1 or sizes.height > sizes.raw_height:
            return None
        if self._floats is not None:
            return Mosaic(self._makers_crop(self._floats), colours, np.zeros((2, 2)), 1.0)
        if self._dng and not self._dng.has_simple_black:
            return None
        sites = [[raw.raw_color(top + y, left + x) for x in (0, 1)] for y in (0, 1)]
        blacks = np.array(raw.black_level_per_channel)[sites]
        values = self._makers_crop(raw.raw_image_visible)
        return Mosaic(values, colours, blacks, raw.white_level - blacks.min())

    def _glance(self) -> tuple[Array, Array, tuple[int, int]]:
        """Return the averaged square, a scatter of single photosites, and the full size."""
        if mosaic := self._mosaic:
            height, width = mosaic.values.shape
            lifted = replace(mosaic, blacks=mosaic.blacks + self._lift * mosaic.full_scale)
            return *lifted.overview(), (width, height)
        if self._floats is not None:
            linear, step = self._makers_crop(self._floats), 1
            size = linear.shape[1], linear.shape[0]
        else:
            linear = self._by_libraw(np.ones(self._raw.num_colors), half=True)
            step = 2 if self._raw.sizes.iwidth < self._sizes.width else 1
            size = linear.shape[1] * step, linear.shape[0] * step
        skip = max(min(linear.shape[:2]) // 768, 1)
        full_scale = 1 if self._floats is not None else 65535
        linear = linear[::skip, ::skip] / np.float32(full_scale) - np.float32(self._lift)
        return np.maximum(np.atleast_3d(shrink_to_square(linear)), 0), linear[::2, ::2], size
