"""What tells two bodies of one model apart. Some makers state no serial but an internal one."""

import re

import exiv2

_INTERNAL = {("Panasonic", 0x25), ("OlympusEq", 0x101), ("OlympusEq", 0x102)}
_SONYS_BLOCK = {("Sony1", 0x9050), ("Sony2", 0x9050)}
# Models, and where that block holds their serial, as ExifTool's documentation of it has them. In
# any other model the same bytes may differ from frame to frame, so none is guessed.
_SONYS_PLACES = {
    "ILCE-(6700|7CM2|7CR)|ZV-E1|ILME-FX2": slice(0x38, 0x3E),
    "ILCE-1": slice(0x8A, 0x90),
    "ILCE-(6[1345]00|6[14]00A|6600|7C|7M[34]|7RM[2-5]A?|7SM[23]|9|9M2)": slice(0x88, 0x8E),
    "ILCA-99M2|ILME-FX3|ZV-E10": slice(0x88, 0x8E),
    "SLT-.*|ILCA-(68|77M2)": slice(0xF0, 0xF5),
    "ILCE-(3[05]00|5[01]00|6000|7|7M2|7R|7S|QX1)|NEX-(3N|5R|5T|6|F3)": slice(0x7C, 0x80),
}
_NEWEST = "ILCE-(1M2|7M5)", slice(0x38, 0x3E)
"""Their block has that layout only if it begins with five zeros."""
_DECIPHERED = {pow(byte, 3, 249) if byte < 249 else byte: byte for byte in range(256)}


def internal_serial(image: exiv2.Image | None, model: str) -> str:
    place = next((at for models, at in _SONYS_PLACES.items() if re.fullmatch(models, model)), None)
    for datum in image.exifData() if image else ():
        tag = datum.groupName(), datum.tag()
        if tag in _INTERNAL and (serial := _stored(datum).replace(b"\0", b"").strip()):
            return serial.decode("ascii", "backslashreplace")
        if tag in _SONYS_BLOCK and re.fullmatch(_NEWEST[0], model):
            place = _NEWEST[1] if _stored(datum).startswith(bytes(5)) else None
        if place and tag in _SONYS_BLOCK and any(serial := _stored(datum)[place]):
            return bytes(_DECIPHERED[byte] for byte in serial).hex()
    return ""


def _stored(datum: exiv2.Exifdatum) -> bytes:
    if datum.typeId() == exiv2.TypeId.asciiString:
        return datum.toString().encode(errors="surrogateescape")
    return bytes(int(number) % 256 for number in re.findall("[0-9]+", datum.toString()))
