"""The camera's own white balance, worked out from the JPEG in a RAW file that does not state it."""

import io

import cv2
import numpy as np
import rawpy

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array, srgb_to_linear
from wbapp.colour.tone import RAW_TONE

_SIDE = 48
_LEAST_LIKENESS = 0.85
"""The correlation of brightness below which the JPEG is taken to show something else."""


def balance_of_preview(content: bytes, linear: Array, camera: Camera) -> Light | None:
    """Return the light that makes `linear`, the RAW as it is stored, look like its preview."""
    if (preview := _preview(content)) is None:
        return None
    raw = cv2.resize(linear, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    turned = (np.ascontiguousarray(np.rot90(preview, turns)) for turns in range(4))
    small = [cv2.resize(each, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for each in turned]

    def likeness(picture: Array) -> float:
        pair = np.stack([picture[..., 1].ravel() / 255, np.sqrt(raw[:, 1])])
        return float(np.corrcoef(pair)[0, 1]) if pair.std(1).min() > 1e-3 else 0.0

    if likeness(best := max(small, key=likeness)) < _LEAST_LIKENESS:
        return None
    shown = srgb_to_linear(best.reshape(-1, 3) / 255)
    balanced = RAW_TONE.undo(shown) @ np.linalg.inv(camera.balanced_to_srgb).T
    usable = (shown.min(1) > 0.01) & (shown.max(1) < 0.85) & (raw.min(1) > 0) & (raw.max(1) < 0.9)
    if usable.sum() < 50:
        return None
    ratios = np.log(raw[usable] / balanced[usable])
    return camera.light(np.exp(np.median(ratios - ratios[:, 1:2], 0)))


def _preview(content: bytes) -> Array | None:
    try:
        with rawpy.imread(io.BytesIO(content)) as raw:
            found = raw.extract_thumb()
    except rawpy.LibRawError:
        return None
    if not isinstance(found.data, bytes):
        return found.data if found.data.ndim == 3 and found.data.shape[2] == 3 else None
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    return cv2.imdecode(np.frombuffer(found.data, np.uint8), flags)
