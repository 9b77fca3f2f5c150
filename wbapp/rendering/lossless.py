"""16-bit PNG and TIFF files, compressed by ISA-L, which is several times as fast as zlib."""

import io
import struct
import zlib

import numpy as np
import tifffile
from isal import isal_zlib

from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.system.strips import in_strips

_STRIP_BYTES, _LEVEL = 2**19, 2
_METRES_IN_AN_INCH, _PHOTOSHOPS_TAG = 0.0254, 34377
_PNG_RGB, _PNG_RGBA, _PNG_FILTER_UP = 2, 6, 2


def _strip_rows(pixels: Array) -> int:
    return max(_STRIP_BYTES // pixels[0].nbytes, 1)


def _chunk(kind: bytes, content: bytes) -> bytes:
    checksum = isal_zlib.crc32(content, isal_zlib.crc32(kind))
    return b"".join([len(content).to_bytes(4), kind, content, checksum.to_bytes(4)])


def png_bytes(pixels: Array, density: float | None = None) -> bytes:
    (height, width, channels), rows = pixels.shape, _strip_rows(pixels)
    header = struct.pack(">2I2B3x", width, height, 16, _PNG_RGBA if channels == 4 else _PNG_RGB)
    # exiv2 gives a profile no name but that of one it replaces, and libpng insists on a name.
    profile = b"ICC profile\0\0" + zlib.compress(named_space("srgb").icc)
    parts = [b"\x89PNG\r\n\x1a\n", _chunk(b"IHDR", header), _chunk(b"iCCP", profile)]
    if density:
        parts.append(_chunk(b"pHYs", 2 * round(density / _METRES_IN_AN_INCH).to_bytes(4) + b"\1"))
    compressor, above = isal_zlib.compressobj(_LEVEL), np.zeros(pixels[0].nbytes, np.uint8)
    for top in range(0, height, rows):
        stored = pixels[top : top + rows].astype(">u2").view(np.uint8).reshape(-1, len(above))
        lines = np.full((len(stored), 1 + len(above)), _PNG_FILTER_UP, np.uint8)
        np.subtract(stored[0], above, out=lines[0, 1:])
        np.subtract(stored[1:], stored[:-1], out=lines[1:, 1:])
        parts.append(_chunk(b"IDAT", compressor.compress(lines.data)))
        above = stored[-1]
    return b"".join([*parts, _chunk(b"IDAT", compressor.flush()), _chunk(b"IEND", b"")])


def tiff_bytes(pixels: Array, density: float | None = None, paths: bytes = b"") -> memoryview:
    rows, strips = _strip_rows(pixels), {}

    def compress(top: int, bottom: int) -> None:
        stored = pixels[top:bottom]
        steps = stored.copy()
        np.subtract(stored[:, 1:], stored[:, :-1], out=steps[:, 1:])
        strips[top] = isal_zlib.compress(steps.data, _LEVEL)

    in_strips(len(pixels), rows, compress)
    tifffile.imwrite(
        content := io.BytesIO(),
        (strips.pop(top) for top in sorted(strips)),
        shape=pixels.shape,
        dtype=pixels.dtype,
        rowsperstrip=rows,
        photometric="rgb",
        extrasamples=["unassalpha"] if pixels.shape[2] == 4 else None,
        compression="zlib",
        predictor=True,
        metadata=None,
        resolution=(density, density) if density else None,
        extratags=[(_PHOTOSHOPS_TAG, "B", len(paths), paths, True)] if paths else [],
    )
    return content.getbuffer()
