"""One shoot's share of the saved edits: which record holds for each field of each photo."""

import copy
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from wbapp.decoding.identity import Identity
from wbapp.edits.choices import BALANCE_FIELDS, balance_of, fix_record, with_choices
from wbapp.edits.editor_fields import CATALOGUED, CHOSEN, HANDED, Numbers
from wbapp.edits.former_edits import Inspector
from wbapp.edits.records import (
    BEGUN,
    LED_FROM,
    OBSERVATION,
    Fields,
    Location,
    Record,
    Records,
    latest,
    new_time_and_id,
)
from wbapp.edits.store import EditStore
from wbapp.edits.values import decode, encode, value_of
from wbapp.resolving.decision import Decision, Origin, differences
from wbapp.resolving.features import Observation
from wbapp.shoot.history import Step


@dataclass(frozen=True)
class Loaded:
    locations: dict[Path, Location]
    folders: set[str]
    held: dict[Location, Fields]
    passed_on: set[Location]
    """Former names of photos that have been renamed, and have taken their fixes along."""
    culled: set[Location]
    """Fixed photos that are gone from folders which are still there."""
    trouble: list[str]
    has_former: bool
    handed: dict[tuple[str, str], set[tuple[str, Numbers]]] = field(default_factory=dict)
    """All the balances that editors were ever given, with their fields, by folder and name."""


class SavedEdits:
    def __init__(self, store: EditStore, inspector: Inspector, *, saves: bool) -> None:
        self.store, self.saves, self._inspector = store, saves, inspector
        self.locations: dict[Path, Location] = {}
        """A file that has gone keeps its own, so that edits made meanwhile wait for its return."""
        self._last = Loaded({}, set(), {}, set(), set(), [], has_former=False)
        self._held: dict[Location, Fields] = {}

    @property
    def folders(self) -> set[str]:
        """Those of the photos, and those whose fixes they follow."""
        return self._last.folders

    @property
    def trouble(self) -> list[str]:
        return self._last.trouble

    @property
    def culled(self) -> set[Location]:
        return self._last.culled

    @property
    def has_former(self) -> bool:
        return self._last.has_former

    def load(self, files: Mapping[Path, Identity]) -> Loaded:
        """Read the edits of these files, for `take_in`. Any thread may call this."""
        real = cache(os.path.realpath)
        locations = {
            path: Location.of(path, identity.picture, real(path.parent))
            for path, identity in files.items()
        }
        photos = {location: files[path] for path, location in locations.items()}
        own = {location.folder for location in photos}
        folders = own | self.folders
        gathered = self.store.load(photos, folders, self._inspector, mends=self.saves)
        linked = {each for folder in own for each in _led_from(folder, gathered.records)}
        if not linked <= folders:
            folders |= linked
            gathered = self.store.load(photos, folders, self._inspector, mends=self.saves)
        held = {location: latest(records) for location, records in gathered.records.items()}
        passed_on = _passed_on(gathered.records, held, photos)
        absent = (each for each in held if each not in photos and _has_fix(held[each]))
        culled = _culled(absent, photos)
        trouble = list(dict.fromkeys(gathered.trouble))
        has_former, handed = gathered.has_former, _handed(gathered.records)
        return Loaded(locations, folders, held, passed_on, culled, trouble, has_former, handed)

    def take_in(self, loaded: Loaded) -> set[Location]:
        """Return where there is news. What was decided here meanwhile is newer, and stays."""
        self._last, news = loaded, set()
        self.locations |= loaded.locations
        for location, fields in loaded.held.items():
            if fields != (known := self._held.get(location, {})):
                self._held[location] = latest([*fields.values(), *known.values()])
                if self._held[location] != known:
                    news.add(location)
        return news

    def decision(self, location: Location) -> Decision:
        return with_choices(self.held(location))

    def held(self, location: Location) -> Fields:
        return self._held.get(location, {})

    def was_handed(self, location: Location, editors: Iterable[Origin], numbers: Numbers) -> bool:
        handed = self._last.handed.get((location.folder, location.name), ())
        return any((HANDED[editor], numbers) in handed for editor in editors)

    def catalogued(self) -> dict[Location, Numbers]:
        """Return the balances that Lightroom's plug-in has told of."""
        told = {location: value_of(held, CATALOGUED) for location, held in self._held.items()}
        return {location: numbers for location, numbers in told.items() if numbers}

    def copy(self) -> "SavedEdits":
        """Return one that no later change reaches."""
        other = copy.copy(self)
        other.locations, other._held = dict(self.locations), dict(self._held)
        return other

    def observation(self, location: Location) -> Observation | None:
        return value_of(self._held.get(location, {}), OBSERVATION)

    def fixed(self) -> dict[Location, Decision]:
        """Return the folders' photos that have a fix, whether or not they are still there."""
        return {
            location: with_choices(fields)
            for location, fields in self._held.items()
            if _has_fix(fields) and location not in self._last.passed_on
        }

    def link(self, folder: str, others: Iterable[str]) -> None:
        """Note that a folder's photos follow fixes in others. All may be moved together."""
        location = Location.of_folder(folder)
        known = set(value_of(self._held.get(location, {}), LED_FROM) or ())
        drive = os.path.splitdrive(folder)[0]
        reachable = (other for other in others if os.path.splitdrive(other)[0] == drive)
        wanted = {Path(os.path.relpath(other, folder)).as_posix() for other in reachable}
        if not wanted <= known:
            self.keep({location: {LED_FROM: tuple(sorted(known | wanted))}})

    def keep_step(self, step: Step) -> None:
        """Most photos of a large step share their decisions, so each pair is compared once."""
        compared: dict[tuple[int, int], dict[str, Any]] = {}
        changes = {}
        for path, after in step.after.items():
            if (pair := (id(step.before[path]), id(after))) not in compared:
                compared[pair] = differences(step.before[path], after)
            if (values := compared[pair]) and (location := self.locations.get(path)):
                # An editor's choice hides what these fields hold, so all of them are saved.
                has_choices = not self.held(location).keys().isdisjoint(CHOSEN.values())
                is_whole = has_choices and not values.keys().isdisjoint(BALANCE_FIELDS)
                changes[location] = values | balance_of(after) if is_whole else values
        self.keep(changes)

    def note(self, location: Location, records: Collection[Record]) -> None:
        """Take in what an editor's files say. It counts even in a shoot that is not saved."""
        new = latest(records)
        self._held[location] = self.held(location) | new
        if self.saves:
            self.store.keep({location: new})

    def keep(self, changes: Mapping[Location, Mapping[str, Any]]) -> None:
        """Save new values of some fields. The photos' other fields are not touched."""
        if not (self.saves and changes):
            return
        known = [self._held.get(location, {}) for location in changes]
        time, name = new_time_and_id(record for fields in known for record in fields.values())

        @lru_cache(None, typed=True)
        def record(field: str, value: Any) -> Record:
            return Record(time, name, field, encode(field, value))

        new = {}
        for (location, values), fields in zip(changes.items(), known, strict=True):
            new[location] = {field: record(field, value) for field, value in values.items()}
            # If some edits could not be read, the next opening is to look for them again.
            if BEGUN not in fields and not self.trouble:
                new[location][BEGUN] = record(BEGUN, True)
            self._held[location] = fields | new[location]
        self.store.keep(new)


def _has_fix(held: Fields) -> bool:
    return fix_record(held) is not None and with_choices(held).fix is not None


def _handed(records: Records) -> dict[tuple[str, str], set[tuple[str, Numbers]]]:
    handed, fields = defaultdict(set), set(HANDED.values())
    for location, own in records.items():
        for record in own:
            if record.field in fields and (value := decode(record.field, record.value)):
                handed[location.folder, location.name].add((record.field, value.numbers))
    return dict(handed)


def _led_from(folder: str, records: Records) -> list[str]:
    others = value_of(latest(records.get(Location.of_folder(folder), ())), LED_FROM) or ()
    return [os.path.realpath(os.path.join(folder, other)) for other in others]


def _culled(absent: Iterable[Location], present: Iterable[Location]) -> set[Location]:
    taken = {(location.folder, location.name) for location in present}
    own_folders = {folder for folder, _ in taken}

    def is_only_unplugged(folder: str) -> bool:
        return not os.path.isdir(folder) and (folder in own_folders or not own_folders)

    return {
        location
        for location in absent
        if (location.folder, location.name) in taken
        or not (is_only_unplugged(location.folder) or os.path.lexists(location.path))
    }


def _passed_on(
    records: Records, held: Mapping[Location, Fields], present: Mapping[Location, object]
) -> set[Location]:
    """Of the names that have had one fix, it belongs to those in use, or else to the last."""
    holders, fields_with_fixes = defaultdict(list), {"fix", *CHOSEN.values()}
    for location, own in records.items():
        for record in own:
            if record.field in fields_with_fixes:
                holders[location.picture, record].append(location)

    def rank(location: Location) -> tuple[bool, int, Location]:
        return location in present, max(held[location].values()).time, location

    return {
        location
        for location, fields in held.items()
        if location not in present and (fix := fix_record(fields))
        if location != max(holders[location.picture, fix], key=rank)
    }
