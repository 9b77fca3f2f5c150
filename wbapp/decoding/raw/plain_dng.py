"""Rewrites, in memory, the DNGs that LibRaw refuses or misreads: JPEG XL, and scans with infrared.

The picture is appended uncompressed and its tags are pointed at it, so all else stays as it was.
"""

import io
import struct

import numpy as np
import tifffile

from wbapp.colour.spaces import Array
from wbapp.decoding.completeness import all_pages, check_tiff, raw_page
from wbapp.decoding.raw.dng import Dng, split_opcodes
from wbapp.photos.photo import check_size

_JPEG_XL, _ENHANCED, _REDUCED, _MAP_POLYNOMIAL = 52546, 16, 1, 8
_COLOUR_MATRIX, _BLACK, _WHITE, _SECOND_OPCODES = 50721, 50714, 50717, 51009
_INTERLEAVING_BY_AXIS = 50975, 52547
_SHORT, _LONG = tifffile.DATATYPE.SHORT, tifffile.DATATYPE.LONG

_Tags = dict[int | str, object]
"""New values, by the tag's number or name."""


def as_libraw_reads_it(content: bytes) -> bytes:
    tiff = tifffile.TiffFile(file := io.BytesIO(content))
    # Adobe's Denoise keeps the noisy mosaic, and adds its result as an enhanced picture.
    denoised = (each for each in all_pages(tiff) if each.subfiletype == _ENHANCED)
    page = next((each for each in denoised if each.compression == _JPEG_XL), None) or raw_page(tiff)
    if page is None:
        return content
    colours = _colour_count(tiff, page)
    if page.compression != _JPEG_XL and page.samplesperpixel <= colours:
        return content
    check_size(page.imagewidth, page.imagelength)
    check_tiff(content, page)
    pixels, tags = _pixels(page, colours), _Tags()
    if pixels.dtype.kind == "u":
        pixels, tags = _linear(pixels, page, Dng(content, page))
    for other in all_pages(tiff):
        if other.offset != page.offset and other.subfiletype == 0:
            _overwrite(other, {"NewSubfileType": _REDUCED, "ImageWidth": 1, "ImageLength": 1})
    start = file.seek(len(content) + len(content) % 2)
    length = file.write(
        np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(tiff.byteorder)).data
    )
    tags |= {"NewSubfileType": 0, "TileWidth": page.imagewidth, "TileLength": page.imagelength}
    tags |= {"TileOffsets": start, "TileByteCounts": length, "RowsPerStrip": page.imagelength}
    _overwrite(page, tags | {"StripOffsets": start, "StripByteCounts": length})
    plain: _Tags = dict.fromkeys(("Compression", "Predictor", "PlanarConfiguration"), 1)
    plain |= {"SamplesPerPixel": colours, "BitsPerSample": (8 * pixels.itemsize,) * colours}
    _overwrite(page, plain | dict.fromkeys(_INTERLEAVING_BY_AXIS, 1), _SHORT)
    return file.getvalue()


def _colour_count(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> int:
    """A scanner adds infrared as a further sample, for which its matrix has no row."""
    matrix = tiff.pages.first.tags.get(_COLOUR_MATRIX)
    stated = matrix.count // 3 if matrix else page.samplesperpixel - len(page.extrasamples)
    return min(stated, page.samplesperpixel) if stated > 0 else page.samplesperpixel


def _pixels(page: tifffile.TiffPage, colours: int) -> Array:
    planes = page.asarray(squeeze=False)[:, 0]
    pixels = (planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1))[..., :colours]
    # A mosaic compresses better with each colour's photosites stored together.
    for axis, tag in enumerate(_INTERLEAVING_BY_AXIS):
        if (fields := page.tags.valueof(tag, 1)) > 1:
            true_places = np.argsort(np.arange(pixels.shape[axis]) % fields, kind="stable")
            pixels = pixels.take(np.argsort(true_places), axis)
    return pixels


def _linear(pixels: Array, page: tifffile.TiffPage, dng: Dng) -> tuple[Array, _Tags]:
    """Return 16 bits, and the tags that have to change. Adobe stores lossy data on a curve."""
    listed = split_opcodes(bytes(page.tags.valueof(_SECOND_OPCODES, b"")))
    curves = [body for kind, body in listed if kind == _MAP_POLYNOMIAL]
    if not curves and (_WHITE in page.tags or page.bitspersample == 16):
        return pixels.astype(np.uint16, copy=False), {}
    colours, levels = pixels.shape[2], np.arange(2**16)
    black, white = (np.resize(each, colours) for each in dng.black_and_white)
    shares = np.clip((levels - black[:, None]) / (white - black)[:, None], 0, 1)
    for body in curves:
        first, count, _, _, degree = struct.unpack_from(">5I", body, 16)
        terms = struct.unpack_from(f">{degree + 1}d", body, 36)
        shares[first : first + count] = np.polyval(terms[::-1], shares[first : first + count])
    tables = (np.clip(shares, 0, 1) * 65535 + 0.5).astype(np.uint16)
    linear = np.dstack([table[pixels[..., plane]] for plane, table in enumerate(tables)])
    blacks = page.tags[_BLACK].count if _BLACK in page.tags else 1
    return linear, {_BLACK: (0,) * blacks, _WHITE: (65535,) * colours}


def _overwrite(page: tifffile.TiffPage, values: _Tags, kind: tifffile.DATATYPE = _LONG) -> None:
    for key, value in values.items():
        if tag := page.tags.get(key):
            tag.overwrite(value, dtype=kind, erase=False)
