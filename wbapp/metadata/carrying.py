"""An editor that finds a sidecar reads that alone, so a new one has to repeat the photo's own."""

import mmap
from contextlib import suppress
from pathlib import Path

import exiv2

from wbapp.metadata.descriptions import Description, inherited_xmp
from wbapp.metadata.exif import read_metadata
from wbapp.metadata.legacy import PLACES, readable
from wbapp.metadata.xmp import DC, XMP

_KINDS = {"subject": "Bag", "title": "Alt", "description": "Alt", "creator": "Seq", "rights": "Alt"}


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
        return list(filter(None, map(readable, found)))

    for name, kind in _KINDS.items():  # The first place that it has counts.
        places = (key for key in PLACES[DC + name] if ".XP" not in key)
        if values := next(filter(None, map(texts, places)), None):
            sidecar.put_items(DC + name, kind, values)
    for stars in texts("Exif.Image.Rating"):
        sidecar[f"{XMP}Rating"] = stars
