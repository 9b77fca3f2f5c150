"""Styles for darktable's script. A style changes the modules that it names, and can be undone."""

import os
from contextlib import suppress
from pathlib import Path

from lxml import etree

from wbapp.editors.balance import Balance
from wbapp.editors.darktable import reading, sidecar
from wbapp.editors.darktable.exposure import settings_folder
from wbapp.editors.darktable.history import DT
from wbapp.editors.editor import Answer, Held, PlugIn
from wbapp.editors.exchange import Asked
from wbapp.editors.installing import copy_scripts
from wbapp.editors.setting import Known
from wbapp.editors.sidecar import Sidecar
from wbapp.errors import UserError
from wbapp.metadata.xmp import Element, Xmp, get
from wbapp.system.atomic import write_whole

# Not in lua/, which darktable's own installer of scripts needs to find empty.
_STARTING_LINE = b'dofile(require("darktable").configuration.config_dir .. "/wbapp/round_trip.lua")'
_STYLE_NAME = "white balance by wbapp"
_STYLES_NAMES = {"modversion": "module", "params": "op_params"}
_STEP = (
    *("modversion", "operation", "params", "enabled", "blendop_params", "blendop_version"),
    *("multi_priority", "multi_name", "multi_name_hand_edited"),
)


def _is_kept_up(photo: Asked) -> bool:
    is_written = photo.fields.get("sidecars_are_written") != "never"
    return is_written and Path(photo.fields["sidecar"]).is_file()


class DarktablePlugIn(PlugIn):
    def install(self, folder: Path | None) -> str:
        copy_scripts("darktable", plug_in := (folder or settings_folder()) / "wbapp")
        start_up = plug_in.with_name("luarc").resolve()
        lines = start_up.read_bytes() if start_up.exists() else b""
        if _STARTING_LINE not in lines.splitlines():
            gap = b"\n" if lines and not lines.endswith(b"\n") else b""
            write_whole(start_up, lines + gap + _STARTING_LINE + b"\n", replace=True)
        return (
            f"Installed {plug_in}. Restart darktable, select photos, and look in the lighttable's "
            'panel "actions on selection", which older releases call "selected images".'
        )

    def trouble(self) -> str:
        """darktable's installer of scripts sets the file aside that starts ours."""
        folder, lines = settings_folder(), []
        with suppress(OSError):
            lines = (folder / "luarc").read_bytes().splitlines()
        if _STARTING_LINE in lines or not os.path.exists(folder / "wbapp/round_trip.lua"):
            return ""
        return "darktable no longer starts wbapp's plug-in. File > Install a Plug-in mends that."

    def held(self, photo: Asked, balance: Balance) -> Held:
        if photo.has("is_altered") and not _is_kept_up(photo):
            raise UserError("its history cannot be seen; have darktable write XMP sidecars")
        own = Sidecar("darktable", balance)
        own.path = Path(photo.fields["sidecar"])
        return own.held(balance)

    def answer(self, photo: Asked, balance: Balance, known: Known) -> Answer:
        path = Path(photo.fields["sidecar"])
        xmp = Xmp(path.read_bytes() if _is_kept_up(photo) else None)
        steps, setting = sidecar.add_steps(xmp, balance).added, reading.setting_in(xmp.to_bytes())
        return Answer(
            {"style": _style(steps), "style_name": _STYLE_NAME} if steps else {},
            setting.numbers if setting else (),
            is_main=path.name == f"{photo.path.name}.xmp",
        )


def _style(steps: list[Element]) -> str:
    style = etree.Element("darktable_style", version="1.0")
    info = etree.SubElement(style, "info")
    etree.SubElement(info, "name").text = _STYLE_NAME
    etree.SubElement(info, "description").text = ""
    modules = etree.SubElement(style, "style")
    for number, step in enumerate(steps):
        module = etree.SubElement(modules, "plugin")
        etree.SubElement(module, "num").text = str(number)
        for name in _STEP:
            etree.SubElement(module, _STYLES_NAMES.get(name, name)).text = get(step, DT + name)
    return etree.tostring(style, encoding="unicode")
