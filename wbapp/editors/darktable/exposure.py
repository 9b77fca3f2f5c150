"""darktable's exposure, as stops from where its workflow starts a photo."""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wbapp.editors.darktable.history import History

_FORM, _VERSION = "<i4fi", 6
_COMPENSATES_FROM = 5, 4
"""Its next version makes up for a camera's highlight protection. Earlier releases refuse it."""
_WORKFLOW = re.compile(rb"^plugins/darkroom/workflow=(.*)$", re.MULTILINE)


class _Exposure(NamedTuple):
    mode: int = 0
    black: float = 0.0
    stops: float = 0.0
    deflicker_percentile: float = 50.0
    deflicker_target: float = -4.0
    undoes_cameras_bias: int = 0


_SCENE_REFERRED = _Exposure(black=-1 / 4096, stops=0.7, undoes_cameras_bias=1)


def settings_folder() -> Path:
    """On macOS too it is where Linux has it."""
    flatpak = Path.home() / ".var/app/org.darktable.Darktable/config/darktable"
    usual = platformdirs.user_config_path("darktable", appauthor=False)
    if os.name != "nt" and "XDG_CONFIG_HOME" not in os.environ:
        usual = Path.home() / ".config/darktable"
    return flatpak if flatpak.is_dir() and not usual.is_dir() else usual


def release() -> tuple[int, ...]:
    """Return the newest that has run here. Each leaves a backup under its number as it starts."""
    names = (path.name for path in settings_folder().glob("*.db-pre-*"))
    return max((tuple(map(int, re.findall("[0-9]+", name)[:2])) for name in names), default=())


def _is_scene_referred() -> bool:
    with suppress(OSError):
        if stated := _WORKFLOW.search((settings_folder() / "darktablerc").read_bytes()):
            return stated[1].startswith(b"scene-referred")
    return True


def _present(history: History) -> _Exposure:
    if params := history.params("exposure"):
        return _Exposure(*struct.unpack_from(_FORM, params.ljust(struct.calcsize(_FORM), b"\0")))
    is_to_come = history.awaits_presets and not history.has("exposure") and _is_scene_referred()
    return _SCENE_REFERRED if is_to_come else _Exposure()


def _start(exposure: _Exposure) -> float:
    """The workflow's preset shows in the settings that a user seldom moves."""
    is_preset = exposure.undoes_cameras_bias or exposure.black == _SCENE_REFERRED.black
    return _SCENE_REFERRED.stops if is_preset else 0.0


def stops_in(history: History) -> float:
    present = _present(history)
    return present.stops - _start(present)


def put_stops(history: History, stops: float) -> None:
    present = _present(history)
    packed = struct.pack(_FORM, *present._replace(mode=0, stops=_start(present) + stops))
    if params := history.params("exposure"):
        history.amend("exposure", packed[: len(params)] + params[len(packed) :])
    elif release() >= _COMPENSATES_FROM:
        history.set("exposure", _VERSION + 1, packed + struct.pack("<i", True))
    else:
        history.set("exposure", _VERSION, packed)
