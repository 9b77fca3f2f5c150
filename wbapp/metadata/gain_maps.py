"""The second picture of an HDR JPEG, which says how much brighter each part is on an HDR screen.

Its gains are ratios, so they hold for the first picture under any white balance.
"""

import struct
from typing import NamedTuple

from wbapp.metadata import jpeg
from wbapp.metadata.descriptions import Description, parsed
from wbapp.metadata.xmp import namespace

_ADOBES, _ISOS = b"http://ns.adobe.com/hdr-gain-map/1.0/", b"urn:iso:std:iso:ts:21496:-1\0"
_XMP, _KEPT = b"http://ns.adobe.com/xap/1.0/\0", (_ISOS, b"ICC_PROFILE\0")
# Some readers look for these very prefixes.
_GAINS = namespace("hdrgm", _ADOBES.decode())
namespace("Container", "http://ns.google.com/photos/1.0/container/")
namespace("Item", "http://ns.google.com/photos/1.0/container/item/")
_MOST_PICTURES = 4
_PRIMARY_JPEG = 0x030000
_DIRECTORY = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"
 xmlns:Container="http://ns.google.com/photos/1.0/container/"
 xmlns:Item="http://ns.google.com/photos/1.0/container/item/"><Container:Directory><rdf:Seq>
<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="Primary" Item:Mime="image/jpeg"/>
</rdf:li><rdf:li rdf:parseType="Resource">
<Container:Item Item:Semantic="GainMap" Item:Mime="image/jpeg" Item:Length="{}"/></rdf:li>
</rdf:Seq></Container:Directory></rdf:Description></rdf:RDF>"""


class GainMap(NamedTuple):
    picture: bytes
    """A JPEG with no metadata."""
    description: bytes
    """The segments that say what its values mean, in Adobe's form or that of ISO 21496-1."""

    @classmethod
    def find(cls, content: bytes) -> "GainMap | None":
        """The pictures are walked, since programs that rewrite metadata leave their list stale."""
        for _ in range(_MOST_PICTURES):
            end = jpeg.picture_end(content)
            if end is None or (start := content.find(b"\xff\xd8\xff", end)) < 0:
                return None
            content = content[start:]
            description = _gains_alone(content) + jpeg.segments_named(content, _KEPT)
            if (_ADOBES in description or _ISOS in description) and jpeg.picture_end(content):
                return cls(jpeg.bare_picture(content), description)
        return None

    def to_bytes(self) -> bytes:
        return jpeg.with_segments(self.picture, self.description)

    def announce_in(self, xmp: Description) -> None:
        if _ADOBES in self.description:
            xmp.take_from(Description(_DIRECTORY.format(len(self.to_bytes())).encode()))

    def after(self, primary: bytes) -> bytes:
        """Return one file of both. It must come last, since it states the first one's length."""
        if _ISOS in self.description:
            primary = jpeg.with_segments(primary, jpeg.app2(_ISOS + bytes(4)))  # Its versions.
        own, position = self.to_bytes(), jpeg.end_of_metadata(primary)
        length = len(primary) + len(_picture_list(0, 0, 0))
        # Offsets count from the list's own header, which lies after its marker, length and name.
        listed = _picture_list(length, len(own), length - position - 8)
        return jpeg.with_segments(primary, listed) + own


def _gains_alone(picture: bytes) -> bytes:
    """Return its XMP as a segment, without the place or whatever else a program has put there."""
    xmp = parsed(next(iter(jpeg.bodies_named(picture, _XMP)), b"").rstrip(b"\0"))
    xmp.keep_alone(lambda name: name.startswith(_GAINS))
    return jpeg.segment(0xE1, _XMP + xmp.to_bytes()) if xmp.names() else b""


def _picture_list(first_length: int, second_length: int, second_offset: int) -> bytes:
    """Return the segment of CIPA's multi-picture format: a TIFF directory, then two entries."""
    long, undefined, entries_at = 4, 7, 50
    return jpeg.app2(
        b"MPF\0MM\0*"
        + struct.pack(">IH", 8, 3)
        + struct.pack(">2HI4s", 0xB000, undefined, 4, b"0100")
        + struct.pack(">2H2I", 0xB001, long, 1, 2)
        + struct.pack(">2H3I", 0xB002, undefined, 32, entries_at, 0)
        + struct.pack(">4I", _PRIMARY_JPEG, first_length, 0, 0)
        + struct.pack(">4I", 0, second_length, second_offset, 0)
    )
