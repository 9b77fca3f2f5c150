"""What the app writes into the XMP of its exports, so that it knows them again."""

import hashlib
import re
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

_FIELD = re.compile(rb"wbapp:([A-Z][a-z]+)(?:=\"|='|>)((?:[0-9a-f]{16})+)")
_REACH = 2**18
_UNSEALED = b"0" * 16
_EXPORT_SUFFIXES = (".jpg", ".jpeg", ".tif", ".tiff", ".png", ".dng")


@dataclass(frozen=True)
class Stamp:
    """Hexadecimal digits: digests of 16, but for `lights`."""

    stamp: str
    """Of the source file, the options, and what the user decided."""
    result: str = ""
    """Of the source file, the options, and all of the edit but its lights."""
    lights: str = ""
    """Those that were divided out."""
    options: str = ""
    photo: str = ""
    """Of the source's picture."""
    release: str = ""
    """Of the app's version and shipped weights."""
    copy: str = ""
    """Only a hand-off's copy has one."""
    seal: str = _UNSEALED.decode()
    """Of the export's own bytes, with zeros here."""

    def fields(self) -> dict[str, str]:
        return {name.title(): value for name, value in asdict(self).items() if value}


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def read_stamp(path: Path) -> Stamp | None:
    """Return the stamp of a file that the app exported, and None for any other."""
    if path.suffix.lower() not in _EXPORT_SUFFIXES or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            head = file.read(_REACH)
    except OSError:
        return None
    found = {name.decode().lower(): value.decode() for name, value in _FIELD.findall(head)}
    known = {name: found.get(name, "") for name in Stamp.__dataclass_fields__}
    return Stamp(**known) if known["stamp"] and known["seal"] else None


def sealed(content: bytes | memoryview) -> bytearray:
    """Return an export with the digest of its own bytes in its stamp."""
    result = bytearray(content)
    _put_seal(result, hashlib.sha256(result).hexdigest()[:16].encode())
    return result


def is_as_written(path: Path) -> bool:
    """Say if the app wrote this file, and nobody has retouched, rated or captioned it since."""
    if not (stamp := read_stamp(path)) or path.is_symlink():
        return False
    content = bytearray(path.read_bytes())
    _put_seal(content, _UNSEALED)
    return hashlib.sha256(content).hexdigest()[:16] == stamp.seal


def _put_seal(content: bytearray, seal: bytes) -> None:
    start = next(each.start(2) for each in _FIELD.finditer(content) if each[1] == b"Seal")
    content[start : start + len(seal)] = seal
    if content.startswith(b"\x89PNG"):  # Whose chunks each end in a checksum.
        chunk = content.rfind(b"iTXtXML:com.adobe.xmp", 0, start)
        end = chunk + 4 + int.from_bytes(content[chunk - 4 : chunk])
        content[end : end + 4] = zlib.crc32(content[chunk:end]).to_bytes(4)
