"""The wrong and right renderings that the correction of rendered photos is scored on."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import imagecodecs
import torch
from torch import Tensor

from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.lab.evaluation.lights import unseen_by
from wbapp.lab.training import casts, staging
from wbapp.lab.training.labelled import load_set
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.scenes import Split, find_photos, read_srgb
from wbapp.lab.training.tables import read_table
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Photo

REAL_PAIRS, REAL_MAPPINGS = "real pairs", "real mappings"
_JPEG_QUALITY = 92
_MAPPINGS_FOR_A_PHOTO = 2


@dataclass(frozen=True, eq=False)
class Pair:
    wrong: bytes
    """A file, as a user would bring it."""
    right: Array | None
    """8-bit sRGB, or None if the file is right as it is."""
    group: str = ""


def _as_tensor(srgb: Array) -> Tensor:
    return torch.from_numpy(srgb).permute(2, 0, 1)[None] / 255


def _as_array(encoded: Tensor) -> Array:
    return (encoded[0] * 255).round().byte().permute(1, 2, 0).contiguous().numpy()


def _as_jpeg(encoded: Tensor) -> bytes:
    return bytes(imagecodecs.jpeg8_encode(_as_array(encoded), level=_JPEG_QUALITY))


def _as_small_webp(photo: Array) -> bytes:
    """Return a photo as most of the training photos are stored."""
    small = Photo(photo, named_space("srgb")).fitted(256).pixels
    return bytes(imagecodecs.webp_encode(small, level=75, lossless=False))


def _seed(test: str) -> None:
    """Each test has its own casts, whichever others are run."""
    torch.manual_seed(zlib.crc32(test.encode()))


def _mapped(rights: Sequence[Pair], mappings: Mappings) -> list[Pair]:
    _seed(REAL_MAPPINGS)
    pairs = []
    for pair in [*rights] * _MAPPINGS_FOR_A_PHOTO:
        assert pair.right is not None
        wrong, is_plausible = mappings.spoil(_as_tensor(pair.right))
        if is_plausible:
            pairs.append(replace(pair, wrong=_as_jpeg(wrong)))
    return pairs


def _labelled_sets(
    folder: Path, model: Classifier, mappings: Mappings | None
) -> Iterator[tuple[str, list[Pair]]]:
    balanced, lights = casts.balanced_images(unseen_by(model, load_set(folder)), 64)
    _seed("labelled")
    spoiled, pairs = torch.ones(1, 1, dtype=torch.bool), []
    for image, light in zip(balanced.split(1), lights.split(1), strict=True):
        wrong, right = map(casts.to_encoded, casts.spoil_linear(image, light, spoiled))
        pairs.append(Pair(_as_jpeg(wrong), _as_array(right)))
    yield "made-up casts", pairs
    if mappings:
        yield REAL_MAPPINGS, _mapped(pairs, mappings)


def _photo_sets(
    folder: Path, split: Split | None, mappings: Mappings | None
) -> Iterator[tuple[str, list[Pair]]]:
    paths, listed = find_photos([folder], split), folder / "groups.csv"
    rows = read_table(listed, ["file", "group"]) if listed.exists() else []
    groups = {row.text("file"): row.text("group") for row in rows}
    photos = [read_srgb(path) for path in paths]
    originals = [
        Pair(path.read_bytes(), photo, groups.get(path.name, ""))
        for path, photo in zip(paths, photos, strict=True)
    ]

    def changed(test: str, change: Callable[[Tensor], Tensor]) -> list[bytes]:
        _seed(test)
        return [_as_jpeg(change(_as_tensor(photo))) for photo in photos]

    def with_a_cast(encoded: Tensor) -> Tensor:
        return casts.to_encoded(casts.spoil_photos(encoded, torch.ones(1, 1, dtype=torch.bool))[0])

    yield "untouched photos", [replace(pair, right=None) for pair in originals]
    if any(path.suffix.lower() != ".webp" for path in paths):
        yield "the same as small WebPs", [Pair(_as_small_webp(photo), None) for photo in photos]
    toned = changed("toned", lambda encoded: staging.toned_prints(encoded)[0])
    yield "toned prints", [Pair(content, None) for content in toned]
    yield "made-up casts", list(map(Pair, changed("made up", with_a_cast), photos))
    if mappings:
        yield REAL_MAPPINGS, _mapped(originals, mappings)


def cast_sets(
    folder: Path, split: Split | None, model: Classifier, mappings: Mappings | None
) -> Iterator[tuple[str, list[Pair]]]:
    """Yield each test that a folder of pairs, of labelled images or of photos allows."""
    if (folder / "pairs.csv").exists():
        rows = read_table(folder / "pairs.csv", ["input", "truth"])
        paths = [(folder / row.text("input"), folder / row.text("truth")) for row in rows]
        yield REAL_PAIRS, [Pair(wrong.read_bytes(), read_srgb(right)) for wrong, right in paths]
    elif (folder / "labels.csv").exists():
        yield from _labelled_sets(folder, model, mappings)
    else:
        yield from _photo_sets(folder, split, mappings)
