"""The user's own editors. Each folder here is one, and gives an `Editor` as its `EDITOR`.

This module imports nothing heavy, so that `--help` can list them.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wbapp.editors.editor import Editor

_FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/sidecar.py"))
NAMES = tuple(folder.name for folder in _FOLDERS)
WITH_PLUG_INS = tuple(folder.name for folder in _FOLDERS if (folder / "lua").is_dir())


def editor_named(name: str) -> "Editor":
    return import_module(f"{__name__}.{name}").EDITOR


def all_editors() -> list["Editor"]:
    return list(map(editor_named, NAMES))
