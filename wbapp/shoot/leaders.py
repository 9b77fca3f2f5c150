"""Keeps with each fix what its followers need, so that it leads where its photo is not.

That is after the photo is culled, and in each other folder that it has been opened with.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wbapp.edits.codec import value_of
from wbapp.edits.notes import CHOSEN, OVERRULED
from wbapp.edits.records import ELSEWHERE, NAME, OBSERVATION, Fields, Location, last_time
from wbapp.resolving.decision import UNDECIDED, Decision, differences
from wbapp.resolving.features import Observation
from wbapp.shoot.context import folder_names
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.shoot.state import State

_STILL_ALIKE = 0.002
"""In chromaticity. Two computers' last digits differ, and are not to take turns in the journal."""


class Absent(NamedTuple):
    location: Location
    observation: Observation
    decision: Decision
    notes: dict[str, Any]
    """What else goes when its fix is forgotten."""


class Leaders:
    def __init__(self, state: State, edits: SavedEdits, opened: Collection[Path]) -> None:
        self._state, self._edits, self._opened = state, edits, opened
        self._absent: dict[Path, Absent] = {}
        """With those that have been forgotten since, which an undo brings back."""

    def absent(self) -> dict[Path, Absent]:
        """Return the leading fixes whose photos have gone or cannot be read, by a made-up path."""
        edits, names = self._edits, folder_names(self._edits, self._opened)
        here = {edits.locations[path][:2] for path in (*self._state.analyses, *self._state.waiting)}
        pictures = {picture for _, picture in here}
        observed = [
            at
            for at, held in edits.all_held().items()
            if OBSERVATION in held and at[:2] not in here
        ]
        # Of one picture's records, the last that was changed in its own folder speaks for it.
        latest = {
            at.picture: at
            for at in sorted(
                observed, key=lambda at: (at.copy != ELSEWHERE, last_time(edits.held(at)))
            )
            if not (at.copy == ELSEWHERE and at.picture in pictures)
        }
        absent = {}
        for location in latest.values():
            decision, observation = edits.decision(location), edits.observation(location)
            if decision.leads and observation:
                folder = names.get(location.folder, Path(location.folder))
                folder = (
                    folder / ELSEWHERE / location.picture if location.copy == ELSEWHERE else folder
                )
                # It keeps the stem, by which a RAW and its JPEG pair.
                path = folder / f"{Path(edits.name(location)).stem}.{location.picture}"
                held = edits.held(location)
                notes = {field: value_of(held, field) for field in _private_in(held)}
                absent[path] = Absent(location, observation, decision, notes)
        self._absent |= absent
        return absent

    def keep_up(self, paths: Iterable[Path]) -> None:
        """Save what has changed of these photos' fixes."""
        state, edits, resolution = self._state, self._edits, self._state.resolution
        pictures = {at[:2] for at in edits.locations.values() if at.copy != ELSEWHERE}
        folders = {folder for folder, _ in pictures}
        changes: dict[Location, dict[str, Any]] = defaultdict(dict)
        # With a follower open, all of its folder has been read.
        is_whole = any(not state.decisions[path].fix for path in self._opened if path in resolution)
        for path in (each for each in paths if each in edits.locations):
            location, decision = edits.locations[path], state.decisions[path]
            saved = now = edits.observation(location)
            if not decision.leads:
                now = None
            elif path in self._absent:
                now = self._absent[path].observation
            elif path in resolution:
                now = resolution.observation_of(path)
            if not _stands(saved, now, with_gap=is_whole):
                changes[location][OBSERVATION] = now
                if path in self._absent:
                    forgotten = dict.fromkeys(_private_in(edits.held(location)))
                    changes[location] |= self._absent[path].notes if now else forgotten
            if len(folders) > 1 and path in resolution.grouping.rows:
                for at, values in self._copies(path, now, folders, pictures).items():
                    changes[at] |= values
        edits.keep(changes)

    def _copies(
        self, path: Path, now: Observation | None, folders: set[str], pictures: set[tuple[str, str]]
    ) -> dict[Location, dict[str, Any]]:
        """Return the changes to a fix's copies in the other folders."""
        edits, changes, own = self._edits, {}, self._edits.locations[path]
        led = (
            {edits.locations[each].folder for each in self._state.resolution.led_by(path)}
            if now
            else ()
        )
        for folder in folders if own.copy == ELSEWHERE else folders - {own.folder}:
            at = Location(folder, own.picture, ELSEWHERE)
            # A folder of copies is another version of the shoot, and no part of it.
            is_led = folder in led and at[:2] not in pictures
            wanted = (
                Decision(**self._state.decisions[path].for_another_folder())
                if is_led
                else UNDECIDED
            )
            values = differences(edits.decision(at), wanted)
            if not _stands(edits.observation(at), now if is_led else None, with_gap=True):
                values[OBSERVATION] = now if is_led else None
            changes[at] = values
        return changes


def _private_in(held: Fields) -> list[str]:
    return [field for field in held if field.partition(" ")[0] in (NAME, CHOSEN, OVERRULED)]


def _stands(saved: Observation | None, now: Observation | None, *, with_gap: bool) -> bool:
    """Opened without its folder, a photo lacks the neighbours that its gap was found among."""
    if not (saved and now):
        return saved is now
    first, second = (
        [x.features.time, *x.light, *(x.gap if with_gap else ())] for x in (saved, now)
    )
    return bool(np.allclose(first, second, rtol=0, atol=_STILL_ALIKE, equal_nan=True))
