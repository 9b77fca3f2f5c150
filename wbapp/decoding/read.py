"""Opens any photo. Decoders can crash, so the app calls this in a process of their own."""

import io
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rawpy
import tifffile
from PIL import UnidentifiedImageError

from wbapp.decoding.completeness import CUT_SHORT, raw_page
from wbapp.decoding.raw.source import RawSource
from wbapp.decoding.rendered.source import RenderedSource
from wbapp.errors import PhotoError, UserError
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.photo import Source

_RENDERED_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
# Panasonic, Olympus, Fujifilm, Minolta, Sigma, and Canon's CRW, CR2 and CR3.
_RAW_SIGNATURE = re.compile(
    rb"IIU\0|IIR[OS]|MMOR|FUJIFILM|\0MRM|FOVb|II.{4}HEAPCCDR|II\*\0.{4}CR|.{4}ftypcrx", re.DOTALL
)
# Only some libraries raise MemoryError.
_OUT_OF_MEMORY = re.compile(
    "(out of|insufficient|not enough|allocate) memory|bad_alloc|memory.?alloc|alloc.* failed"
    "|failed to (allocate|map)|can't start new thread",
    re.IGNORECASE,
)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn whatever a decoder raises into a message that names the cause."""
    try:
        yield
    except (PhotoError, MemoryError):
        raise
    except UserError as error:
        raise PhotoError(str(error)) from error
    except rawpy.LibRawFileUnsupportedError as error:
        raise PhotoError("not a RAW format that can be read, or cut short") from error
    except rawpy.LibRawUnsufficientMemoryError as error:
        raise MemoryError from error
    except rawpy.LibRawTooBigError as error:
        raise PhotoError("it is larger than the RAW decoder's limit") from error
    except UnidentifiedImageError as error:
        raise PhotoError("not a photo in a format that can be read, or cut short") from error
    except Exception as error:  # Each decoder has types of its own for bad input.
        if _OUT_OF_MEMORY.search(str(error)):
            raise MemoryError from error
        if isinstance(error, OSError) and error.errno:
            raise
        raise PhotoError(CUT_SHORT) from error


def open_source(path: Path, *, whole: bool = False) -> Source:
    """Say `whole` if all of its pixels will be wanted, so that a JPEG is decoded only once."""
    with plain_errors():
        if not stat.S_ISREG(path.stat().st_mode):
            raise PhotoError("not a file")
        if not (content := path.read_bytes()):
            raise PhotoError("the file is empty")
        if (suffix := path.suffix.lower()) == ".eip" and content.startswith(b"PK"):
            raise PhotoError("it is a Capture One package; unpack it there, or unzip it")
        is_raw, is_dng = _raw_kind(content, suffix)
        if is_raw:
            return RawSource(content, suffix, is_dng=is_dng)
        return RenderedSource(content, whole=whole)


def _raw_kind(content: bytes, suffix: str) -> tuple[bool, bool]:
    """The content decides. Most RAW files are TIFFs whose first image is only a thumbnail."""
    if _RAW_SIGNATURE.match(content):
        return True, False
    named_raw = suffix in RAW_SUFFIXES and not content.startswith(_RENDERED_SIGNATURES)
    if content[:4] not in (b"II*\0", b"MM\0*"):
        return named_raw, False
    try:
        tiff = tifffile.TiffFile(io.BytesIO(content))
        return named_raw or raw_page(tiff) is not None, tiff.is_dng
    except Exception:  # Some makers' TIFFs are such that only LibRaw reads them.
        if not named_raw:
            raise
        return True, False
