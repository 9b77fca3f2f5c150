"""The places in EXIF and IPTC that repeat XMP's descriptions, and that older programs read."""

import re

import exiv2

from wbapp.metadata.descriptions import PHOTOSHOP, Description
from wbapp.metadata.xmp import DC, XMP

_IPTC, _CORE = "Iptc.Application2.", "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}"
PLACES = {
    f"{DC}subject": (f"{_IPTC}Keywords", "Exif.Image.XPKeywords"),
    f"{DC}title": (f"{_IPTC}ObjectName", "Exif.Image.XPTitle"),
    f"{DC}description": (f"{_IPTC}Caption", "Exif.Image.ImageDescription", "Exif.Image.XPSubject"),
    f"{DC}creator": (f"{_IPTC}Byline", "Exif.Image.Artist", "Exif.Image.XPAuthor"),
    f"{DC}rights": (f"{_IPTC}Copyright", "Exif.Image.Copyright"),
    f"{XMP}Rating": ("Exif.Image.Rating", "Exif.Image.RatingPercent"),
    f"{_CORE}Location": (f"{_IPTC}SubLocation",),
    f"{_CORE}CountryCode": (f"{_IPTC}CountryCode",),
    **{f"{PHOTOSHOP}{x}": (f"{_IPTC}{x}",) for x in ("Headline", "City", "Credit", "Source")},
    f"{PHOTOSHOP}State": (f"{_IPTC}ProvinceState",),
    f"{PHOTOSHOP}Country": (f"{_IPTC}CountryName",),
    f"{PHOTOSHOP}Instructions": (f"{_IPTC}SpecialInstructions",),
}
_REPEATABLE = f"{_IPTC}Keywords", f"{_IPTC}Byline"
_LISTS = f"{DC}subject", f"{DC}creator"
_CHARACTER_SET, _UTF_8 = "Iptc.Envelope.CharacterSet", "\x1b%G"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def readable(text: str) -> str:
    """Older programs wrote these in Windows's Western encoding."""
    stored = text.encode(errors="surrogateescape")
    try:
        text = stored.decode()
    except UnicodeDecodeError:
        text = stored.decode("cp1252", "replace")
    return _NOT_IN_XML.sub("", text).strip()


def correct_descriptions(image: exiv2.Image, sidecar: Description, exported: Description) -> None:
    """Give each place that the image has the export's words, where a sidecar has a say in them."""
    stated, exif, iptc = set(sidecar.names()), image.exifData(), image.iptcData()
    new = {
        key: exported.text(name) if name in _LISTS else exported.text(name)[:1]
        for name in stated & PLACES.keys()
        for key in PLACES[name]
    }
    for key in [datum.key() for datum in exif if datum.key() in new]:
        del exif[key]
        if (text := "; ".join(new[key])) and "Rating" not in key:
            in_bytes = " ".join(map(str, f"{text}\0".encode("utf-16-le")))
            exif[key] = in_bytes if ".XP" in key else text
    if not (outdated := {datum.key() for datum in iptc} & new.keys()):
        return
    # The new words are UTF-8, so all the others have to be.
    kept = [(x.key(), x.getValue()) for x in iptc if x.key() not in (*outdated, _CHARACTER_SET)]
    iptc.clear()
    iptc[_CHARACTER_SET] = _UTF_8
    for key, value in kept:
        is_text = value.typeId() == exiv2.TypeId.string
        own = exiv2.StringValue(readable(value.toString())) if is_text else value
        iptc.add(exiv2.IptcKey(key), own)
    for key in sorted(outdated):
        for text in new[key] if key in _REPEATABLE else new[key][:1]:
            iptc.add(exiv2.IptcKey(key), exiv2.StringValue(text))
