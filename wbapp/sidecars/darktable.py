"""darktable. The balance is added as new steps, so its history still holds the former one."""

import struct
import zlib

import numpy as np
from lxml import etree

from wbapp.colour.spaces import D50_XY, Array, srgb_to_linear
from wbapp.errors import UserError
from wbapp.metadata.descriptions import Description
from wbapp.metadata.xmp import RDF, WBAPP
from wbapp.sidecars.balance import Balance, NoSidecarError
from wbapp.sidecars.darktable_history import DT, History
from wbapp.sidecars.grade import KNOTS, Grade

WORKING_SPACE = "rec2020"
_CALIBRATION, _CURVES = "channelmixerrgb", "rgbcurve"
# Offsets into the modules' settings, as their structs lie in darktable 4.2 and 5.0.
_ILLUMINANT, _ADAPTATION, _WHITE, _HIGHLIGHTS_CLIP, _WORKING_PROFILE = 120, 132, 136, 16, 528
_PIPELINES_OWN_WHITE, _NO_ADAPTATION, _LINEAR_REC2020, _YELLOW = 0, 4, 4, "1"
_AS_SHOT_IN_CAMERA = 10
_NODES = np.interp(np.arange(2 * len(KNOTS) - 1) / 2, np.arange(len(KNOTS)), KNOTS)


def sidecar_name(balance: Balance) -> str:
    if balance.facts.has_four_colours:
        raise NoSidecarError("darktable's gains need a three-colour sensor")
    return f"{balance.photo.name}.xmp"


def merge(existing: bytes | None, balance: Balance) -> bytes:
    xmp = Description(existing)
    try:
        history = History(xmp, rendered=balance.rendered)
        (_grade if balance.rendered else _balance)(history, balance)
        history.finish()
    except (ValueError, struct.error, zlib.error) as error:
        raise UserError("its history is damaged") from error
    if not balance.rendered:  # So that no look is learned from it.
        xmp[f"{WBAPP}Wrote"] = _gains(balance)[:12].hex()
    _flag(xmp, balance.flagged)
    return xmp.to_bytes()


def _mixer(matrix: Array) -> bytes:
    """Return version 3 of colour calibration: the mixer, its switches, then no light at all."""
    rows = np.column_stack([matrix, np.zeros(3)]).flat
    light = _PIPELINES_OWN_WHITE, 2, 4, _NO_ADAPTATION, *D50_XY, 5003
    return struct.pack("<24f10i4f2i", *rows, *[0] * 12, *[0] * 6, *light, 0, 0, 2)


def adapted_from(history: History) -> tuple[float, float] | None:
    """Return the xy of the light that colour calibration removes, if it removes one."""
    if not (params := history.params(_CALIBRATION)):
        return None
    illuminant, _, _, adaptation, x, y = struct.unpack_from("<4i2f", params, _ILLUMINANT)
    return None if adaptation == _NO_ADAPTATION or illuminant == _PIPELINES_OWN_WHITE else (x, y)


def uses_cameras_light(history: History) -> bool:
    params = history.params(_CALIBRATION) if adapted_from(history) else None
    return bool(params and struct.unpack_from("<i", params, _ILLUMINANT)[0] == _AS_SHOT_IN_CAMERA)


def _gains(balance: Balance) -> bytes:
    return struct.pack("<4f", *(1 / np.array(balance.light)), 1)


def _balance(history: History, balance: Balance) -> None:
    history.set("temperature", 3, _gains(balance))
    # Colour calibration adapts too, which would correct the photo twice.
    if params := history.params(_CALIBRATION):
        history.amend(_CALIBRATION, _without_a_light(params))
    elif history.awaits_presets and not history.has(_CALIBRATION):
        history.set(_CALIBRATION, 3, _mixer(np.eye(3)), enabled=False)
    if limit := balance.facts.clips_at:
        _clip_highlights(history, limit)


def _without_a_light(params: bytes) -> bytes:
    """The adaptation stays on, since it also chooses the space in which the user's mixing acts."""
    changed = bytearray(params)
    if struct.unpack_from("<i", params, _ADAPTATION)[0] != _NO_ADAPTATION:
        struct.pack_into("<i", changed, _ILLUMINANT, _PIPELINES_OWN_WHITE)
        struct.pack_into("<3f", changed, _WHITE, *D50_XY, 5003)
    return bytes(changed)


def _clip_highlights(history: History, limit: float) -> None:
    """darktable would miss a sensor that clips under its stated white, and show lamps purple."""
    if not history.has("highlights"):
        history.set("highlights", 2, struct.pack("<i4f", 0, 1, 0, 0, limit))
    elif (params := history.params("highlights")) and history.version("highlights") >= 2:
        changed = bytearray(params)
        if struct.unpack_from("<f", params, _HIGHLIGHTS_CLIP)[0] == 1:  # Or the user has set it.
            struct.pack_into("<f", changed, _HIGHLIGHTS_CLIP, limit)
        history.amend("highlights", bytes(changed))


def _curves(grade: Grade | None) -> bytes:
    """Return version 1 of the RGB curve, whose points are linear values."""
    nodes = np.zeros((3, 20, 2), "<f4")
    for own, curve in zip(nodes, grade.curves if grade else [KNOTS] * 3, strict=True):
        points = np.column_stack([_NODES, np.interp(_NODES, KNOTS, curve)])
        own[: len(_NODES)] = srgb_to_linear(points)
    monotonic, each_channel_apart = 2, 1
    settings = *[len(_NODES)] * 3, *[monotonic] * 3, each_channel_apart, 0, 0
    return nodes.tobytes() + struct.pack("<9i", *settings)


def _grade(history: History, balance: Balance) -> None:
    grade, curves = balance.checked_grade(), history.params(_CURVES)
    ours = curves is not None and curves[:160:8] == _curves(None)[:160:8]
    if grade:
        if not ours and (curves or history.params(_CALIBRATION)):
            raise NoSidecarError("it would replace your own RGB curve or colour calibration")
        profiles = history.params("colorin")
        if profiles and struct.unpack_from("<i", profiles, _WORKING_PROFILE)[0] != _LINEAR_REC2020:
            raise NoSidecarError("its working profile is not darktable's usual one")
    if history.params("temperature"):
        history.set("temperature", 3, struct.pack("<4f", 1, 1, 1, 1), enabled=False)
    if grade or ours:
        mixer = _mixer(grade.mixer if grade else np.eye(3))
        history.set(_CALIBRATION, 3, mixer, enabled=grade is not None)
        history.set(_CURVES, 1, _curves(grade), enabled=grade is not None)


def _flag(xmp: Description, flagged: bool) -> None:
    labels = xmp.items(f"{DT}colorlabels")
    present = [] if labels is None else [each.text for each in labels]
    ours = xmp[f"{WBAPP}ColourLabel"] is not None and present == [_YELLOW]
    if flagged and ours:
        return
    if flagged and (present or xmp.has_own_label):
        xmp.add_keyword()
        return
    if ours:
        xmp.remove(f"{DT}colorlabels")
    xmp.remove(f"{WBAPP}ColourLabel")
    xmp.remove_keyword()
    if flagged:
        labels = xmp.items(f"{DT}colorlabels", create=True)
        assert labels is not None
        etree.SubElement(labels, f"{RDF}li").text = xmp[f"{WBAPP}ColourLabel"] = _YELLOW
