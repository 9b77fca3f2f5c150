"""What a file says for print: its pixels to an inch, and Photoshop's paths."""

import io
from contextlib import suppress

import exiv2
from PIL import Image

from wbapp.metadata import jpeg
from wbapp.metadata.exif import exif_text

_INCHES_IN_A_UNIT = {"2": 1.0, "": 1.0, "3": 1 / 2.54}
_PHOTOSHOPS, _SIGNATURE = b"Photoshop 3.0\0", b"8BIM"
_PATHS = range(2000, 3000)
"""Of Photoshop's resources. The last names the one that clips."""
_IN_A_SEGMENT = 65_000


def density_of(content: bytes, original: exiv2.Image | None) -> float | None:
    """Return the pixels to an inch. Programs that know none write 1."""
    inches = _INCHES_IN_A_UNIT.get(exif_text(original, "Exif.Image.ResolutionUnit"))
    with suppress(ValueError, ZeroDivisionError):
        pixels, length = map(int, exif_text(original, "Exif.Image.XResolution").split("/"))
        if inches and 1 < pixels / length / inches < 2**16:
            return pixels / length / inches
    if content.startswith((b"\xff\xd8", b"\x89PNG")):
        with suppress(OSError), Image.open(io.BytesIO(content)) as image:
            # Pillow makes 72 up for a JPEG whose EXIF states none.
            is_stated = image.format == "PNG" or image.info.get("jfif_unit") in (1, 2)
            if is_stated and 1 < (density := image.info.get("dpi", (0,))[0]) < 2**16:
                return round(density, 1)
    return None


def paths_of(content: bytes, original: exiv2.Image | None) -> bytes:
    """Return those of Photoshop's resources that are paths, as they are stored."""
    if content.startswith(b"\xff\xd8"):
        resources = b"".join(jpeg.bodies_named(content, _PHOTOSHOPS))
    else:
        resources = bytes(map(int, exif_text(original, "Exif.Image.ImageResources").split()))
    paths, start = [], 0
    while resources.startswith(_SIGNATURE, start) and start + 6 < len(resources):
        # A number, then a name and the data, each after its length and padded to an even one.
        data = start + 6 + (resources[start + 6] + 2) // 2 * 2
        end = data + 4 + (int.from_bytes(resources[data : data + 4]) + 1) // 2 * 2
        if int.from_bytes(resources[start + 4 : start + 6]) in _PATHS and end <= len(resources):
            paths.append(resources[start:end])
        start = end
    return b"".join(paths)


def jpeg_for_print(content: bytes, density: float | None, paths: bytes) -> bytes:
    if density and content.startswith(b"JFIF\0", 6):
        content = content[:13] + b"\1" + 2 * round(density).to_bytes(2) + content[18:]
    parts = (paths[start : start + _IN_A_SEGMENT] for start in range(0, len(paths), _IN_A_SEGMENT))
    segments = b"".join(jpeg.segment(0xED, _PHOTOSHOPS + part) for part in parts)
    return jpeg.with_segments(content, segments) if paths else content
