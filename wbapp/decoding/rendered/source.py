"""JPEGs and their kin. RGB pixels stay as stored, so that a neutral edit returns them exactly."""

import io
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageCms

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST
from wbapp.colour.profiles import LEVELS, Space, is_curve_and_matrix, named_space, to_linear_srgb
from wbapp.colour.spaces import D50, D65, XYZ_TO_SRGB, Array, adaptation
from wbapp.decoding.rendered.formats import CHANNELS, Stored, decode
from wbapp.metadata.exif import flags_adobe_rgb, read_facts, read_metadata
from wbapp.metadata.gain_maps import GainMap
from wbapp.metadata.jpeg import with_its_end
from wbapp.metadata.picture_style import shot_in_colour
from wbapp.metadata.printing import paths_of
from wbapp.metadata.provenance import is_from_camera, says_screenshot
from wbapp.photos.photo import THUMBNAIL_SIDE, Photo, fit, resize, to_16_bits, upright, upright_size
from wbapp.photos.sample import SAMPLE_SIDE, Sample

_PQ, _HLG = 16, 18
_MARGIN_TO_KEEP = 1.4
_FLAT_COLOURS, _FLAT_SHARE = 4, 0.7
_GAIN_MAP_LOST = "Its HDR gain map is dropped, so it shows in the ordinary range."
_RANGE_LOST = "Its HDR highlights are brought into the ordinary range."
# Adobe's and Google's, ISO 21496's, and Apple's for HEIC and for JPEG.
_GAIN_MAP_NAMES = (b"/hdr-gain-map/", b"iso:ts:21496", b"aux:hdrgainmap", b"HDRGainMapVersion")


def _has_gain_map(content: bytes) -> bool:
    head = content[: 2**18]
    if content[4:8] == b"ftyp" and b"tmap" in content[8 : int.from_bytes(content[:4])]:
        return True
    # Apple names it only in the second picture of a JPEG.
    searched = content if b"MPF\0" in head else head
    return any(name in searched for name in _GAIN_MAP_NAMES)


def _has_flat_colours(pixels: Array) -> bool:
    """Say if a few exact colours fill it, as no lens and sensor would. White may be a cut-out's."""
    sparse = cv2.resize(pixels, (64, 64), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    shown = sparse[(sparse.min(1) < np.iinfo(pixels.dtype).max) & sparse.any(1)]
    counts = np.sort(np.unique(shown.astype(np.int64) @ (2**32, 2**16, 1), return_counts=True)[1])
    return bool(
        counts[-_FLAT_COLOURS:].sum() > _FLAT_SHARE * len(shown) and len(counts) > _FLAT_COLOURS
    )


class RenderedSource:
    def __init__(self, content: bytes, *, whole: bool = False) -> None:
        self.content = content = with_its_end(content)
        self._metadata = read_metadata(content)
        self._losses = [_GAIN_MAP_LOST] if _has_gain_map(content) else []
        self._largest, size, orientation = self._read(None if whole else SAMPLE_SIDE)
        facts = read_facts(self._metadata, size)
        losses = tuple(self._losses)
        is_kept = (
            losses == (_GAIN_MAP_LOST,) and content[:2] == b"\xff\xd8" and GainMap.find(content)
        )
        self.facts = replace(
            facts,
            losses=losses,
            losses_as_jpeg=() if is_kept else losses,
            orientation=orientation,
            has_paths=bool(paths_of(content, self._metadata)),
            is_from_camera=is_from_camera(self._metadata, facts),
        )
        small = self._largest.resized(SAMPLE_SIDE, SAMPLE_SIDE)
        linear = small.linear()
        if small.alpha is not None:  # What cannot be seen is no evidence.
            linear[small.alpha < np.iinfo(small.alpha.dtype).max * 0.9] = 0
        is_drawn = content.startswith(b"\x89PNG") and _has_flat_colours(self._largest.pixels)
        self.sample = Sample(
            linear,
            SRGB,
            NO_CAST,
            shot_in_colour=shot_in_colour(self._metadata),
            is_screenshot=not facts.shutter and (is_drawn or says_screenshot(self._metadata)),
        )
        self.thumbnail = small.resized(*fit(size, THUMBNAIL_SIDE))

    def photo(self, longest_side: int | None = None, *, to_keep: bool = False) -> Photo:
        wanted = fit(self.facts.size, longest_side) if longest_side else self.facts.size
        # A JPEG that is decoded small is a little soft, which further shrinking hides.
        needed = fit(self.facts.size, round(max(wanted) * (_MARGIN_TO_KEEP if to_keep else 1)))
        if max(self._largest.size) < max(needed):
            self._largest = self._read(min(needed) if needed != self.facts.size else None)[0]
        return self._largest.resized(*wanted)

    def _read(self, least_side: int | None) -> tuple[Photo, tuple[int, int], int]:
        """Return the photo, its whole size, and its orientation."""
        stored = decode(self.content, least_side)
        if stored.transfer in (_PQ, _HLG):
            self._losses = [_RANGE_LOST]
        # The four letters at byte 16 name a profile's colour model. Some files carry another's.
        if stored.icc and stored.icc[16:20].strip().lower() in {b"gray", b"rgb", b"cmyk"} - {
            stored.model.encode()
        }:
            stored = replace(stored, icc=None)
        if not stored.icc and stored.model == "rgb" and flags_adobe_rgb(self._metadata):
            stored = replace(stored, icc=named_space("adobe-rgb").icc)
        colours, alpha = _split_alpha(stored)
        pixels, space = _as_rgb(colours, stored)
        alpha = None if alpha is None else upright(alpha, stored.orientation)
        photo = Photo(upright(pixels, stored.orientation), space, alpha)
        orientation = stored.orientation if stored.orientation in range(2, 9) else stored.turned
        return photo, upright_size(*stored.size, stored.orientation), orientation


def _as_fractions(pixels: Array) -> Array:
    if pixels.dtype.kind == "f":
        return np.nan_to_num(pixels.astype(np.float32), posinf=1, neginf=0)
    return pixels / np.float32(np.iinfo(pixels.dtype).max)


def _split_alpha(stored: Stored) -> tuple[Array, Array | None]:
    count = CHANNELS[stored.model]
    colours = stored.pixels[..., :count]
    if (
        stored.pixels.shape[2] == count
        or (opacity := _as_fractions(stored.pixels[..., count])).min() >= 1
    ):
        return np.ascontiguousarray(colours), None
    if stored.premultiplied:
        straight = _as_fractions(colours) / np.maximum(opacity, 1e-6)[..., None]
        colours = straight if colours.dtype.kind == "f" else to_16_bits(straight)
    return np.ascontiguousarray(colours), to_16_bits(opacity)


def _as_rgb(pixels: Array, stored: Stored) -> tuple[Array, Space]:
    srgb, icc, is_float = named_space("srgb"), stored.icc, pixels.dtype.kind == "f"
    if stored.model == "cmyk":
        return _cmyk_to_srgb(pixels, icc), srgb
    if stored.model == "lab":
        return _encode(_lab_to_linear_srgb(pixels))
    if stored.model == "gray":
        if icc:
            curve = to_linear_srgb(LEVELS[None], icc, "gray")[0, :, 1]
            return _encode(curve[to_16_bits(_as_fractions(pixels))].repeat(3, 2))
        pixels = pixels.repeat(3, 2)
    if stored.transfer in (_PQ, _HLG):
        table = _hdr_to_linear(LEVELS, stored.transfer).astype(np.float32)
        linear = table[to_16_bits(_as_fractions(pixels))]
        return _encode(cv2.transform(linear, Space(icc or srgb.icc).to_srgb))
    if not icc:  # Editors take float values without a profile to be linear.
        return _encode(_as_fractions(pixels)) if is_float else (pixels, srgb)
    if is_float or not is_curve_and_matrix(icc):
        return _encode(to_linear_srgb(_as_fractions(pixels), icc))
    return pixels, Space(icc)


def _encode(linear_srgb: Array) -> tuple[Array, Space]:
    """Return 16 bits in sRGB or, if the colours need it, in ProPhoto."""
    sparse = resize(linear_srgb, *fit(linear_srgb.shape[1::-1], SAMPLE_SIDE))
    space = named_space("prophoto" if sparse.min() < -0.01 else "srgb")
    linear = np.clip(cv2.transform(linear_srgb, np.linalg.inv(space.to_srgb)), 0, 1)
    # Through a square root, since 16 linear bits are too coarse in the shadows.
    return to_16_bits(space.encode(LEVELS**2))[to_16_bits(np.sqrt(linear))], space


def _cmyk_to_srgb(pixels: Array, icc: bytes | None) -> Array:
    inks = (pixels if pixels.dtype == np.uint8 else _as_fractions(pixels) * 255).astype(np.uint8)
    image = Image.frombytes("CMYK", inks.shape[1::-1], inks.tobytes())
    if not icc:
        return np.asarray(image.convert("RGB"))
    profiles = io.BytesIO(icc), io.BytesIO(named_space("srgb").icc)
    return np.asarray(ImageCms.profileToProfile(image, *profiles, outputMode="RGB"))


def _lab_to_linear_srgb(pixels: Array) -> Array:
    """TIFF's CIELAB: D50, with a and b as signed integers."""
    if pixels.dtype.kind == "f":
        lightness, chroma = pixels[..., :1], pixels[..., 1:]
    else:
        signed = pixels.view(f"i{pixels.itemsize}")[..., 1:]
        lightness, chroma = (
            100 * _as_fractions(pixels[..., :1]),
            signed / 256 ** (pixels.itemsize - 1),
        )
    roots = (lightness + 16) / 116 + chroma @ np.array([[1 / 500, 0, 0], [0, 0, -1 / 200]])
    xyz = np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841) * D50
    return (xyz @ (XYZ_TO_SRGB @ adaptation(D50, D65)).T).astype(np.float32)


def _hdr_to_linear(signal: Array, transfer: int) -> Array:
    """Decode ITU-R BT.2100 with its reference white at 1, and roll the highlights off below it."""
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = 1e4 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1e3 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    return np.where(nits < 101.5, nits / 203, 1 - 0.25 * 203 / np.maximum(nits, 1))
