"""A record is one change to one field of one photo. Any two sets of them merge in any order."""

import json
import secrets
import time
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

FORMAT_VERSION = 4
NAME = "name"
"""The field that holds the file's name, which serves only to tell copies in one folder apart."""
OBSERVATION = "observation"
ELSEWHERE = "elsewhere"
"""In place of a copy's id: the photo is in another folder, and its fix leads this one."""


class Location(NamedTuple):
    """One photo in one folder, whatever its file is called."""

    folder: str
    picture: str
    copy: str = ""
    """Copies of a picture in one folder have edits of their own."""


class Record(NamedTuple):
    """Of two for one field, the one that sorts last holds."""

    time: int
    """Nanoseconds since 1970, or else just after the last record that its writer had seen."""
    id: str
    value: str
    """JSON."""


Fields = dict[str, Record]
"""The record that holds, for each field. One that is shared is replaced, and never changed."""
Records = dict[Location, Fields]


def spelt(name: str) -> str:
    """Systems spell an accented name in different forms of Unicode."""
    return unicodedata.normalize("NFC", name)


def record_in(line: Mapping[str, Any], pictures: Iterable[str]) -> Record:
    """Return that of a journal's line. Raises ValueError unless the app would have written it."""
    record = Record(line["time"], line["id"], json.dumps(line["value"]))
    words = "".join([record.id, *pictures])
    is_timed = type(record.time) is int and 0 <= record.time < 2**62
    if not (is_timed and words.isascii() and words.isalnum()):
        raise ValueError("not a record")
    return record


def merged(first: Mapping[str, Record], second: Mapping[str, Record]) -> Fields:
    return {**first, **{field: max(x, first.get(field, x)) for field, x in second.items()}}


def merge_into(records: Records, more: Mapping[Location, Fields]) -> None:
    for location, fields in more.items():
        records[location] = merged(records.get(location, {}), fields)


def last_time(fields: Mapping[str, Record]) -> int:
    return max((record.time for record in fields.values()), default=0)


def new_stamp(seen: Iterable[Fields]) -> tuple[int, str]:
    """Return a time and an id that outrank all that was seen, whatever the clocks say."""
    return max(time.time_ns(), max(map(last_time, seen), default=0) + 1), secrets.token_hex(6)


def by_folder(records: Records) -> dict[str, Records]:
    folders: dict[str, Records] = {}
    for location, fields in records.items():
        folders.setdefault(location.folder, {})[location] = fields
    return folders
