"""The facts that the app reads from a file's EXIF and maker notes."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from mmap import mmap
from typing import Any

import exiv2

from wbapp.metadata.serials import internal_serial
from wbapp.photos.photo import Facts

_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+)?)(?:/([1-9][0-9]*))?")

_ZONE = re.compile(r"([+-])([01][0-9]):?([0-5][0-9])")
_MAKERS_BALANCE_MODES = (
    *("Exif.CanonSi.WhiteBalance", "Exif.Nikon3.WhiteBalance", "Exif.Fujifilm.WhiteBalance"),
    *("Exif.Sony1.WhiteBalance", "Exif.Sony2.WhiteBalance"),
    *("Exif.Panasonic.WhiteBalance", "Exif.Pentax.WhiteBalance"),
)
# exiv2 has no name for these, or one that suits a typed temperature too.
_MEASURED_NUMBERS = {
    "Exif.OlympusCs.WhiteBalance": ("256", "257", "258", "259"),
    "Exif.Panasonic.WhiteBalance": ("14", "15"),
}
_MEASURED = re.compile(r"custom|preset|one touch|manual( ?[0-9])?$", re.IGNORECASE)


def read_metadata(content: bytes | mmap) -> exiv2.Image | None:
    """From memory, since on Windows exiv2 cannot open a path such as Łódź."""
    try:
        image = exiv2.ImageFactory.open(content)
        image.readMetadata()
    except (exiv2.Exiv2Error, OverflowError):
        return None  # Headerless RAW files have none.
    return image


def exif_values(image: exiv2.Image | None, group: str) -> dict[str, str]:
    """Return a group's short values by tag number, such as "0x0110"."""
    return {
        f"{datum.tag():#06x}": datum.toString().strip("\0 ")
        for datum in (image.exifData() if image else ())
        if datum.groupName() == group and datum.size() < 200
    }


def exif_text(image: exiv2.Image | None, *keys: str) -> str:
    if image is None:
        return ""
    exif = image.exifData()
    found = (exif[key].toString().strip("\0 ") for key in keys if key in exif)
    return next(filter(None, found), "")


def described(image: exiv2.Image | None, find: Callable[[Any], Any]) -> str:
    """Return a value in words, from whichever tag its maker keeps it in."""
    if image is None or not (datum := find(exif := image.exifData())):
        return ""
    return str(datum.print(exif) if hasattr(datum, "print") else datum._print(exif)).strip()


def _amount(image: exiv2.Image | None, find: Callable[[Any], Any]) -> float | None:
    found = _NUMBER.search(described(image, find))
    return (float(found[1]) / float(found[2] or 1) or None) if found else None


def flags_adobe_rgb(image: exiv2.Image | None) -> bool:
    """Cameras mark Adobe RGB this way, and embed no profile."""
    space = exif_text(image, "Exif.Photo.ColorSpace")
    return space == "2" or (
        space != "1" and exif_text(image, "Exif.Iop.InteroperabilityIndex") == "R03"
    )


def _taken(image: exiv2.Image | None) -> float | None:
    when = exif_text(image, "Exif.Photo.DateTimeOriginal", "Exif.Image.DateTimeOriginal")
    try:
        seconds = datetime.strptime(when, "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
    fraction = exif_text(image, "Exif.Photo.SubSecTimeOriginal")
    return seconds + (float(f"0.{fraction}") if fraction.isdecimal() else 0)


def utc_offset(text: str) -> float | None:
    """Return the seconds of a zone such as "+02:00". Some cameras write blanks."""
    if not (zone := _ZONE.fullmatch(text)):
        return None
    return float(f"{zone[1]}1") * (3600 * int(zone[2]) + 60 * int(zone[3]))


def _was_measured(image: exiv2.Image | None) -> bool:
    """Only maker notes say, and each maker has a word of its own."""
    if any(exif_text(image, key) in numbers for key, numbers in _MEASURED_NUMBERS.items()):
        return True
    exif = image.exifData() if image else {}
    names = (exif[key].print(exif) for key in _MAKERS_BALANCE_MODES if key in exif)
    return any(_MEASURED.match(str(name).strip()) for name in names)


def read_facts(image: exiv2.Image | None, size: tuple[int, int]) -> Facts:
    mode = exif_text(
        image, "Exif.Photo.WhiteBalance", "Exif.Nikon3.WhiteBalance", "Exif.CanonSi.WhiteBalance"
    )
    flash = exif_text(image, "Exif.Photo.Flash", "Exif.Image.Flash")
    model = exif_text(image, "Exif.Image.Model", "Exif.PanasonicRaw.Model")
    return Facts(
        size,
        camera_name=model,
        taken=_taken(image),
        utc_offset=utc_offset(exif_text(image, "Exif.Photo.OffsetTimeOriginal")),
        balance_was_set=mode not in ("", "0") and "AUTO" not in mode.upper(),
        balance_was_auto=mode == "0" or "AUTO" in mode.upper(),
        balance_was_measured=_was_measured(image),
        maker=exif_text(image, "Exif.Image.Make", "Exif.PanasonicRaw.Make"),
        serial=described(image, exiv2.serialNumber) or internal_serial(image, model),
        iso=_amount(image, exiv2.isoSpeed),
        shutter=_amount(image, exiv2.exposureTime),
        aperture=_amount(image, exiv2.fNumber),
        flash=bool(int(flash) & 1) if flash.isdecimal() else None,
    )
