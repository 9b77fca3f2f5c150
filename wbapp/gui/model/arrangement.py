"""Which of the shoot's photos are shown, and in what order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wbapp.shoot.entry import Entry
from wbapp.shoot.shoot import Shoot

STATES: dict[str, Callable[[Entry], bool]] = {
    "All photos": lambda entry: True,
    "Worth a look": lambda entry: entry.needs_a_look,
    "Edited": lambda entry: entry.decision.edited and not entry.decision.accepted,
    "Accepted": lambda entry: entry.decision.accepted,
    "Untouched": lambda entry: not entry.decision.edited,
    "Mixed light": lambda entry: entry.mixture is not None,
    "With people": lambda entry: bool(entry.skin or entry.faces),
}
KINDS = {"RAW and JPEG": None, "RAW": True, "JPEG and others": False}


def camera_of(entry: Entry) -> str:
    facts = entry.alone.facts if entry.alone else None
    return (facts and facts.camera_name) or "Unknown camera"


@dataclass(frozen=True)
class Arrangement:
    state: str = "All photos"
    camera: str = ""
    is_raw: bool | None = None
    by_doubt: bool = False
    least_stars: int = 0
    stars: Mapping[Path, int] = field(default_factory=dict, compare=False)
    """Each photo's rating, as it was when that filter was chosen."""

    @property
    def filters(self) -> bool:
        return self != Arrangement(by_doubt=self.by_doubt)

    def of(self, shoot: Shoot) -> list[Entry]:
        """A JPEG lies hidden behind its RAW, unless JPEGs are asked for."""
        in_order = [entry for scene in shoot.scenes for entry in scene]
        in_order += [entry for entry in shoot if not entry.scene]
        shown = [entry for entry in in_order if self._admits(entry)]
        if self.by_doubt:
            shown.sort(
                key=lambda e: (e.needs_a_look, e.result.doubt if e.result else -1), reverse=True
            )
        return shown

    def _admits(self, entry: Entry) -> bool:
        if self.is_raw is None:
            fits = entry.raw is None
        else:
            fits = entry.alone is not None and entry.alone.camera.is_sensor == self.is_raw
        fits = fits and self.stars.get(entry.path, 0) >= self.least_stars
        return fits and STATES[self.state](entry) and self.camera in ("", camera_of(entry))
