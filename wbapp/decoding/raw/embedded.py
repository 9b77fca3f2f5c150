"""The camera's JPEG inside a RAW file, which can be shown long before the RAW is decoded."""

import io
from pathlib import Path

import numpy as np
import rawpy
from PIL import Image

from wbapp.colour.profiles import named_space
from wbapp.decoding.raw.source import ORIENTATION_OF_FLIP
from wbapp.photos.photo import THUMBNAIL_SIDE, Photo, upright


def embedded_preview(path: Path, longest_side: int) -> Photo | None:
    """Return None unless it is at least as sharp as the app's own thumbnails."""
    try:
        with rawpy.imread(str(path)) as raw:  # By name, so that little of the file is read.
            found, orientation = raw.extract_thumb().data, ORIENTATION_OF_FLIP[raw.sizes.flip & 7]
        image = (
            Image.open(io.BytesIO(found)) if isinstance(found, bytes) else Image.fromarray(found)
        )
        if max(image.size) < THUMBNAIL_SIDE:
            return None
        image.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR, reducing_gap=1)
        pixels = np.asarray(image.convert("RGB"))
    except Exception:  # If anything is wrong with the photo itself, decoding it names the cause.
        return None
    return Photo(upright(pixels, orientation), named_space("srgb"))
