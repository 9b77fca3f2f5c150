"""Which weights file serves each model. Only headers are read, so torch is not loaded."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from wbapp.errors import WeightsError, describe
from wbapp.system.bundled import shipped_weights

FORMAT_VERSION = 2
NOT_WEIGHTS = "not a wbapp weights file, or cut short"
MODELS = {
    "classifier": "the RAW classifier",
    "rendered": "the classifier for rendered photos",
    "mixed": "the model for mixed light",
    "skin": "the skin finder",
    "faces": "the skin finder's faces",
    "segmenter": "the segmenter",
    "semantic": "the semantic model",
}


class Header(NamedTuple):
    kind: str
    config: dict[str, Any]

    @property
    def model(self) -> str:
        if self.kind == "classifier" and self.config.get("rendered"):
            return "rendered"
        return self.kind.removesuffix(" model")


def read_file(path: Path) -> tuple[Header, bytes]:
    # The library gives metadata only for paths that are valid UTF-8, so its JSON is read here.
    try:
        content = path.read_bytes()
        length = int.from_bytes(content[:8], "little")
        tensors = json.loads(content[8 : 8 + length])
        header = json.loads(tensors.pop("__metadata__")["wbapp"])
        version, kind, config = int(header["format"]), str(header["kind"]), dict(header["config"])
        needed = 8 + length + max(each["data_offsets"][1] for each in tensors.values())
    except OSError as error:
        raise WeightsError(f"{path}: {describe(error)}") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise WeightsError(f"{path}: {NOT_WEIGHTS}") from error
    if version > FORMAT_VERSION:
        raise WeightsError(f"{path}: these weights need a newer wbapp")
    if len(content) != needed or Header(kind, config).model not in MODELS:
        raise WeightsError(f"{path}: {NOT_WEIGHTS}")
    return Header(kind, config), content


class Weights:
    """The shipped weights, with the user's own files in place of those of their kind."""

    def __init__(self, own: Iterable[Path] = ()) -> None:
        self.own: dict[str, Path] = {}
        self._digests: dict[str, str] = {}
        for path in dict.fromkeys(own):
            header, content = read_file(path)
            if rival := self.own.get(header.model):
                raise WeightsError(
                    f"{rival} and {path} are both for {MODELS[header.model]}; choose one"
                )
            self.own[header.model] = path.absolute()
            self._digests[header.model] = hashlib.sha256(content).hexdigest()
        self._own_digests = frozenset((self.own[m], digest) for m, digest in self._digests.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._own_digests == other._own_digests

    def __hash__(self) -> int:
        return hash(self._own_digests)

    def path(self, model: str) -> Path:
        return self.own.get(model) or shipped_weights(model)

    def digest(self, model: str) -> str:
        return self._digests.get(model) or _shipped_digest(model)


@cache
def _shipped_digest(model: str) -> str:
    return hashlib.sha256(shipped_weights(model).read_bytes()).hexdigest()
