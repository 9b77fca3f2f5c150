"""Where the shipped weights and resources are, and a bundle's own program."""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package. A checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
DOCS = _ROOT / "docs"
NOTICES = _ROOT / "NOTICES.txt"
"""The third parties' licences, which only a bundle has."""


def bundled_program() -> str | None:
    """Return a bundle's command. On Windows, the window has a program of its own beside it."""
    if not getattr(sys, "frozen", False):
        return None
    return str(Path(sys.executable).with_stem("wbapp"))


def shipped_weights(name: str) -> Path:
    return _ROOT / "weights" / f"{name}.safetensors"
