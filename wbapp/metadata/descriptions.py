"""The XMP that describes a photo: its rating, keywords, caption, rights and faces."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import exiv2
from lxml import etree

from wbapp.errors import UserError
from wbapp.metadata import jpeg
from wbapp.metadata.stamps import Stamp, digest
from wbapp.metadata.xmp import DC, RDF, WBAPP, XMP, Element, Xmp, get, namespace, put
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.photo import Facts, turn_between

FLAG_KEYWORD = "wbapp: worth a look"
LARGEST_SIDECAR = 200 * 2**20
PHOTOSHOP = namespace("photoshop", "http://ns.adobe.com/photoshop/1.0/")
_NOTE = namespace("xmpNote", "http://ns.adobe.com/xmp/note/")
_AREA = "{http://ns.adobe.com/xmp/sType/Area#}"
_DIMENSIONS = "{http://ns.adobe.com/xap/1.0/sType/Dimensions#}"
_MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_RECTANGLE = "{http://ns.microsoft.com/photo/1.2/t/Region#}Rectangle"
# Develop settings, sizes, and pointers to gain maps and videos no longer describe the file.
_STALE = re.compile(
    r"\{[^}]*(camera-raw-|darktable\.sf\.net|hdr-gain-map|HDRGainMap|pixeldatainfo|/xmp/note/"
    r"|ns\.google\.com/photos/(1\.0/(container|camera|image|depthmap)|dd/)|urn:wbapp:)"
    r"|\{[^}]*/(tiff/1\.0/\}(?!Make|Model|Artist|Copyright|ImageDescription)"
    r"|exif/1\.0/\}(Pixel|ColorSpace|Subject(Area|Location))|xap/1\.0/\}Thumbnails"
    r"|elements/1\.1/\}format"
    r"|photoshop/1\.0/\}(ICCProfile|ColorMode|DocumentAncestors|SidecarForExtension))"
)
# An editor rewrites these whenever it saves, though it may have changed nothing else.
_BOOKKEEPING = re.compile(r"\{[^}]*/xap/1\.0/(mm/|\}(MetadataDate|ModifyDate|CreatorTool))")
# The records of where a file was saved and what went into it, which name the user's folders.
_HISTORY = re.compile(
    r"\{[^}]*/(mm/\}(History|Ingredients|Pantry|Manifest)|photoshop/1\.0/\}History)$"
)
_LOCAL_PATH = re.compile(
    r"(^|[\s\"'(=])(file:/|[A-Za-z]:[\\/]|\\\\\w|~/|/(Users|home|Volumes|mnt|media|run|tmp|var)/)"
)
_PATHS_NAME = re.compile("(file|folder|original|raw)path|lastURL", re.IGNORECASE)
_PANORAMA = "{http://ns.google.com/photos/1.0/panorama/}"
_PANORAMAS_PIXELS = (
    *("CroppedAreaImageWidth", "CroppedAreaImageHeight", "CroppedAreaLeft", "CroppedAreaTop"),
    *("FullPanoWidth", "FullPanoHeight"),
)
_PANORAMAS_VIEW = (
    *("ProjectionType", "UsePanoramaViewer", "InitialHorizontalFOVDegrees"),
    *(f"InitialView{each}Degrees" for each in ("Heading", "Pitch", "Roll")),
    *("PosePitchDegrees", "PoseRollDegrees", *(f"{each}Pixels" for each in _PANORAMAS_PIXELS)),
)
_TERMS = "Marked", "UsageTerms", "WebStatement", "Owner", "Certificate"
_RIGHTS_AND_PROJECTION = {
    *(f"{DC}creator", f"{DC}rights", f"{PHOTOSHOP}Credit"),
    *(f"{{http://ns.adobe.com/xap/1.0/rights/}}{each}" for each in _TERMS),
    *(_PANORAMA + each for each in _PANORAMAS_VIEW),
}
_POSITION_NAME = re.compile(
    "gps|latitude|longitude|longtitude|altitude|coordinate|footprint|elevation|PoseHeading",
    re.IGNORECASE,
)
_ORIENTATION = "{http://ns.adobe.com/tiff/1.0/}Orientation"
# Other programs' copies of a property, which would go on saying what a sidecar has put right.
_REPEATED_IN = {
    f"{DC}subject": "hierarchicalSubject|weightedFlatSubject|TagsList|LastKeyword(XMP|IPTC)"
    "|CatalogSets|categories|Keywords",
    f"{DC}description": "ImageDescription|notes",
    f"{DC}title": "caption",
    f"{DC}creator": "Artist",
    f"{DC}rights": "Copyright",
    f"{XMP}Rating": "Rating",
}
_POSITION_KEYWORD = re.compile(r"(^|\|)\s*(geo:\w+\s*=|geotagged\s*$)", re.IGNORECASE)


def is_position(keyword: str) -> bool:
    """Geotagging programs write keywords such as geo:lat=52.1."""
    return _POSITION_KEYWORD.search(keyword) is not None


class Description(Xmp):
    def names(self) -> list[str]:
        return [name for each in self._descriptions for name in _properties(each)]

    def statements(self) -> list[tuple[str, list[str]]]:
        """Return each property's words, whichever form they are written in, but for bookkeeping."""
        found = []
        for name in sorted(set(filterfalse(_BOOKKEEPING.match, self.names()))):
            inner = (each for holder in self._descriptions for each in holder.iterfind(name))
            elements = [element for each in inner for element in each.iter(etree.Element)]
            values = [str(value) for element in elements for value in element.values()]
            found.append((name, sorted({*self.text(name), *values} - {"Resource"})))
        return found

    def take_from(self, other: "Description") -> None:
        """Take its properties, in place of those of the same names."""
        for name in other.names():
            self.remove(name)
        own = self._descriptions[0]
        for each in other._descriptions:
            own.attrib.update({name: text for name, text in each.items() if name != f"{RDF}about"})
            own.extend(list(each))

    def drop_stale(self) -> None:
        self.unflag()
        for name in filter(_STALE.match, self.names()):
            self.remove(name)

    def drop_local_paths(self) -> None:
        """What the user has written in a caption or a keyword stays, whatever it looks like."""
        for name in filter(_HISTORY.match, self.names()):
            self.remove(name)
        for element in list(self._tree.iter(etree.Element)):
            if any(each.tag.startswith(DC) for each in (element, *element.iterancestors())):
                continue
            for attribute, text in element.items():
                if _is_local_path(str(attribute), str(text)):
                    del element.attrib[attribute]
            parent = element.getparent()
            if parent is not None and _is_local_path(element.tag, element.text or ""):
                parent.remove(element)

    def keep_rights_alone(self) -> None:
        """A panorama's projection stays too, since it cannot be shown without."""
        self.keep_alone(_RIGHTS_AND_PROJECTION.__contains__)

    def keep_alone(self, may_stay: Callable[[str], bool]) -> None:
        for name in filterfalse(may_stay, self.names()):
            self.remove(name)

    def correct_by(self, sidecar: "Description") -> None:
        """Take its properties, and drop the copies of those that it has changed."""
        for name in set(sidecar.names()) & _REPEATED_IN.keys():
            if sidecar.text(name) != self.text(name):
                copies = re.compile(rf".*\}}({_REPEATED_IN[name]})$")
                for each in filter(copies.match, self.names()):
                    self.remove(each)
        self.take_from(sidecar)

    def scale_panorama(self, across: float, down: float) -> None:
        for part in _PANORAMAS_PIXELS:
            name, scale = (
                f"{_PANORAMA}{part}Pixels",
                across if part.endswith(("Width", "Left")) else down,
            )
            with suppress(ArithmeticError, ValueError):
                self[name] = round(float(self[name] or "") * scale)

    def drop_position(self) -> None:
        for element in list(self._tree.iter(etree.Element)):
            for name in element.keys():  # noqa: SIM118
                if _POSITION_NAME.search(etree.QName(name).localname):
                    del element.attrib[name]
            named = _POSITION_NAME.search(etree.QName(element).localname)
            listed = element.tag == f"{RDF}li" and is_position(element.text or "")
            if (named or listed) and (parent := element.getparent()) is not None:
                parent.remove(element)

    def turn_regions(self, orientation: int) -> None:
        """Faces are marked on the picture as it is stored, and an export is upright."""
        on_its_side = orientation in (5, 6, 7, 8)

        def turned(x: float, y: float, width: float, height: float) -> list[float]:
            if on_its_side:
                x, y, width, height = y, x, height, width
            x = 1 - x if orientation in (2, 3, 6, 7) else x
            return [x, 1 - y if orientation in (3, 4, 7, 8) else y, width, height]

        for element in self._tree.iter(etree.Element):
            with suppress(TypeError, ValueError):  # A region that makes no sense stays so.
                if element.tag == f"{_MWG}Area":
                    old = [get(element, _AREA + name) for name in "xywh"]
                    sizes = (float(each or 0) for each in old)
                    new = dict(zip("xywh", turned(*sizes), strict=True))
                    for name, was in zip("xywh", old, strict=True):
                        if was is not None:
                            put(element, _AREA + name, f"{new[name]:.6g}")
                elif element.tag == f"{_MWG}AppliedToDimensions" and on_its_side:
                    width, height = (get(element, _DIMENSIONS + name) for name in "wh")
                    put(element, f"{_DIMENSIONS}w", height)
                    put(element, f"{_DIMENSIONS}h", width)
                elif element.tag == f"{RDF}li" and (rectangle := get(element, _RECTANGLE)):
                    left, top, across, down = map(float, rectangle.split(","))
                    x, y, across, down = turned(left + across / 2, top + down / 2, across, down)
                    corner = x - across / 2, y - down / 2, across, down
                    put(element, _RECTANGLE, ", ".join(f"{value:.6g}" for value in corner))

    @property
    def has_own_label(self) -> bool:
        return self[f"{XMP}Label"] not in (None, "", self[f"{WBAPP}Label"])

    def flag(self, label: str) -> None:
        """Mark it as worth a look: by a keyword, and a colour label unless the user has set one.

        Lightroom shows a label's colour only if the text is its name in the user's language.
        """
        self.add_keyword()
        if not self.has_own_label:
            self[f"{XMP}Label"] = self[f"{WBAPP}Label"] = label

    def add_keyword(self, keyword: str = FLAG_KEYWORD) -> None:
        if keyword not in (keywords := self.text(f"{DC}subject")):
            self.put_items(f"{DC}subject", "Bag", [*keywords, keyword])

    def unflag(self) -> None:
        if label := self[f"{WBAPP}Label"]:
            self.remove_label(label)
        if self[f"{WBAPP}ColourLabel"] is not None:  # The mark of the flag in darktable's form.
            self.remove_label("Yellow")
        self.remove(f"{WBAPP}Label")
        self.remove_keyword()

    def remove_label(self, label: str) -> None:
        if self[f"{XMP}Label"] == label:
            self.remove(f"{XMP}Label")
            self.remove(f"{PHOTOSHOP}LabelColor")  # Lightroom Classic adds it from release 15.

    def mark_as_carried(self) -> None:
        """Note that it only repeats what the photo and its other sidecars say."""
        if statements := self.statements():
            self[f"{WBAPP}Carried"] = digest(statements)

    def remove_keyword(self) -> None:
        for item in list(self._tree.iter(f"{RDF}li")):  # Editors copy it to lists of their own.
            if item.text == FLAG_KEYWORD and (keywords := item.getparent()) is not None:
                keywords.remove(item)
                if not len(keywords) and (holder := keywords.getparent()) is not None:
                    self.remove(holder.tag)

    def stamp(self, stamp: Stamp) -> None:
        for name, value in stamp.fields().items():
            self[WBAPP + name] = value

    def split_off(self, most_bytes: int) -> bytes:
        """Move the largest properties out until the rest fits, and return them as a packet."""
        overflow, own = Description(None), self._descriptions[0]
        sizes = {str(name): len(str(text).encode()) for name, text in own.items()}
        sizes |= {each.tag: len(etree.tostring(each)) for each in own.iterchildren(etree.Element)}
        for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if len(self.to_bytes()) <= most_bytes:
                break
            if (child := own.find(name)) is not None:
                overflow._descriptions[0].append(child)
            else:
                overflow[name] = own.attrib.pop(name, "")
        if not overflow.names():
            return b""
        self[f"{_NOTE}HasExtendedXMP"] = jpeg.extension_name(packet := overflow.to_bytes())
        return packet

    def put_into(self, image: exiv2.Image) -> None:
        wrapper = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{}<?xpacket end="w"?>'
        etree.cleanup_namespaces(self._tree)
        image.setXmpPacket(wrapper.format(etree.tostring(self._tree.getroot(), encoding="unicode")))
        image.writeXmpFromPacket(True)


def _is_local_path(name: str, text: str) -> bool:
    return not name.startswith(DC) and bool(_PATHS_NAME.search(name) or _LOCAL_PATH.search(text))


def _properties(description: Element) -> list[str]:
    children = [each.tag for each in description.iterchildren(etree.Element)]
    return [name for name in (*map(str, description.keys()), *children) if not name.startswith(RDF)]


def parsed(packet: bytes) -> Description:
    """A packet that cannot be read has nothing to give."""
    try:
        return Description(packet or None)
    except UserError:
        return Description(None)


def sidecar_paths(photo: Path) -> list[Path]:
    """Return darktable's or digiKam's and, for a RAW, Lightroom's: the newest last."""
    stems = [photo.name, photo.stem] if photo.suffix.lower() in RAW_SUFFIXES else [photo.name]
    found = []
    for path in (photo.with_name(stem + suffix) for stem in stems for suffix in (".xmp", ".XMP")):
        with suppress(OSError):
            if path.is_file() and (status := path.stat()).st_size <= LARGEST_SIDECAR:
                found.append((status.st_mtime_ns, path))
    return [path for _, path in sorted(found, key=lambda pair: pair[0])]


def read_sidecars(photo: Path) -> list[Description]:
    found = []
    for path in sidecar_paths(photo):
        with suppress(OSError):
            carried = (sidecar := parsed(path.read_bytes()))[f"{WBAPP}Carried"]
            sidecar.drop_stale()
            if carried != digest(sidecar.statements()):
                found.append(sidecar)
    return found


def sidecars_description(photo: Path) -> Description:
    merged = Description(None)
    for each in read_sidecars(photo):
        merged.take_from(each)
    return merged


def sidecars_turn(photo: Path, facts: Facts) -> int:
    """Return how an editor has turned the upright picture, in EXIF's numbering."""
    for path in reversed(sidecar_paths(photo)):
        with suppress(OSError):
            if (stated := (parsed(path.read_bytes())[_ORIENTATION] or "").strip()) in set(
                "12345678"
            ):
                return turn_between(facts.orientation, int(stated))
    return 1


def sidecar_digest(photo: Path) -> str:
    """Return a digest of all that an export takes from sidecars, or nothing if it takes none."""
    facts = sidecars_description(photo).statements()
    return digest(facts) if facts else ""


def inherited_xmp(photo: Path | None, content: bytes, original: exiv2.Image | None) -> Description:
    """With the `photo`, what its sidecars say outranks its own XMP."""
    embedded = parsed(
        original.xmpPacket().rstrip("\0").encode(errors="replace") if original else b""
    )
    parts = [embedded]
    if (name := embedded[f"{_NOTE}HasExtendedXMP"]) and content.startswith(b"\xff\xd8"):
        parts.append(parsed(jpeg.extended_xmp(content, name)))
    description = Description(None)
    for part in parts:
        part.drop_stale()
        description.take_from(part)
    for sidecar in read_sidecars(photo) if photo else ():
        description.correct_by(sidecar)
    return description
