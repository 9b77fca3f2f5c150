"""Reads looks from their files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from wbapp.errors import UserError, describe
from wbapp.resolving.look import FORMAT_VERSION, KIND, MOOD, NEUTRAL, Look

_LARGEST_FILE = 2**22

Parsed = TypeVar("Parsed")


def is_look(path: Path) -> bool:
    with path.open("rb") as file:
        return KIND.encode() in file.read(200)


def find_look(name: str) -> Look | None:
    """Return one of the app's own by its name, or else the look in a file."""
    own = {"natural": None, "neutral": NEUTRAL, "mood": MOOD}
    return own[name.lower()] if name.lower() in own else read_look(Path(name))


def read_look(path: Path) -> Look:
    return read_look_file(path, Look.from_dict)


def read_look_file(path: Path, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(_LARGEST_FILE))
        if stored["kind"] == KIND and stored["format"] > FORMAT_VERSION:
            raise UserError(f"{path}: this look needs a newer wbapp")
        return parse(stored)
    except OSError as error:
        raise UserError(
            f"{path}: {describe(error)}; a look is natural, neutral, mood or a file"
        ) from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UserError(f"{path}: not a look that wbapp learned, or damaged") from error
