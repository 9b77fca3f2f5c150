"""Gathers each photo's records: from its journal, the mirror, where it came from, or version 2."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wbapp.decoding.identity import Identity
from wbapp.edits.arrivals import Arrivals, has_begun
from wbapp.edits.former_edits import FormerEdits, Inspector
from wbapp.edits.mirror import Mirror, Sighting, damaged, mirror_path
from wbapp.edits.records import BEGUN, Location, Record, Records, add, missing_from, new_time_and_id
from wbapp.errors import StoreError


@dataclass
class Gathered:
    records: Records = field(default_factory=dict)
    """All those of the folders, for photos that are gone too."""
    trouble: list[str] = field(default_factory=list)
    """A sentence for whatever could not be read."""
    has_former: bool = False
    """Other photos of the folders have edits of an earlier version, which are yet to be read."""


def gather(
    photos: Mapping[Location, Identity],
    folders: Collection[str],
    at_hand: Gathered,
    inspector: Inspector,
) -> Gathered:
    """Add to the records `at_hand`, which are the journals' and those not yet saved."""
    trouble, former = list(at_hand.trouble), None
    try:
        former = FormerEdits(inspector)
    except StoreError as error:
        trouble.append(str(error))

    def through(path: Path | None) -> Gathered:
        gathered = Gathered({}, list(trouble))
        add(gathered.records, at_hand.records)
        with Mirror.open(path) as mirror:
            remembered = _unite(gathered, mirror, folders)
            _receive(gathered, mirror, photos, Arrivals(mirror, remembered), former)
            if mirror.is_damaged:
                gathered.trouble.append(damaged(mirror_path()))
        if former and (edited := former.paths_in(folders)):
            read = {location.path for location in (*gathered.records, *photos)}
            gathered.has_former = any(path not in read and path.exists() for path in edited)
        return gathered

    try:
        return through(mirror_path())
    except StoreError as error:
        if os.path.lexists(mirror_path()):  # Or the data folder is read-only, and holds nothing.
            trouble.append(str(error))
    return through(None)


def _unite(gathered: Gathered, mirror: Mirror, folders: Collection[str]) -> Records:
    """Give the mirror and the gathered records what each lacks. Return what the mirror had."""
    mirrored: Records = {}
    for folder in folders:
        mirrored |= mirror.records_in(folder)
    mirror.add(missing_from(gathered.records, mirrored))
    if mirror.is_damaged:  # The journals may have mended it.
        mirror.is_damaged = False
        for folder in folders:
            mirror.records_in(folder)
    add(gathered.records, mirrored)
    return mirrored


def _receive(
    gathered: Gathered,
    mirror: Mirror,
    photos: Mapping[Location, Identity],
    arrivals: Arrivals,
    former: FormerEdits | None,
) -> None:
    """Give each photo the edits that it arrived with, and note where it is."""
    earlier: dict[Location, Sighting] = {}
    for folder in {location.folder for location in photos}:
        earlier |= mirror.sightings_in(folder)
    received: Records = {}
    sighted: dict[Location, Sighting] = {}
    for location, identity in photos.items():
        if not (now := Sighting.of(location.path)):
            continue
        before, own = earlier.get(location), gathered.records.get(location, set())
        has_stayed = before is not None and before._replace(since=now.since) == now
        unread = former if not has_begun(own) else None
        try:
            found = unread.made_here(location, identity, is_new=not has_stayed) if unread else set()
            if not (found or has_stayed):
                found = arrivals.edits_of(location, now, before, own)
            if not found and unread:
                found = unread.made_elsewhere(location, identity)
        except StoreError as error:
            gathered.trouble.append(str(error))
            continue
        received[location] = found
        if not has_stayed:
            is_old = before and not before.has_left and now.inode == before.inode
            sighted[location] = now._replace(since=before.since) if before and is_old else now
    # While anything is unread, nothing is settled, so that the next opening looks again.
    if not (gathered.trouble or mirror.is_damaged):
        mirror.note(sighted)
        begun = Record(*new_time_and_id(()), BEGUN, "true")
        for location, found in received.items():
            if (all_own := found | gathered.records.get(location, set())) and not has_begun(
                all_own
            ):
                found.add(begun)
    received = missing_from(received, gathered.records)
    mirror.add(received)
    add(gathered.records, received)
