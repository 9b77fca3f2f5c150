"""One photo of a shoot."""

from collections.abc import Mapping
from pathlib import Path

from wbapp.colour.lights import Light
from wbapp.decoding.identity import Identity
from wbapp.photos.skin import Face, Skin
from wbapp.rendering.edit import Edit
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Amounts, Decision
from wbapp.resolving.result import Result
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.state import State
from wbapp.shoot.verdicts import verdict_on
from wbapp.workers.analyser import Request

_CLEAR_FACE = 0.05


class Entry:
    """It holds nothing, and always reads as the photo is now. Hand other threads its `result`."""

    __slots__ = "_entries", "_state", "path", "source"

    def __init__(self, source: PhotoFile, state: State, entries: Mapping[Path, "Entry"]) -> None:
        self.source, self.path = source, source.path
        self._state, self._entries = state, entries

    def __repr__(self) -> str:
        return f"Entry({str(self.path)!r})"

    @property
    def identity(self) -> Identity | None:
        """None if the file cannot be read."""
        return self._state.identities.get(self.path)

    @property
    def decision(self) -> Decision:
        return self._state.decisions[self.path]

    @property
    def request(self) -> Request | None:
        return self._state.requests.get(self.path)

    @property
    def waiting(self) -> bool:
        return self.path in self._state.waiting

    @property
    def error(self) -> Exception | None:
        return self._state.errors.get(self.path)

    @property
    def alone(self) -> Analysis | None:
        """Its analysis without the evidence of other photos."""
        return self._state.analyses.get(self.path)

    @property
    def taken(self) -> float | None:
        return alone.facts.taken if (alone := self.alone) else None

    @property
    def result(self) -> Result | None:
        """None until it is analysed. So are the parts of it below."""
        return self._state.result(self.path)

    @property
    def analysis(self) -> Analysis | None:
        return result.analysis if (result := self.result) else None

    @property
    def edit(self) -> Edit | None:
        return result.edit if (result := self.result) else None

    @property
    def applied(self) -> Light | None:
        return result.applied if (result := self.result) else None

    @property
    def mixture(self) -> Mixture | None:
        return result.mixture if (result := self.result) else None

    @property
    def skin(self) -> Skin | None:
        return alone.estimate.skin if (alone := self.alone) else None

    @property
    def faces(self) -> tuple[Face, ...]:
        return alone.estimate.faces if (alone := self.alone) else ()

    @property
    def has_clear_face(self) -> bool:
        """Its largest is large enough to judge a balance on."""
        return bool(self.faces) and self.faces[0].width >= _CLEAR_FACE

    @property
    def needs_a_look(self) -> bool:
        return result.needs_a_look if (result := self.result) else False

    @property
    def verdict(self) -> str:
        return verdict_on(result) if (result := self.result) else ""

    @property
    def scene(self) -> int:
        """From 1, or 0 until it has been grouped. It stays while the photo is analysed anew."""
        return self._state.resolution.scene_of(self.path)

    @property
    def amounts_around(self) -> Amounts:
        """The strength and warmth of the untouched photos around it."""
        return self._state.resolution.amounts_around(self.path)

    @property
    def raw(self) -> "Entry | None":
        """The other half, of a RAW and the JPEG that was saved with it."""
        return self._entries[raw] if (raw := self._state.resolution.raw_of(self.path)) else None

    @property
    def jpeg(self) -> "Entry | None":
        return self._entries[jpeg] if (jpeg := self._state.resolution.jpeg_of(self.path)) else None

    @property
    def with_jpeg(self) -> list["Entry"]:
        return [self, jpeg] if (jpeg := self.jpeg) else [self]
