"""Finds the edits of a photo that was moved, renamed or copied without its journal.

They are copied, and never moved. A photo that has been in its place all along takes nobody's.
"""

import math
import os
from pathlib import Path

from wbapp.edits.mirror import Mirror, Sighting
from wbapp.edits.records import BEGUN, Location, Record, Records, latest, new_time_and_id
from wbapp.edits.values import decision_of, encode
from wbapp.resolving.decision import differences

_CLOCK_TICK = 10_000_000
"""Nanoseconds by which a file system's times may lag the clock."""


def has_begun(records: set[Record]) -> bool:
    return any(record.field == BEGUN for record in records)


class Arrivals:
    def __init__(self, mirror: Mirror, remembered: Records) -> None:
        """`remembered` is what the mirror held for the open folders before their journals came."""
        self._mirror, self._remembered = mirror, remembered
        self._stranded = mirror.stranded()

    def edits_of(
        self, here: Location, now: Sighting, before: Sighting | None, own: set[Record]
    ) -> set[Record]:
        """Return the records to add to a photo's `own`. It was last seen here as `before`."""
        if before is None and has_begun(own):  # It came with its journal.
            return self._left_behind(here, now, own) if self._stranded else set()
        mirror = self._mirror
        sightings = mirror.sightings_of(here.picture)
        if not (source := _moved_from(here, now, sightings)):
            is_only_rewritten = before and not before.has_left
            return set() if is_only_rewritten else _inherited(mirror, here, now, sightings)
        mirror.note({source: sightings[source]._replace(has_left=True)})
        theirs = mirror.records_of(here.picture).get(source, set())
        if before is None:
            return theirs
        # It has come back, or has taken the name of one of its copies.
        if not now.is_of_same_file(before):
            mirror.set_aside(here, before, self._remembered.get(here, set()))
            theirs = self._remembered.get(source, theirs)
        return theirs | _overruling(own | theirs, theirs)

    def _left_behind(self, here: Location, now: Sighting, own: set[Record]) -> set[Record]:
        """Return what it was given while its journal was locked or unplugged."""
        sightings, found = self._mirror.sightings_of(here.picture), set()
        for source, theirs in self._mirror.records_of(here.picture).items():
            if source != here and own <= theirs:
                seen = sightings.get(source)
                is_this_file = seen and seen.changed == now.changed and not source.path.exists()
                until = math.inf if is_this_file else now.changed + _CLOCK_TICK
                found |= {
                    each for each in theirs if each.id in self._stranded and each.time <= until
                }
        return found


def _moved_from(
    here: Location, now: Sighting, sightings: dict[Location, Sighting]
) -> Location | None:
    """Return where this very file was last seen, if that is elsewhere and it is there no more."""
    same = [location for location, seen in sightings.items() if now.is_of_same_file(seen)]
    last = max(same, key=lambda location: sightings[location].since, default=here)
    return None if now.is_of_same_file(Sighting.of(last.path)) else last


def _overruling(merged: set[Record], wanted: set[Record]) -> set[Record]:
    """Return new records that undo what a former file of this name had been given."""
    values = differences(decision_of(latest(merged)), decision_of(latest(wanted)))
    time, name = new_time_and_id(merged)
    return {Record(time, name, field, encode(field, value)) for field, value in values.items()}


def _inherited(
    mirror: Mirror, here: Location, now: Sighting, sightings: dict[Location, Sighting]
) -> set[Record]:
    """Return what its likeliest source had been given by the time that this file arrived."""
    records, arrived = mirror.records_of(here.picture), now.changed + _CLOCK_TICK
    candidates = {}
    for source in (records.keys() | sightings.keys()) - {here}:
        seen, is_gone = sightings.get(source), not os.path.lexists(source.path)
        # A card under a new drive letter, or a file that was renamed on another computer.
        is_this_file = is_gone and (seen is None or seen.changed == now.changed)
        # A file that was here before the app knew the other is the original, and not the copy.
        if not (is_this_file or (seen and seen.since <= arrived)):
            continue
        until = math.inf if is_this_file else arrived
        theirs = {record for record in records.get(source, ()) if record.time <= until}
        likeness = (
            not (seen and seen.has_left),
            bool(seen and seen.modified == now.modified),
            shared_ending(source.path, here.path),
            bool(seen and is_gone and seen.inode == now.inode and seen.modified != now.modified),
            bool(theirs),
            is_gone,
            max((record.time for record in theirs), default=0),
        )
        candidates[likeness, source] = theirs
    if not candidates:
        return set()
    _, source = best = max(candidates)
    # An unplugged drive takes its folders with it, and its photos have not left them.
    if source in sightings and os.path.isdir(source.folder) and not os.path.lexists(source.path):
        mirror.note({source: sightings[source]._replace(has_left=True)})
    return candidates[best]


def shared_ending(first: Path, second: Path) -> int:
    """Count the names at their ends that are alike: a/day/1.jpg and b/day/1.jpg share 2."""
    return len(os.path.commonprefix([first.parts[::-1], second.parts[::-1]]))  # noqa: RUF071
