"""The white balance and the exposure that a darktable history comes to."""

import re
import struct
from collections.abc import Iterator

import numpy as np

from wbapp.colour.casts import Cast
from wbapp.colour.lights import CameraLight, Light
from wbapp.colour.spaces import D50, D65, XYZ_TO_SRGB, adaptation, xy_to_xyz
from wbapp.editors.darktable.history import DT, History
from wbapp.editors.darktable.modules import (
    ADAPTATION_OFF,
    CALIBRATION,
    CAMERAS_LIGHT,
    ILLUMINANT_AT,
    PIPELINES_OWN_WHITE,
    has_our_curves,
)
from wbapp.editors.setting import Known, Setting, cast_removed_by
from wbapp.metadata.xmp import WBAPP, Xmp

_PRESET_AT, _AS_SHOT, _AS_SHOT_TO_REFERENCE = 16, 0, 4
_AS_SHOT_DEGREES = 0.3
# Colour calibration starts from the as-shot light as darktable's own matrix sees it. LibRaw's
# may differ a little or, for a new camera, be that of an older namesake.
_ANOTHER_MATRIX_DEGREES, _A_NAMESAKES_DEGREES = 1.5, 4.0
_NO_LIGHT_FOUND = 0.333, 0.333
_DUPLICATE = re.compile(r"(?P<stem>.+)_[0-9]{2,4}(?P<suffix>\.\w+)\.xmp", re.IGNORECASE)


def duplicates_in(names: set[str]) -> Iterator[tuple[str, str]]:
    """Yield such as IMG.NEF and IMG_01.NEF.xmp, unless IMG_01.NEF is a photo in its own right."""
    for name in names:
        if (parts := _DUPLICATE.fullmatch(name)) and name[: -len(".xmp")] not in names:
            yield parts["stem"] + parts["suffix"], name


def setting_in(content: bytes) -> Setting | None:
    """Its numbers are the gains for red and blue, or zeros for the camera's daylight, then xy."""
    xmp = Xmp(content)
    untouched = xmp[f"{DT}history_auto_hash"], xmp[f"{DT}history_basic_hash"]
    history = History(xmp, rendered=False)
    gains, calibration = history.params("temperature"), history.params(CALIBRATION)
    is_marked = gains is not None and xmp[f"{WBAPP}Wrote"] == gains[:12].hex()
    is_changed = history.was_changed("temperature") or history.was_changed(CALIBRATION)
    if (now := xmp[f"{DT}history_current_hash"]) and now in untouched and not is_changed:
        return None
    xy = None
    if calibration:
        illuminant, _, _, kind, x, y = struct.unpack_from("<4i2f", calibration, ILLUMINANT_AT)
        if kind != ADAPTATION_OFF and illuminant == CAMERAS_LIGHT:
            return None
        xy = None if kind == ADAPTATION_OFF or illuminant == PIPELINES_OWN_WHITE else (x, y)
    preset = _preset(gains)
    if not xy and (not gains or preset == _AS_SHOT):
        return None
    red, green, blue = struct.unpack_from("<3f", gains) if gains else (1, 1, 1)
    # That preset stores the as-shot gains, and takes them back to daylight further on.
    ratios = (0, 0) if preset == _AS_SHOT_TO_REFERENCE else (red / green, blue / green)
    numbers = tuple(round(number, 4) for number in (*ratios, *(xy or ())))
    if not np.isfinite(numbers).all():
        raise ValueError("its white balance is damaged")
    is_first_light = xy is not None and not is_changed
    if is_first_light and numbers[2:] == _NO_LIGHT_FOUND:
        return None
    is_preset = is_first_light and history.is_among_presets(CALIBRATION)
    leeway = _A_NAMESAKES_DEGREES if is_preset else _ANOTHER_MATRIX_DEGREES
    return Setting(
        numbers,
        is_marked=is_marked and not xy,
        is_over_a_grade=has_our_curves(history),
        default_within=leeway if is_first_light else _AS_SHOT_DEGREES,
        is_among_presets=is_preset,
    )


def _preset(gains: bytes | None) -> int | None:
    """Releases before 4.6 store none."""
    has_preset = gains is not None and len(gains) > _PRESET_AT
    return struct.unpack_from("<i", gains, _PRESET_AT)[0] if gains and has_preset else None


def light_of(numbers: tuple[float, ...], known: Known) -> Light | None:
    (red, blue, *xy), camera = numbers, known.camera
    needs_matrix = camera.is_sensor and bool(xy or not red)
    has_matrix = known.facts.has_matrix and known.facts.stated_camera is not None
    if known.facts.has_four_colours or (needs_matrix and not has_matrix):
        return None
    divided = 1 / np.array([red, 1, blue]) if red else camera.daylight
    white = XYZ_TO_SRGB @ adaptation(D50, D65) @ xy_to_xyz(xy) if xy else np.ones(3)
    if not camera.is_sensor:
        return Cast(white * cast_removed_by(divided))
    return CameraLight(divided * np.linalg.solve(camera.balanced_to_srgb, white))
