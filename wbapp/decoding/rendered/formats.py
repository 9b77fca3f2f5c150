"""Decoders for finished photos. Each gives the pixels as stored, with how to read them."""

import io
from dataclasses import dataclass, replace

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import Image
from tifffile import PHOTOMETRIC

from wbapp.colour.profiles import coded_space
from wbapp.colour.spaces import Array
from wbapp.decoding.boxes import heif_orientation
from wbapp.decoding.completeness import CUT_SHORT, check_boxes, check_stream, check_tiff
from wbapp.decoding.rendered.jxl import is_jxl, jxl_size
from wbapp.errors import PhotoError
from wbapp.photos.photo import check_size

_ORIENTATION, _ICC_PROFILE = 274, 34675
_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF")
_TIFF_MODELS = {
    PHOTOMETRIC.RGB: "rgb",
    PHOTOMETRIC.MINISBLACK: "gray",
    PHOTOMETRIC.SEPARATED: "cmyk",
    PHOTOMETRIC.CIELAB: "lab",
}
CHANNELS = {"gray": 1, "rgb": 3, "lab": 3, "cmyk": 4}


@dataclass(frozen=True, eq=False)
class Stored:
    pixels: Array
    """The model's channels, then alpha if there is one."""
    model: str
    size: tuple[int, int]
    """Of the whole image as stored, which `pixels` may be smaller than."""
    icc: bytes | None = None
    orientation: int = 1
    transfer: int | None = None
    """An H.273 curve that overrides the profile's: 16 is PQ and 18 is HLG."""
    premultiplied: bool = False
    turned: int = 1
    """The orientation that its decoder has applied already."""


def decode(content: bytes, least_side: int | None) -> Stored:
    """Decode the file. A JPEG may come out smaller, down to `least_side`, which is much faster."""
    head = content[:64]
    if is_jxl(head):
        return _jxl(content)
    if head[4:8] == b"ftyp":
        check_boxes(content)
        return _avif(content) if b"avif" in head or b"avis" in head else _heif(content)
    if head[:2] in (b"II", b"MM"):
        return _tiff(content) or _pillow(content)
    if head.startswith((b"\xff\xd8", b"RIFF", b"\x89PNG")) and content.endswith(bytes(16)):
        check_stream(content)
    return _with_png_colour(_pillow(content, least_side), content)


def _pillow(content: bytes, least_side: int | None = None) -> Stored:
    head = content[:64]
    with Image.open(io.BytesIO(content), formats=_PILLOW_FORMATS) as image:
        size = image.size
        check_size(*size)
        icc = image.info.get("icc_profile") or _png_gamma_profile(image)
        model = {"CMYK": "cmyk", "L": "gray", "1": "gray", "LA": "gray"}.get(image.mode, "rgb")
        is_jpeg = image.format in ("JPEG", "MPO")
        if image.format == "PNG" and head[24] == 16:  # Pillow would silently drop to 8 bits.
            pixels = imagecodecs.png_decode(content)
            model = "rgb" if head[25] & 2 else "gray"
        elif is_jpeg and image.mode == "RGB" and least_side is None:  # Saves two copies.
            flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
            decoded = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
            pixels = np.asarray(image) if decoded is None else decoded  # Pillow names the cause.
        else:
            if least_side:
                image.draft(None, (least_side, least_side))
            mode = {"cmyk": "CMYK", "gray": "L", "rgb": "RGB"}[model]
            mode += "A" * image.has_transparency_data
            pixels = np.asarray(image if image.mode == mode else image.convert(mode))
        # Pillow turns a TIFF as it loads it, and then drops the tag.
        orientation = image.getexif().get(_ORIENTATION, 1)
        return Stored(np.atleast_3d(pixels), model, size, icc, orientation)


def _png_gamma_profile(image: Image.Image) -> bytes | None:
    gamma = image.info.get("gamma", 0.45)
    if "srgb" in image.info or abs(gamma - 0.45) < 0.01 or gamma <= 0 or "RGB" not in image.mode:
        return None
    primaries = (0.64, 0.33, 1.0, 0.30, 0.60, 1.0, 0.15, 0.06, 1.0)
    white = (0.3127, 0.3290, 1.0)
    return imagecodecs.cms_profile("rgb", whitepoint=white, primaries=primaries, gamma=1 / gamma)


def _tiff(content: bytes) -> Stored | None:
    """Return None for the kinds, such as palettes, that Pillow reads better."""
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        if not tiff.pages:
            raise PhotoError(CUT_SHORT)
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength)
        check_tiff(content, page)
        model = _TIFF_MODELS.get(PHOTOMETRIC(page.photometric))
        if model is None or page.bitspersample < 8:
            return None
        planes = page.asarray(squeeze=False)[:, 0]
        pixels = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
        if pixels.dtype.kind != "f":
            pixels = _to_full_range(pixels, page.bitspersample - (pixels.dtype.kind == "i"))
        # Photoshop stores saved selections as further channels that are not transparency.
        extra = page.extrasamples[0] if page.extrasamples else tifffile.EXTRASAMPLE.UNSPECIFIED
        return Stored(
            pixels[..., : CHANNELS[model] + (extra != tifffile.EXTRASAMPLE.UNSPECIFIED)],
            model,
            (page.imagewidth, page.imagelength),
            page.tags.valueof(_ICC_PROFILE),
            int(page.tags.valueof(_ORIENTATION, 1)),
            premultiplied=extra == tifffile.EXTRASAMPLE.ASSOCALPHA,
        )


def _to_full_range(pixels: Array, bits: int) -> Array:
    if bits in (8, 16):
        return pixels
    return (np.maximum(pixels, 0) * np.float32(65535 / (2**bits - 1)) + 0.5).astype(np.uint16)


def _open_heif(content: bytes) -> pillow_heif.HeifFile:
    heif = pillow_heif.open_heif(content, convert_hdr_to_8bit=False)
    check_size(*heif.size)
    return heif


def _with_heif_colour(stored: Stored, heif: pillow_heif.HeifFile) -> Stored:
    coded = heif.info.get("nclx_profile")
    if stored.icc or not coded:
        return stored
    return _with_codes(stored, coded["color_primaries"], coded["transfer_characteristics"])


def _with_codes(stored: Stored, primaries: int, transfer: int) -> Stored:
    return replace(stored, icc=coded_space(primaries, transfer).icc, transfer=transfer)


def _with_png_colour(stored: Stored, content: bytes) -> Stored:
    """A cICP chunk outranks a PNG's profile and gamma."""
    if not content.startswith(b"\x89PNG") or stored.model != "rgb":
        return stored
    offset = content.find(b"\0\0\0\4cICP", 0, content.find(b"IDAT"))
    if offset < 0:
        return stored
    primaries, transfer, _, full_range = content[offset + 8 : offset + 12]
    if not full_range:  # Video's levels, from 16 to 235.
        top = np.iinfo(stored.pixels.dtype).max
        pixels = stored.pixels.copy()
        pixels[..., :3] = np.clip((pixels[..., :3] / (top + 1) * 256 - 16) / 219, 0, 1) * top + 0.5
        stored = replace(stored, pixels=pixels)
    return _with_codes(stored, primaries, transfer)


def _jxl(content: bytes) -> Stored:
    from pillow_jxl import Decoder

    (check_boxes if content.startswith(b"\0") else check_stream)(content)
    check_size(*jxl_size(content))
    # The one gives the profile but only 8 bits, and the other every bit but no profile.
    icc = Decoder(num_threads=1)(content)[3]
    pixels = np.atleast_3d(imagecodecs.jpegxl_decode(content, index=0))  # Upright already.
    model = "rgb" if pixels.shape[2] >= 3 else "gray"
    return Stored(pixels, model, (pixels.shape[1], pixels.shape[0]), bytes(icc) or None)


def _heif(content: bytes) -> Stored:
    heif = _open_heif(content)
    pixels = np.atleast_3d(np.array(heif))  # Upright already, whatever its EXIF says.
    model = "rgb" if pixels.shape[2] >= 3 else "gray"
    stored = Stored(pixels, model, heif.size, heif.info.get("icc_profile"))
    stored = replace(stored, turned=heif_orientation(content))
    return _with_heif_colour(replace(stored, premultiplied=heif.premultiplied_alpha), heif)


def _avif(content: bytes) -> Stored:
    stored, header = _pillow(content), _open_heif(content)
    if (bits := header.info["bit_depth"]) > 8:
        pixels = np.atleast_3d(imagecodecs.avif_decode(content, index=0))
        model = "rgb" if pixels.shape[2] >= 3 else "gray"
        stored = replace(stored, pixels=_to_full_range(pixels, bits), model=model)
    return _with_heif_colour(stored, header)
