"""An editor that finds a sidecar reads that alone, so a new one has to repeat the photo's own."""

import mmap
import re
from contextlib import suppress
from pathlib import Path

import exiv2

from wbapp.metadata.descriptions import Description, inherited_xmp
from wbapp.metadata.exif import read_metadata
from wbapp.metadata.xmp import DC, XMP

# Each property's kind of list, and where EXIF and IPTC keep it. The first that is there counts.
_OUTSIDE_XMP = {
    f"{DC}subject": ("Bag", "Iptc.Application2.Keywords"),
    f"{DC}title": ("Alt", "Iptc.Application2.ObjectName"),
    f"{DC}description": ("Alt", "Iptc.Application2.Caption", "Exif.Image.ImageDescription"),
    f"{DC}creator": ("Seq", "Iptc.Application2.Byline", "Exif.Image.Artist"),
    f"{DC}rights": ("Alt", "Iptc.Application2.Copyright", "Exif.Image.Copyright"),
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def new_sidecar(photo: Path, *, from_other_sidecars: bool) -> Description:
    """Return the stars, label, keywords and captions that an editor would have imported."""
    sidecar = Description(None)
    # Mapped, so that only its metadata is read from the disk.
    with suppress(OSError, ValueError), photo.open("rb") as file:
        original = read_metadata(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if original:
            _take_outside_xmp(sidecar, original)
        keywords = sidecar.text(f"{DC}subject")
        sidecar.take_from(inherited_xmp(photo if from_other_sidecars else None, b"", original))
        for keyword in keywords:
            sidecar.add_keyword(keyword)
    sidecar.mark_as_carried()
    return sidecar


def _take_outside_xmp(sidecar: Description, original: exiv2.Image) -> None:
    data = [*original.iptcData(), *original.exifData()]
    keys = [datum.key() for datum in data]

    def texts(wanted: str) -> list[str]:
        found = (each.toString() for each, key in zip(data, keys, strict=True) if key == wanted)
        return list(filter(None, map(_readable, found)))

    for name, (kind, *places) in _OUTSIDE_XMP.items():
        if values := next(filter(None, map(texts, places)), None):
            sidecar.put_items(name, kind, values)
    for stars in texts("Exif.Image.Rating"):
        sidecar[f"{XMP}Rating"] = stars


def _readable(text: str) -> str:
    """Older programs wrote these in Windows's Western encoding."""
    stored = text.encode(errors="surrogateescape")
    try:
        text = stored.decode()
    except UnicodeDecodeError:
        text = stored.decode("cp1252", "replace")
    return _NOT_IN_XML.sub("", text).strip()
