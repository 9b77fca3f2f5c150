"""One shoot's share of the saved edits. Every new record is made here."""

import copy
import os
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from wbapp.decoding.identity import Identity
from wbapp.edits.choices import BALANCE_FIELDS, balance_of, overruling, with_choices
from wbapp.edits.codec import encode, value_of
from wbapp.edits.migrations.version_2 import Inspector
from wbapp.edits.records import (
    NAME,
    OBSERVATION,
    Fields,
    Location,
    Record,
    Records,
    merged,
    new_stamp,
)
from wbapp.edits.store import EditStore, Loaded
from wbapp.resolving.decision import Decision, differences
from wbapp.resolving.features import Observation
from wbapp.shoot.history import Step


class Reading(NamedTuple):
    loaded: Loaded
    began: int
    """By the monotonic clock."""
    gone: set[Location]
    """Fixed photos whose names are no longer in their folders."""


class SavedEdits:
    def __init__(self, store: EditStore, inspector: Inspector, *, saves: bool) -> None:
        self.store, self.saves, self._inspector = store, saves, inspector
        self.locations: dict[Path, Location] = {}
        """A file that has gone keeps its own, so that edits made meanwhile wait for its return."""
        self.trouble: list[str] = []
        self.has_former = False
        self.gone: set[Location] = set()
        self._held: Records = {}
        self._made: list[tuple[float, Records]] = []
        """The records that a reading which is under way may not have met."""

    @property
    def folders(self) -> set[str]:
        return {location.folder for location in self.locations.values()}

    def load(self, files: Mapping[Path, Identity], folders: set[str]) -> Reading:
        """Read the edits of these files, for `take_in`. Any thread may call this."""
        began = time.monotonic_ns()
        loaded = self.store.load(files, folders, self._inspector, mends=self.saves)
        taken = {(at.folder, path.name) for path, at in loaded.locations.items()}

        def is_gone(location: Location, name: str | None) -> bool:
            is_there = name and os.path.lexists(Path(location.folder, name))
            # An unplugged drive's photos have not been culled.
            return (location.folder, name) in taken or (
                not is_there and os.path.isdir(location.folder)
            )

        present = set(loaded.locations.values())
        absent = (
            (x, y) for x, y in loaded.records.items() if OBSERVATION in y and x not in present
        )
        return Reading(loaded, began, {x for x, held in absent if is_gone(x, value_of(held, NAME))})

    def take_in(self, reading: Reading) -> dict[Location, Decision]:
        """Return the earlier decision of each photo with news. The journal is the truth."""
        loaded, earlier = reading.loaded, self._held
        self.trouble, self.has_former, self.gone = loaded.trouble, loaded.has_former, reading.gone
        self.locations |= loaded.locations
        self._made = [(when, own) for when, own in self._made if when >= reading.began]
        # A folder that is unplugged says nothing.
        read = {location.folder for location in (*loaded.locations.values(), *loaded.records)}
        self._held = dict(loaded.records)
        unread = {
            x: y
            for x, y in earlier.items()
            if x.folder not in read or loaded.trouble or not loaded.locations
        }
        for more in (unread, *(own for _, own in self._made)):
            self._held |= {x: merged(self.held(x), fields) for x, fields in more.items()}
        before = {x: earlier.get(x, {}) for x in self._held.keys() | earlier.keys()}
        return {x: with_choices(held) for x, held in before.items() if held != self.held(x)}

    def decision(self, location: Location) -> Decision:
        return with_choices(self.held(location))

    def held(self, location: Location) -> Fields:
        return self._held.get(location, {})

    def all_held(self) -> Mapping[Location, Fields]:
        return self._held

    def copy(self) -> "SavedEdits":
        """Return one that no later change reaches."""
        other = copy.copy(self)
        other.locations, other._held, other._made = dict(self.locations), dict(self._held), []
        return other

    def observation(self, location: Location) -> Observation | None:
        return value_of(self.held(location), OBSERVATION)

    def name(self, location: Location) -> str:
        return value_of(self.held(location), NAME) or location.picture

    def fixed(self) -> dict[Location, Decision]:
        """Return the folders' photos that have a fix, whether or not they are still there."""
        likely = (
            x
            for x, held in self._held.items()
            if any(y.startswith(("fix", "chosen")) for y in held)
        )
        return {x: decision for x in likely if (decision := self.decision(x)).fix}

    def keep_step(self, step: Step) -> None:
        """Most photos of a large step share their decisions, so each pair is compared once."""
        compared: dict[tuple[int, int], dict[str, Any]] = {}
        changes = {}
        for path, after in step.after.items():
            if (pair := (id(step.before[path]), id(after))) not in compared:
                compared[pair] = differences(step.before[path], after)
            if (values := compared[pair]) and (location := self.locations.get(path)):
                # An editor's choice hides what these fields hold, so all of them are saved.
                if not values.keys().isdisjoint(BALANCE_FIELDS) and (
                    notes := overruling(self.held(location))
                ):
                    values = values | balance_of(after) | notes
                changes[location] = values
        self.keep(changes)

    def keep(
        self, changes: Mapping[Location, Mapping[str, Any]], *, in_any_case: bool = False
    ) -> None:
        """Give fields new values. A shoot that does not save only holds them, as a rule."""
        time_now, name = new_stamp(map(self.held, changes))

        @lru_cache(None, typed=True)
        def record(field: str, value: Any) -> Record:
            return Record(time_now, name, encode(field, value))

        new = {
            at: {x: record(x, y) for x, y in values.items()}
            for at, values in changes.items()
            if values
        }
        self._held |= {location: self.held(location) | fields for location, fields in new.items()}
        if new and (self.saves or in_any_case):
            self.store.keep(new, self.gone.intersection(new))
        # Only the last of a drag's changes to the same fields can matter.
        if self._made and _shape(self._made[-1][1]) == _shape(new):
            self._made.pop()
        self._made += [(time.monotonic_ns() if self.saves else float("inf"), new)] if new else []


def _shape(records: Records) -> dict[Location, object]:
    return {location: fields.keys() for location, fields in records.items()}
