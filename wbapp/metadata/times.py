"""A capture time as XMP states it. Editors keep a corrected one there, and leave the photo."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from wbapp.metadata.exif import utc_offset
from wbapp.metadata.xmp import EXIF, Xmp
from wbapp.photos.photo import Facts

# darktable writes EXIF's form, and all others XMP's own.
_MOMENT = re.compile(
    r"(\d{4})[-:](\d\d)[-:](\d\d)[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?"
)
_ROUNDING_SECONDS = 1.0


class Moment(NamedTuple):
    seconds: float
    """On its own clock."""
    utc_offset: float | None


def moment_in(xmp: Xmp) -> Moment | None:
    if not (found := _MOMENT.fullmatch((xmp[f"{EXIF}DateTimeOriginal"] or "").strip())):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    try:
        seconds = datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None
    zone = 0.0 if found[8] == "Z" else utc_offset(found[8] or "")
    return Moment(seconds + float(found[7] or 0), zone) if year > 1 else None


def retimed(facts: Facts, moment: Moment | None) -> Facts:
    """Return the very same facts unless the moment is another one."""
    if moment is None:
        return facts
    shift = 0.0 if facts.taken is None else moment.seconds - facts.taken
    if facts.taken is not None and abs(shift) < _ROUNDING_SECONDS:
        return facts
    # Whoever moves a clock is as likely to be mending its zone, so the camera's no longer holds.
    zone = None if moment.utc_offset == facts.utc_offset else moment.utc_offset
    return replace(facts, taken=moment.seconds, utc_offset=zone, retimed_by=shift)
