"""Copies a plug-in's scripts, and tells them how to start this app."""

import os
import sys
import tempfile
from pathlib import Path

from wbapp.system.atomic import write_whole
from wbapp.system.bundled import bundled_program

_HERE = Path(__file__).parent


def copy_scripts(editor: str, folder: Path) -> None:
    for source in (_HERE / "exchange.lua", *(_HERE / editor / "lua").glob("*.lua")):
        write_whole(folder / source.name, source.read_bytes(), replace=True)
    bundled = bundled_program()
    words = [bundled] if bundled else [sys.executable, "-P", "-m", "wbapp"]
    fields = [_lua_string(_openable(word)) for word in words]
    if exchange := _exchange_folder():
        fields.append(f"folder = {_lua_string(exchange)}")
    program = f"return {{ {', '.join(fields)} }}\n"
    write_whole(folder / "program.lua", program.encode(), replace=True)


def _openable(path: str) -> str:
    """On Windows, Lua garbles a path that is not ASCII, as under a user's name with an accent."""
    if sys.platform == "win32" and not path.isascii():
        from wbapp.system.win32 import short_path

        return short_path(path)
    return path


def _exchange_folder() -> str | None:
    """Return a folder that Lua can open, if the user's temporary one is none."""
    own = tempfile.gettempdir()
    if os.name != "nt" or own.isascii():
        return None
    if (short := _openable(own)).isascii():
        return short
    # A disk may have no short names. This folder is made for its owner alone.
    return tempfile.mkdtemp(prefix="wbapp-", dir=os.environ["PROGRAMDATA"])


def _lua_string(text: str) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    escaped = (chr(byte) if byte in plain else f"\\{byte:03d}" for byte in os.fsencode(text))
    return f'"{"".join(escaped)}"'
