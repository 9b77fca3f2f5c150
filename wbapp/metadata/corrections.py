"""A time or a place that was corrected in an editor goes into EXIF, where most programs look."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction

import exiv2

from wbapp.metadata.times import moment_in, retimed
from wbapp.metadata.xmp import EXIF, Xmp
from wbapp.photos.photo import Facts

_COORDINATE = re.compile(r"(\d+),(\d+(?:\.\d+)?)(?:,(\d+(?:\.\d+)?))?([NSEW])")
_SAME_PLACE_DEGREES = 1e-6


def correct_time(exif: exiv2.ExifData, sidecar: Xmp, facts: Facts) -> str | None:
    """Return the sidecar's time in XMP's own form, which darktable does not keep to."""
    if not (moment := moment_in(sidecar)):
        return None
    clock, zone = datetime.fromtimestamp(moment.seconds, UTC).replace(tzinfo=None), ""
    if moment.utc_offset is not None:
        hours, minutes = divmod(round(abs(moment.utc_offset) / 60), 60)
        zone = f"{'-' if moment.utc_offset < 0 else '+'}{hours:02}:{minutes:02}"
    if retimed(facts, moment) is not facts:
        exif["Exif.Photo.DateTimeOriginal"] = f"{clock:%Y:%m:%d %H:%M:%S}"
        exif["Exif.Photo.SubSecTimeOriginal"] = f"{clock.microsecond // 1000:03}"
        if zone:
            exif["Exif.Photo.OffsetTimeOriginal"] = zone
    return clock.isoformat(timespec="milliseconds") + zone


def correct_place(exif: exiv2.ExifData, sidecar: Xmp) -> None:
    names = "GPSLatitude", "GPSLongitude"
    stated = {name: _COORDINATE.fullmatch(sidecar[EXIF + name] or "") for name in names}
    place = {name: (_degrees(*at.groups("0")[:3]), at[4]) for name, at in stated.items() if at}
    if len(place) < len(names) or all(_is_at(exif, name, *place[name]) for name in names):
        return
    for key in [datum.key() for datum in exif if datum.groupName() == "GPSInfo"]:
        del exif[key]  # A height or a bearing belonged to the former place.
    exif["Exif.GPSInfo.GPSVersionID"] = "2 3 0 0"
    for name, (degrees, side) in place.items():
        whole, minutes = divmod(round(degrees * 60_000_000), 60_000_000)
        exif[f"Exif.GPSInfo.{name}"] = f"{whole}/1 {minutes}/1000000 0/1"
        exif[f"Exif.GPSInfo.{name}Ref"] = side
    with suppress(ValueError, ZeroDivisionError):
        metres = abs(Fraction(sidecar[f"{EXIF}GPSAltitude"] or ""))
        exif["Exif.GPSInfo.GPSAltitude"] = f"{round(metres * 100)}/100"
        exif["Exif.GPSInfo.GPSAltitudeRef"] = str(int(sidecar[f"{EXIF}GPSAltitudeRef"] == "1"))


def _degrees(*parts: str) -> float:
    return sum(float(Fraction(part)) / 60**index for index, part in enumerate(parts))


def _is_at(exif: exiv2.ExifData, name: str, degrees: float, side: str) -> bool:
    key = f"Exif.GPSInfo.{name}"
    with suppress(ValueError, ZeroDivisionError):
        if key in exif and f"{key}Ref" in exif and exif[f"{key}Ref"].toString() == side:
            return abs(_degrees(*exif[key].toString().split()) - degrees) < _SAME_PLACE_DEGREES
    return False
