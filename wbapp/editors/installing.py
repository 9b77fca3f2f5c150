"""Copies a plug-in's scripts, and tells them how to start this app."""

import os
import sys
from pathlib import Path

from wbapp.system.atomic import write_whole
from wbapp.system.bundled import bundled_program

_HERE = Path(__file__).parent


def copy_scripts(editor: str, folder: Path) -> None:
    for source in (_HERE / "exchange.lua", *(_HERE / editor / "lua").glob("*.lua")):
        write_whole(folder / source.name, source.read_bytes(), replace=True)
    bundled = bundled_program()
    words = [bundled] if bundled else [sys.executable, "-P", "-m", "wbapp"]
    program = f"return {{ {', '.join(map(_lua_string, words))} }}\n"
    write_whole(folder / "program.lua", program.encode(), replace=True)


def _lua_string(text: str) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    escaped = (chr(byte) if byte in plain else f"\\{byte:03d}" for byte in os.fsencode(text))
    return f'"{"".join(escaped)}"'
