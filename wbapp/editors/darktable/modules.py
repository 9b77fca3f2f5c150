"""The settings of darktable's modules, as their structs lie in releases 4.2 and 5.0."""

import struct

import numpy as np

from wbapp.colour.spaces import D50_XY, Array, srgb_to_linear
from wbapp.editors.darktable.history import History
from wbapp.editors.grade import KNOTS, Grade

CALIBRATION, CURVES = "channelmixerrgb", "rgbcurve"
ILLUMINANT_AT, _ADAPTATION_AT, _WHITE_AT = 120, 132, 136
PIPELINES_OWN_WHITE, CAMERAS_LIGHT, ADAPTATION_OFF = 0, 10, 4
_NODES = np.interp(np.arange(2 * len(KNOTS) - 1) / 2, np.arange(len(KNOTS)), KNOTS)


def mixer(matrix: Array) -> bytes:
    """Return version 3 of colour calibration: the mixer, its switches, then no light at all."""
    rows = np.column_stack([matrix, np.zeros(3)]).flat
    light = PIPELINES_OWN_WHITE, 2, 4, ADAPTATION_OFF, *D50_XY, 5003
    return struct.pack("<24f10i4f2i", *rows, *[0] * 12, *[0] * 6, *light, 0, 0, 2)


def without_a_light(calibration: bytes) -> bytes:
    """The adaptation stays on, since it also chooses the space in which the user's mixing acts."""
    changed = bytearray(calibration)
    if struct.unpack_from("<i", calibration, _ADAPTATION_AT)[0] != ADAPTATION_OFF:
        struct.pack_into("<i", changed, ILLUMINANT_AT, PIPELINES_OWN_WHITE)
        struct.pack_into("<3f", changed, _WHITE_AT, *D50_XY, 5003)
    return bytes(changed)


def curves(grade: Grade | None) -> bytes:
    """Return version 1 of the RGB curve, whose points are linear values."""
    nodes = np.zeros((3, 20, 2), "<f4")
    for own, curve in zip(nodes, grade.curves if grade else [KNOTS] * 3, strict=True):
        points = np.column_stack([_NODES, np.interp(_NODES, KNOTS, curve)])
        own[: len(_NODES)] = srgb_to_linear(points)
    monotonic, each_channel_apart = 2, 1
    settings = *[len(_NODES)] * 3, *[monotonic] * 3, each_channel_apart, 0, 0
    return nodes.tobytes() + struct.pack("<9i", *settings)


def has_our_curves(history: History) -> bool:
    found = history.params(CURVES)
    return found is not None and found[:160:8] == curves(None)[:160:8]
