"""Puts a plug-in where its editor finds it, and tells it how to start this app."""

import os
import sys
from pathlib import Path

from wbapp.atomic import write_whole
from wbapp.bundled import RESOURCES, bundled_program
from wbapp.errors import UserError
from wbapp.sidecars.darktable_exposure import settings_folder

_SOURCES = RESOURCES / "plug-ins"
# Not in lua/, which darktable's own installer of scripts needs to find empty.
_STARTING_LINE = b'dofile(require("darktable").configuration.config_dir .. "/wbapp/round_trip.lua")'


def install(editor: str, folder: Path | None = None) -> str:
    """`folder` is Lightroom's Modules, or that of darktable's settings. Return what to do next."""
    if editor == "lightroom":
        _copy(editor, plug_in := (folder or _lightrooms_modules()) / "wbapp.lrplugin")
        return (
            f"Installed {plug_in}. Restart Lightroom Classic, select photos, and look under "
            "Library > Plug-in Extras."
        )
    _copy(editor, plug_in := (folder or settings_folder()) / "wbapp")
    start_up = plug_in.with_name("luarc").resolve()
    lines = start_up.read_bytes() if start_up.exists() else b""
    if _STARTING_LINE not in lines.splitlines():
        gap = b"\n" if lines and not lines.endswith(b"\n") else b""
        write_whole(start_up, lines + gap + _STARTING_LINE + b"\n", replace=True)
    return (
        f"Installed {plug_in}. Restart darktable, select photos, and look in the lighttable's "
        'panel "actions on selection", which older releases call "selected images".'
    )


def _lightrooms_modules() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Adobe/Lightroom/Modules"
    if roaming := os.environ.get("APPDATA"):
        return Path(roaming, "Adobe/Lightroom/Modules")
    raise UserError("Lightroom Classic runs on Windows and macOS alone")


def _copy(editor: str, folder: Path) -> None:
    for source in (_SOURCES / "exchange.lua", *(_SOURCES / editor).glob("*.lua")):
        write_whole(folder / source.name, source.read_bytes(), replace=True)
    bundled = bundled_program()
    words = [bundled] if bundled else [sys.executable, "-P", "-m", "wbapp"]
    program = f"return {{ {', '.join(map(_lua_string, words))} }}\n"
    write_whole(folder / "program.lua", program.encode(), replace=True)


def _lua_string(text: str) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    escaped = (chr(byte) if byte in plain else f"\\{byte:03d}" for byte in os.fsencode(text))
    return f'"{"".join(escaped)}"'
