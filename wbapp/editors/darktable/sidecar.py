"""Writing for darktable. The balance is added as new steps, so the former one stays in history."""

import struct
import zlib

import numpy as np
from lxml import etree

from wbapp.editors.balance import Balance, NoSidecarError
from wbapp.editors.darktable import exposure
from wbapp.editors.darktable.history import DT, History
from wbapp.editors.darktable.modules import (
    CALIBRATION,
    CURVES,
    curves,
    has_our_curves,
    mixer,
    without_a_light,
)
from wbapp.errors import UserError
from wbapp.metadata.carrying import new_sidecar
from wbapp.metadata.descriptions import Description
from wbapp.metadata.xmp import RDF, WBAPP, Xmp, get

WORKING_SPACE = "rec2020"
_HIGHLIGHTS_CLIP_AT, _WORKING_PROFILE_AT = 16, 528
_LINEAR_REC2020, _YELLOW = 4, "1"
_ROUNDING = 1e-4


def sidecar_name(balance: Balance) -> str:
    if balance.facts.has_four_colours:
        raise NoSidecarError("darktable's gains need a three-colour sensor")
    return f"{balance.photo.name}.xmp"


def start(balance: Balance) -> bytes:
    return new_sidecar(balance.photo, from_other_sidecars=True).to_bytes()


def exposure_in(content: bytes, balance: Balance) -> float:
    return exposure.stops_in(History(Xmp(content), rendered=balance.rendered))


def merge(existing: bytes | None, balance: Balance) -> bytes:
    xmp = Description(existing)
    history = add_steps(xmp, balance)
    has_new_gains = any(get(step, f"{DT}operation") == "temperature" for step in history.added)
    if has_new_gains and not balance.rendered:
        xmp[f"{WBAPP}Wrote"] = _gains(balance)[:12].hex()
    _flag(xmp, balance.flagged)
    return xmp.to_bytes()


def add_steps(xmp: Xmp, balance: Balance) -> History:
    try:
        history = History(xmp, rendered=balance.rendered)
        if not balance.keeps_theirs:
            (_grade if balance.rendered else _balance)(history, balance)
        if balance.exposure is not None:
            exposure.put_stops(history, balance.exposure)
        history.finish()
    except (ValueError, struct.error, zlib.error) as error:
        raise UserError("its history is damaged") from error
    return history


def _gains(balance: Balance) -> bytes:
    return struct.pack("<4f", *(1 / np.array(balance.light)), 1)


def _balance(history: History, balance: Balance) -> None:
    # darktable saves the step again in its own version, which needs no further one.
    present, wanted = history.params("temperature"), 1 / np.array(balance.light)
    if not (present and np.allclose(struct.unpack_from("<3f", present), wanted, atol=_ROUNDING)):
        history.set("temperature", 3, _gains(balance))
    # Colour calibration adapts too, which would correct the photo twice.
    if params := history.params(CALIBRATION):
        history.amend(CALIBRATION, without_a_light(params))
    elif history.awaits_presets and not history.has(CALIBRATION):
        history.set(CALIBRATION, 3, mixer(np.eye(3)), enabled=False)
    if limit := balance.facts.clips_at:
        _clip_highlights(history, limit)


def _clip_highlights(history: History, limit: float) -> None:
    """darktable would miss a sensor that clips under its stated white, and show lamps purple."""
    if not history.has("highlights"):
        history.set("highlights", 2, struct.pack("<i4f", 0, 1, 0, 0, limit))
    elif (params := history.params("highlights")) and history.version("highlights") >= 2:
        changed = bytearray(params)
        if struct.unpack_from("<f", params, _HIGHLIGHTS_CLIP_AT)[0] == 1:  # Or the user has set it.
            struct.pack_into("<f", changed, _HIGHLIGHTS_CLIP_AT, limit)
        history.amend("highlights", bytes(changed))


def _grade(history: History, balance: Balance) -> None:
    grade, ours = balance.checked_grade(), has_our_curves(history)
    if grade:
        if not ours and (history.params(CURVES) or history.params(CALIBRATION)):
            raise NoSidecarError("it would replace your own RGB curve or colour calibration")
        profiles = history.params("colorin")
        working = profiles and struct.unpack_from("<i", profiles, _WORKING_PROFILE_AT)[0]
        if profiles and working != _LINEAR_REC2020:
            raise NoSidecarError("its working profile is not darktable's usual one")
    if history.params("temperature"):
        history.set("temperature", 3, struct.pack("<4f", 1, 1, 1, 1), enabled=False)
    if grade or ours:
        mixing = mixer(grade.mixer if grade else np.eye(3))
        history.set(CALIBRATION, 3, mixing, enabled=grade is not None)
        history.set(CURVES, 1, curves(grade), enabled=grade is not None)
    elif calibration := history.params(CALIBRATION):
        history.amend(CALIBRATION, without_a_light(calibration))


def _flag(xmp: Description, flagged: bool) -> None:
    labels = xmp.items(f"{DT}colorlabels")
    present = [] if labels is None else [each.text for each in labels]
    ours = xmp[f"{WBAPP}ColourLabel"] is not None and present == [_YELLOW]
    if not flagged:
        if ours:
            xmp.remove(f"{DT}colorlabels")
            xmp.remove_label("Yellow")  # darktable repeats its label there, for other programs.
        xmp.remove(f"{WBAPP}ColourLabel")
        xmp.remove_keyword()
        return
    xmp.add_keyword()
    if not (present or xmp.has_own_label):
        labels = xmp.items(f"{DT}colorlabels", create=True)
        assert labels is not None
        etree.SubElement(labels, f"{RDF}li").text = xmp[f"{WBAPP}ColourLabel"] = _YELLOW
