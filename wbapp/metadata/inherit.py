"""The metadata that an export inherits from its source, and from the sidecar beside that."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import exiv2

from wbapp.colour.profiles import Space
from wbapp.errors import UserError, describe
from wbapp.metadata import jpeg
from wbapp.metadata.corrections import correct_place, correct_time
from wbapp.metadata.descriptions import (
    Description,
    inherited_xmp,
    is_position,
    sidecars_description,
)
from wbapp.metadata.exif import described, exif_text, read_metadata
from wbapp.metadata.gain_maps import GainMap
from wbapp.metadata.legacy import correct_descriptions
from wbapp.metadata.stamps import Stamp, sealed
from wbapp.metadata.xmp import EXIF
from wbapp.photos.photo import Facts, upright_size

# Copied wholesale, EXIF would make an export look like a RAW, turn it twice, and bring along an
# uncorrected thumbnail.
_KEPT_EXIF = re.compile(
    r"Exif\.(Image\.(Make|Model|Artist|Copyright|DateTime\w*|ImageDescription|Rating\w*|XP\w+"
    r")$|GPSInfo\.|Photo\.(?!MakerNote|Pixel[XY]Dimension"
    r"|InteroperabilityTag|CFAPattern|ColorSpace|Gamma|ComponentsConfiguration"
    r"|Subject(Area|Location)|0x))"
)
_RIGHTS = {
    *("Exif.Image.Artist", "Exif.Image.Copyright", "Iptc.Envelope.CharacterSet"),
    *("Iptc.Application2.Byline", "Iptc.Application2.Copyright", "Iptc.Application2.Credit"),
}
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_NIKON_LENS = "Exif.Nikon3.Lens", "Exif.Nikon2.0x0084", "Exif.Nikon1.0x0084"
_INCH = 2
_MOST_XMP_IN_A_SEGMENT = 60_000


@dataclass(frozen=True)
class Inheritance:
    source: Path
    content: bytes
    facts: Facts
    keep_position: bool = True
    turned: bool = True
    """The export's pixels are upright. Otherwise they lie as the source's do."""
    turn: int = 1
    """How a sidecar turns the upright picture, in EXIF's numbering."""
    density: float | None = None
    label: str = ""
    """A colour label, for a photo that has none."""
    copyright_only: bool = False
    gain_map: GainMap | None = None
    other_camera: tuple[str, ...] = ()
    """A maker and a model, for a DNG whose colours are no longer those of the source's camera."""


def with_metadata(
    encoded: bytes | memoryview, heir: Inheritance, space: Space | None, stamp: Stamp
) -> bytearray:
    """Return an encoded image with a profile, the export's stamp and the source's metadata.

    Without a `space` it is a DNG, which says itself what its colours are.
    """
    image = exiv2.ImageFactory.open(encoded)
    image.readMetadata()
    original, exif = read_metadata(heir.content), image.exifData()
    orientation = exif_text(original, "Exif.Image.Orientation")
    description = inherited_xmp(heir.source, heir.content, original)
    if heir.copyright_only:
        _inherit_rights(image, original)
        description.keep_rights_alone()
    else:
        _inherit_all(image, original, description, heir)
    correct_descriptions(image, sidecars_description(heir.source), description)
    if heir.density:
        for axis in "XY":
            exif[f"Exif.Image.{axis}Resolution"] = f"{round(heir.density * 100)}/100"
        exif["Exif.Image.ResolutionUnit"] = _INCH
    if heir.turn != 1 and not space:
        exif["Exif.Image.Orientation"] = heir.turn
    if not heir.turned and orientation.isdecimal():
        exif["Exif.Image.Orientation"] = int(orientation)
    if "Exif.Photo.ExifVersion" not in exif:
        exif["Exif.Photo.ExifVersion"] = " ".join(map(str, b"0232"))
    exif["Exif.Photo.ColorSpace"] = 1 if space and space.is_srgb else 65535
    exif["Exif.Image.Software"] = "wbapp"
    for name, value in zip(("Make", "Model"), heir.other_camera, strict=False):
        exif[f"Exif.Image.{name}"] = value
        description.remove(_TIFF + name)

    description.drop_local_paths()
    if heir.turned:
        width, height = upright_size(*heir.facts.size, heir.turn if space else 1)
        description.scale_panorama(image.pixelWidth() / width, image.pixelHeight() / height)
    if heir.turned and orientation.isdecimal():
        description.turn_regions(int(orientation))
    if heir.turn != 1 and space:
        description.turn_regions(heir.turn)
    if heir.label:
        description.flag(heir.label)
    overflow = b""
    if image.imageType() == exiv2.ImageType.jpeg:
        overflow = description.split_off(_MOST_XMP_IN_A_SEGMENT)
    if heir.gain_map:
        heir.gain_map.announce_in(description)
    description.stamp(stamp)
    try:
        description.put_into(image)
        if space:
            image.setIccProfile(exiv2.DataBuf(space.icc), False)
        image.writeMetadata()
    except exiv2.Exiv2Error as error:
        raise UserError(f"its metadata does not fit this format: {describe(error)}") from error
    content = jpeg.with_extended_xmp(bytes(image.data()), overflow) if overflow else image.data()
    return sealed(heir.gain_map.after(bytes(content)) if heir.gain_map else content)


def _inherit_rights(image: exiv2.Image, original: exiv2.Image | None) -> None:
    for datum in original.exifData() if original else ():
        if datum.key() in _RIGHTS:
            image.exifData()[datum.key()] = datum.getValue()
    for datum in original.iptcData() if original else ():
        if datum.key() in _RIGHTS:
            image.iptcData().add(datum)


def _inherit_all(
    image: exiv2.Image, original: exiv2.Image | None, description: Description, heir: Inheritance
) -> None:
    exif, sidecar = image.exifData(), sidecars_description(heir.source)
    if original:
        _inherit_exif(exif, original, heir)
        for datum in original.iptcData():
            if heir.keep_position or not is_position(datum.toString()):
                image.iptcData().add(datum)
    _fill_in_exposure(exif, original, heir.facts)
    if taken := correct_time(exif, sidecar, heir.facts):
        description[f"{EXIF}DateTimeOriginal"] = taken
    if heir.keep_position:
        correct_place(exif, sidecar)
    else:
        description.drop_position()


def _inherit_exif(exif: exiv2.ExifData, original: exiv2.Image, heir: Inheritance) -> None:
    for datum in original.exifData():
        key = datum.key()
        if not _KEPT_EXIF.match(key) or not datum.count():
            continue
        if not heir.keep_position and key.startswith("Exif.GPSInfo"):
            continue
        if not heir.keep_position and key == "Exif.Image.XPKeywords":
            words = bytes(map(int, datum.toString().split())).decode("utf-16-le", "replace")
            kept = ";".join(word for word in words.strip("\0").split(";") if not is_position(word))
            exif[key] = " ".join(map(str, f"{kept}\0".encode("utf-16-le")))
        else:  # Some RAW files keep the capture time where no JPEG reader looks.
            exif[key.replace("Image.DateTimeOriginal", "Photo.DateTimeOriginal")] = datum.getValue()


def _fill_in_exposure(exif: exiv2.ExifData, original: exiv2.Image | None, facts: Facts) -> None:
    """Maker notes are not kept, and some cameras put these nowhere else."""

    def rational(value: float) -> str:
        return "{}/{}".format(*Fraction(value).limit_denominator(64_000).as_integer_ratio())

    found = {
        "ISOSpeedRatings": facts.iso and str(min(round(facts.iso), 65535)),
        "FNumber": facts.aperture and rational(round(facts.aperture, 1)),
        "LensModel": _lens(original),
    }
    if length := re.match(r"[0-9]+(\.[0-9]+)?(?= mm)", described(original, exiv2.focalLength)):
        found["FocalLength"] = rational(float(length[0]))
    for name, value in found.items():
        if value and f"Exif.Photo.{name}" not in exif:
            exif[f"Exif.Photo.{name}"] = value
    if seconds := facts.shutter:
        key, stated = "Exif.Photo.ExposureTime", 0.0
        with suppress(ValueError, ZeroDivisionError):
            stated = float(Fraction(exif_text(original, key)))
        if not 0.8 < stated / seconds < 1.25:
            exif[key] = rational(round(seconds, 1)) if seconds > 0.3 else f"1/{round(1 / seconds)}"
    if ranges := _lens_ranges(original):
        if "Exif.Photo.LensSpecification" not in exif:
            exif["Exif.Photo.LensSpecification"] = " ".join(map(rational, ranges))
        if ranges[0] == ranges[1] and "Exif.Photo.FocalLength" not in exif:
            exif["Exif.Photo.FocalLength"] = rational(ranges[0])


def _lens_ranges(original: exiv2.Image | None) -> list[float]:
    """Return the shortest and longest focal length, and the widest aperture at each."""
    try:
        ranges = [float(Fraction(part)) for part in exif_text(original, *_NIKON_LENS).split()]
    except (ValueError, ZeroDivisionError):
        return []
    return ranges if len(ranges) == 4 and min(ranges) > 0 else []


def _lens(original: exiv2.Image | None) -> str:
    name = described(original, exiv2.lensName)
    if "mm" in name:  # Anything else is exiv2's way to say that it does not know.
        return re.sub(r"^([0-9.-]+mm) F", r"\1 f/", name)
    if not (ranges := _lens_ranges(original)):
        return ""
    lengths, apertures = (
        "-".join(dict.fromkeys(f"{value:g}" for value in pair)) for pair in (ranges[:2], ranges[2:])
    )
    return f"{lengths}mm f/{apertures}"
