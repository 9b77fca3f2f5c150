"""A decoded photo, and what its file says about it."""

import math
from dataclasses import dataclass, field, replace
from typing import Protocol

import cv2
import numpy as np

from wbapp.colour.camera import SRGB, Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.lights import Light
from wbapp.colour.profiles import Space
from wbapp.colour.spaces import Array
from wbapp.errors import PhotoError
from wbapp.photos.noise import Noise
from wbapp.photos.sample import Sample

MOST_MEGAPIXELS = 500
THUMBNAIL_SIDE = 256
HEADROOM = 4.0
"""A RAW's pixels reach so many times the sensor's limit, for the highlights that are restored."""
UNIT = 65535 / HEADROOM
_EXPOSED_KEY = 0.11


@dataclass(frozen=True, eq=False)
class RawColour:
    camera: Camera
    before: Light
    scale: Array
    """Pixels times this, less the pedestal, are unbalanced camera RGB. The stated white is 1."""
    stops: float
    """The exposure that it always gets, whatever is in the picture."""
    automatic_stops: float = 0.0
    """What would bring it towards an average brightness, on top of that."""
    limit: float = 1.0
    """Where the sensor really saturates."""
    pedestal: Array = field(default_factory=lambda: np.zeros(3))
    noise: Noise = Noise()  # noqa: RUF009
    is_reduced: bool = False
    """Its pixels are fewer than the sensor's, and so sharper."""
    is_merged: bool = False
    """It is an HDR merge, whose values above the limit were really seen."""


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: Array
    """Upright RGB of 8 or 16 bits: linear for a RAW, and otherwise as the file stores them."""
    colour: RawColour | Space
    alpha: Array | None = None
    frame: tuple[float, float, float, float] = (0, 0, 1, 1)
    """The part of the whole photo that it is: left, top, right and bottom, as shares."""

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def camera(self) -> Camera:
        return self.colour.camera if isinstance(self.colour, RawColour) else SRGB

    @property
    def before(self) -> Light:
        return self.colour.before if isinstance(self.colour, RawColour) else NO_CAST

    def linear(self) -> Array:
        """Return float32 in the RGB that its lights are given in."""
        if isinstance(self.colour, RawColour):
            scale, pedestal = np.array([self.colour.scale, self.colour.pedestal], np.float32)
            return self.pixels * scale - pedestal
        levels = np.linspace(0, 1, np.iinfo(self.pixels.dtype).max + 1)
        own = cv2.LUT(self.pixels, self.colour.decode(levels).astype(np.float32))
        return np.maximum(cv2.transform(own, self.colour.to_srgb), 0)

    def fullness(self) -> Array:
        """Return how near each pixel is to clipping, which it does at 1."""
        if isinstance(self.colour, RawColour):
            return self.linear().max(2) / self.colour.limit
        return self.pixels.max(2) / np.iinfo(self.pixels.dtype).max

    def resized(self, width: int, height: int) -> "Photo":
        if (width, height) == self.size:
            return self
        alpha = None if self.alpha is None else resize(self.alpha, width, height)
        colour = self.colour
        if isinstance(colour, RawColour):
            factor = min(width / self.size[0], 1)
            reduced = colour.is_reduced or factor < 0.75
            colour = replace(colour, noise=colour.noise.scaled(factor), is_reduced=reduced)
        return Photo(resize(self.pixels, width, height), colour, alpha, self.frame)

    def fitted(self, longest_side: int) -> "Photo":
        """Return the photo no larger than this. It is never enlarged."""
        return self.resized(*fit(self.size, longest_side))

    def cropped(self, left: int, top: int, right: int, bottom: int) -> "Photo":
        alpha = None if self.alpha is None else self.alpha[top:bottom, left:right]
        x1, x2 = np.interp((left, right), (0, self.size[0]), self.frame[0::2]).tolist()
        y1, y2 = np.interp((top, bottom), (0, self.size[1]), self.frame[1::2]).tolist()
        return Photo(self.pixels[top:bottom, left:right], self.colour, alpha, (x1, y1, x2, y2))


@dataclass(frozen=True)
class Facts:
    size: tuple[int, int]
    """Width and height, upright."""
    camera_name: str = ""
    taken: float | None = None
    """Seconds on the camera's own clock."""
    balance_was_set: bool = False
    """The photographer chose the white balance, and did not leave it on auto."""
    balance_was_auto: bool = False
    balance_was_measured: bool = False
    """It was set in the camera from a grey card."""
    stated_camera: Camera | None = None
    """The camera as editors take it to be, for their kelvins. None where that is not known."""
    analog_balance: tuple[float, ...] = (1, 1, 1)
    """The gains that a DNG says were applied to its data before it was stored."""
    has_four_colours: bool = False
    clips_at: float | None = None
    """The share of its stated white at which the sensor was seen to clip, if well below it."""
    is_dng: bool = False
    maker: str = ""
    serial: str = ""
    iso: float | None = None
    shutter: float | None = None
    """Seconds."""
    aperture: float | None = None
    flash: bool | None = None
    """Whether it fired."""
    losses: tuple[str, ...] = ()
    """What an export cannot keep, each as a sentence."""
    orientation: int = 1
    """How its stored pixels are turned to be upright, in EXIF's numbering."""
    utc_offset: float | None = None
    """The seconds by which the clock of `taken` is ahead of UTC, if that is stated."""
    has_matrix: bool = True
    """Without one, its colours are those of a typical camera, and its kelvins a guess."""
    unique_name: str = ""
    """A DNG's name for its camera, by which editors offer profiles."""
    losses_as_jpeg: tuple[str, ...] = ()
    """Those of the `losses` that a JPEG has too."""
    retimed_by: float = 0.0
    """The seconds by which a sidecar has moved `taken`."""
    has_paths: bool = False
    """Photoshop has drawn outlines on it, such as a clipping path."""
    is_from_camera: bool = False
    """It is rendered, and by its camera alone."""

    @property
    def exposure_value(self) -> float | None:
        """At ISO 100: about 15 in sunshine, and 6 in a living room."""
        if not (self.aperture and self.shutter and self.iso):
            return None
        return math.log2(self.aperture**2 / self.shutter * 100 / self.iso)


class Pictures(Protocol):
    """As much of a file as an export needs."""

    content: bytes
    facts: Facts
    thumbnail: Photo

    def photo(self, longest_side: int | None = None, *, to_keep: bool = False) -> Photo:
        """A picture `to_keep` takes no short cut that would show."""
        ...


class Source(Pictures, Protocol):
    """An open file. The sample is cheap; the pixels are decoded only when asked for."""

    sample: Sample


def fit(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(longest_side / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def resize(pixels: Array, width: int, height: int) -> Array:
    # Halving has a fast path, and leaves less for the general one to do.
    while pixels.shape[1] >= 4 * width and pixels.shape[0] >= 4 * height:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def upright(pixels: Array, orientation: int) -> Array:
    """Apply an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip)


def reoriented(pixels: Array, was: int, now: int) -> Array:
    """Turn what was drawn on the upright photo, after its file got another orientation."""
    as_stored = upright(pixels, {6: 8, 8: 6}.get(was, was))
    return upright(as_stored, now)


def turn_between(was: int, now: int) -> int:
    """Return the orientation that takes a picture from upright by one to upright by the other."""
    probe = np.arange(6, dtype=np.uint8).reshape(2, 3)
    wanted = reoriented(probe, was, now)
    return next(each for each in range(1, 9) if np.array_equal(upright(probe, each), wanted))


def upright_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def check_size(width: int, height: int) -> None:
    if width * height > MOST_MEGAPIXELS * 1e6:
        megapixels = width * height / 1e6
        raise PhotoError(f"it has {megapixels:.0f} megapixels, and the limit is {MOST_MEGAPIXELS}")


def to_16_bits(fractions: Array) -> Array:
    return (np.clip(fractions, 0, 1) * 65535 + 0.5).astype(np.uint16)


def automatic_stops(linear: Array) -> float:
    green = linear[::2, ::2, 1]  # Which white balance leaves alone.
    key, highlights = np.sqrt(green).mean() ** 2 + 1e-9, np.quantile(green, 0.99) + 1e-9
    # Only part of the way to an average brightness, so that night stays dark and snow bright.
    return float(np.log2(np.clip(min((_EXPOSED_KEY / key) ** 0.7, 2 / highlights), 0.6, 12)))


def raw_photo(sample: Sample) -> Photo:
    """Return a RAW sample as a well exposed photo."""
    stops = automatic_stops(sample.linear)
    colour = RawColour(sample.camera, sample.before, np.full(3, 1 / 65535), stops)
    return Photo(to_16_bits(sample.linear), colour)
