"""A record is one change to one field of one photo. Records are only ever added."""

import os
import secrets
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

FORMAT_VERSION = 3
BEGUN = "begun"
"""The field that says that a photo has been given whatever edits it arrived with."""
OBSERVATION = "observation"
LED_FROM = "led_from"
"""A field of the folder itself: the other folders whose fixes its photos follow."""


class Location(NamedTuple):
    """One photo in one place. Copies of a photo have the same picture, and edits of their own."""

    folder: str
    name: str
    picture: str

    @classmethod
    def of(cls, path: Path, picture: str, real_folder: str) -> "Location":
        """A link to a photo stands for the photo itself."""
        if os.path.islink(path):
            return cls(*os.path.split(os.path.realpath(path)), picture)
        return cls(real_folder, path.name, picture)

    @classmethod
    def of_folder(cls, folder: str) -> "Location":
        return cls(folder, "", "")

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)


class Record(NamedTuple):
    """Of two for one field, the one that sorts last holds."""

    time: int
    """Nanoseconds since 1970."""
    id: str
    field: str
    value: str
    """JSON."""


Records = dict[Location, set[Record]]
Fields = dict[str, Record]
"""The record that holds, for each field."""


def latest(records: Iterable[Record]) -> Fields:
    return {record.field: record for record in sorted(records)}


def new_time_and_id(overridden: Iterable[Record]) -> tuple[int, str]:
    """A change outranks what the user saw, even if the clock that stamped that was ahead."""
    after = max((record.time for record in overridden), default=0) + 1
    return max(time.time_ns(), after), secrets.token_hex(6)


def add(records: Records, more: Records) -> None:
    for location, own in more.items():
        records.setdefault(location, set()).update(own)


def missing_from(records: Records, known: Records) -> Records:
    missing = {location: own - known.get(location, set()) for location, own in records.items()}
    return {location: own for location, own in missing.items() if own}


def by_folder(records: Records) -> dict[str, Records]:
    folders: dict[str, Records] = {}
    for location, own in records.items():
        folders.setdefault(location.folder, {})[location] = own
    return folders
