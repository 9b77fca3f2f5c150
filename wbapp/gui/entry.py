"""One photo of the open shoot."""

from dataclasses import dataclass, replace
from pathlib import Path

from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.shoot.finding import Found
from wbapp.shoot.reading import Reading, Taste
from wbapp.shoot.store import Saved


@dataclass(eq=False)
class Entry:
    """Changed on the GUI thread only. Workers are handed its immutable parts."""

    source: Found
    saved: Saved
    alone: Reading | None = None
    in_series: Reading | None = None
    thumbnail: Photo | None = None
    error: str | None = None

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def reading(self) -> Reading | None:
        return self.in_series or self.alone

    @property
    def needs_a_look(self) -> bool:
        reviewed = self.saved.accepted or self.saved.edit is not None
        return self.reading is not None and self.reading.doubt >= 1 and not reviewed

    def record(self, reading: Reading) -> None:
        """The first estimate stands, so that a photo does not shift when the second arrives."""
        if self.alone is None:
            # A mask for each photo would make memory grow with the shoot.
            self.alone = replace(reading, estimate=replace(reading.estimate, mask=None))
        if not self.saved.fits(reading.facts):
            self.saved = Saved()

    def edit(self, taste: Taste) -> Edit | None:
        """Return the user's own edit or else the app's, or None until the photo is read."""
        return (self.saved.edit or taste.edit(self.reading)) if self.reading else None
