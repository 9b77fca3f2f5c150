"""darktable. The balance is added as a new step, so its history still holds the former one."""

import base64
import copy
import struct
import zlib

import numpy as np
from lxml import etree

from wbapp.errors import UserError
from wbapp.sidecars.balance import Balance
from wbapp.sidecars.xmp import RDF, Element, Xmp, get, namespace, put

_DT = namespace("darktable", "http://darktable.sf.net/")
_CALIBRATION = "channelmixerrgb"
_ADAPTATION = slice(132, 136)
_NO_ADAPTATION = struct.pack("<i", 4)
# Version 3 of colour calibration, changing nothing: the mixer, its switches, then the light.
_IDLE_CALIBRATION = struct.pack(
    "<24f10i4f2i", *np.eye(3, 4).flat, *[0] * 12, *[0] * 6, 0, 2, 4, 4, 0.333, 0.333, 5003, 1, 1, 2
)


def sidecar_name(balance: Balance) -> str:
    if balance.has_four_colours:
        raise UserError("darktable's gains need a three-colour sensor; export a corrected TIFF")
    return f"{balance.photo.name}.xmp"


def merge(existing: bytes | None, balance: Balance) -> bytes:
    xmp = Xmp(existing)
    try:
        _add_steps(xmp, balance)
    except (ValueError, zlib.error) as error:
        raise UserError("its history is damaged") from error
    return xmp.to_bytes()


def _gains(balance: Balance) -> bytes:
    light = balance.stored_light
    return struct.pack("<4f", *(light[1] / light), 1)


def _add_steps(xmp: Xmp, balance: Balance) -> None:
    if xmp[f"{_DT}history_params"] is not None:
        raise UserError("it is from darktable 1 or 2.0; open the photo in darktable first")
    # With its presets not yet applied, darktable puts the user's default look beneath our steps.
    order = 3 if balance.rendered else 2
    new = {"xmp_version": 4, "raw_params": 0, "auto_presets_applied": 0, "iop_order_version": order}
    if xmp[f"{_DT}xmp_version"] is None:
        for name, value in new.items():
            xmp[f"{_DT}{name}"] = value
    history = xmp.sequence(f"{_DT}history", create=True)
    assert history is not None
    items = history.findall(f"{RDF}li")
    end = int(xmp[f"{_DT}history_end"] or -1)
    end = len(items) if end < 0 else min(end, len(items))
    current = {
        (_field(item, "operation"), _field(item, "multi_priority")): item for item in items[:end]
    }

    steps = []
    gains, former = _gains(balance).hex(), current.get(("temperature", "0"))
    if former is None or (_field(former, "params"), _field(former, "enabled")) != (gains, "1"):
        steps.append(_step("temperature", gains, enabled=True))
    # Colour calibration adapts too, which would correct the photo twice. Further instances of it
    # are the user's local corrections, and stay.
    calibration = current.get((_CALIBRATION, "0"))
    if calibration is None and xmp[f"{_DT}auto_presets_applied"] != "1":
        steps.append(_step(_CALIBRATION, _IDLE_CALIBRATION.hex(), enabled=False))
    elif calibration is not None and _field(calibration, "enabled") == "1":
        steps += _without_adaptation(calibration)

    # Steps that the user has undone stay after ours, where they can be redone.
    position = history.index(items[end]) if end < len(items) else len(history)
    history[position:position] = steps
    for number, item in enumerate(history.findall(f"{RDF}li")):
        put(item, f"{_DT}num", number)
    masks = xmp.sequence(f"{_DT}masks_history")
    for mask in [] if masks is None else masks.findall(f"{RDF}li"):
        if (number := int(_field(mask, "mask_num") or 0)) >= end:
            put(mask, f"{_DT}mask_num", number + len(steps))
    xmp[f"{_DT}history_end"] = end + len(steps)


def _field(item: Element, name: str) -> str:
    return get(item, f"{_DT}{name}") or ""


def _step(operation: str, params: str, *, enabled: bool) -> Element:
    fields = {"num": "0", "operation": operation, "enabled": str(int(enabled)), "modversion": "3"}
    fields |= {"params": params, "multi_name": "", "multi_priority": "0"}
    return etree.Element(f"{RDF}li", {f"{_DT}{name}": value for name, value in fields.items()})


def _without_adaptation(calibration: Element) -> list[Element]:
    """Return a step that keeps the user's channel mixing, if one is needed."""
    text = _field(calibration, "params")
    # Long values are "gz", two digits, and zlib in base 64.
    packed = text.startswith("gz")
    params = bytearray(
        zlib.decompress(base64.b64decode(text[4:])) if packed else bytes.fromhex(text)
    )
    if len(params) < _ADAPTATION.stop:
        raise ValueError(text)
    if params[_ADAPTATION] == _NO_ADAPTATION:
        return []
    params[_ADAPTATION] = _NO_ADAPTATION
    step = copy.deepcopy(calibration)
    put(step, f"{_DT}params", params.hex())
    return [step]
