"""Photos that were not opened, and that decide what the opened ones get.

A follower must come out the same with its folder, named alone, and after its fix's photo is culled.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.edits.records import OBSERVATION, Location
from wbapp.resolving.decision import UNDECIDED, Decision, Origin
from wbapp.resolving.features import Observation
from wbapp.resolving.pairs import stem_key
from wbapp.shoot.editor_choices import look_beside, same_editor
from wbapp.shoot.finding import originals_in, photos_in
from wbapp.shoot.ledger import Ledger
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.sidecars.beside import Beside
from wbapp.workers.analyser import Analyser

_SAME_SHOOT_SECONDS = 3 * 24 * 3600
"""A shoot ends at a pause of a day, and few last longer than this."""
_STILL_ALIKE_DEGREES = 0.05


class Absent(NamedTuple):
    location: Location
    observation: Observation
    decision: Decision


class Company:
    def __init__(self, ledger: Ledger, edits: SavedEdits, opened: Collection[Path]) -> None:
        self._ledger, self._edits, self._opened = ledger, edits, opened
        self.has_choices = False
        """Other photos of the folders may have been fixed in an editor, in the same shoot."""

    def is_needed(self) -> bool:
        """Say if the rest of the folder may bear on an opened photo that has no fix."""
        ledger, edits = self._ledger, self._edits
        unfixed = [p for p in self._opened if p in ledger.analyses and not ledger.decisions[p].fix]
        fixed = edits.fixed() if unfixed else {}
        stems = {stem_key(location.path) for location in fixed}
        times = [self._taken(location) for location, each in fixed.items() if each.leads]
        times += [None] if self._edits.has_former or self.has_choices else []
        for path in unfixed:
            analysis, saved = ledger.analyses[path], edits.decision(edits.locations[path])
            # A photo with edits of its own has been seen among the rest.
            if any(ledger.decisions[path].grouping) or saved != UNDECIDED:
                return True
            if analysis.facts.taken is None and analysis.camera.is_sensor and 0.0 in times:
                return True  # RAW files with no capture time learn from each other too.
            if (taken := analysis.facts.taken) is not None and (
                stem_key(self._edits.locations[path].path) in stems
                or any(each is None or abs(each - taken) < _SAME_SHOOT_SECONDS for each in times)
            ):
                return True
        return False

    def search_for_choices(self, analyser: Analyser) -> Callable[[], bool]:
        """Return the work that finds `has_choices`, which any thread may do."""
        ledger, edits, folders = self._ledger, self._edits.copy(), self.folders()
        untouched = (path for path in self._opened if not ledger.decisions[path].fix)
        analyses = filter(None, map(ledger.analyses.get, untouched))
        times = [each.facts.taken for each in analyses if each.facts.taken is not None]

        def may_lead(location: Location, beside: Beside) -> bool:
            if beside.taken and not _is_near(beside.taken.seconds, min(times), max(times)):
                return False
            return any(
                not edits.was_handed(location, same_editor(Origin(editor)), setting.numbers)
                for editor, (setting, _) in beside.settings.items()
                if setting and not setting.is_marked
            )

        def search() -> bool:
            known = {(location.folder, location.name) for location in edits.locations.values()}
            for location, numbers in edits.catalogued().items():
                is_ours = edits.was_handed(location, same_editor(Origin.catalogue), numbers)
                if not (is_ours or (location.folder, location.name) in known):
                    return True
            for folder in folders:
                real = os.path.realpath(folder)
                others = [path for path in photos_in(folder) if (real, path.name) not in known]
                found = look_beside(others, analyser).items()
                if any(may_lead(Location(real, path.name, ""), each) for path, each in found):
                    return True
            return False

        return search if times else lambda: False

    def folders(self) -> list[Path]:
        """Return the folders to look in, under the names that they were opened by."""
        names = self._folder_names()
        return [names.get(folder, Path(folder)) for folder in sorted(self._edits.folders)]

    def absent_leaders(self) -> dict[Path, Absent]:
        """Return the leading fixes whose photos have gone or cannot be read, by a made-up path."""
        edits, names = self._edits, self._folder_names()
        here = {edits.locations[path] for path in (*self._ledger.analyses, *self._ledger.waiting)}
        absent = {}
        for location, decision in edits.fixed().items():
            if (
                decision.leads
                and location not in here
                and (stand_in := edits.observation(location))
            ):
                path = names.get(location.folder, Path(location.folder)) / location.name
                absent[path.with_name(f"{path.stem}.{location.picture}")] = Absent(
                    location, stand_in, decision
                )
        return absent

    def provide_for_followers(self, paths: Iterable[Path], *, regrouped: bool = False) -> None:
        """Save with these photos' leading fixes what their followers need."""
        ledger, edits = self._ledger, self._edits
        leading = [path for path in paths if ledger.decisions[path].leads]
        observed = {
            x: ledger.resolution.observation_of(x) for x in leading if x in ledger.resolution
        }
        outdated = {
            edits.locations[path]: {OBSERVATION: each}
            for path, each in observed.items()
            if not _stands(edits.observation(edits.locations[path]), each)
        }
        edits.keep(outdated)
        if (outdated or regrouped) and len(edits.folders) > 1:
            self._link_folders()

    def _link_folders(self) -> None:
        """A second camera's folder may follow a fix in the first's, and be opened alone later."""
        ledger, times, pictures, led = self._ledger, defaultdict(list), defaultdict(set), set()
        for path, result in ledger.resolution.items():
            if (taken := result.alone.facts.taken) is not None:
                folder, _, picture = self._edits.locations[path]
                times[folder].append(taken)
                pictures[folder].add(picture)
                if result.leaders and not result.decision.fix:
                    led.add(folder)
        spans = {folder: (min(own), max(own)) for folder, own in times.items()}
        for folder in led:
            start, end = spans[folder]
            same_shoot = (
                other
                for other, (first, last) in spans.items()
                if max(first - end, start - last) < _SAME_SHOOT_SECONDS
                # A folder of copies is another version of the shoot, and no part of it.
                and pictures[other].isdisjoint(pictures[folder])
            )
            self._edits.link(folder, same_shoot)

    def _taken(self, location: Location) -> float | None:
        stand_in = self._edits.observation(location)
        return float(np.nan_to_num(stand_in.features.time)) if stand_in else None

    def _folder_names(self) -> Mapping[str, Path]:
        locations = self._edits.locations
        some = {locations[path].folder: path for path in self._opened if path in locations}
        return {folder: path.parent for folder, path in some.items() if not os.path.islink(path)}


def others_in(folders: Iterable[Path], known: Collection[Location]) -> list[Path]:
    """Return the folders' photos that are not known already. Any thread may call this."""
    names = defaultdict(set)
    for location in known:
        names[location.folder].add(location.name)
    return [
        path
        for folder in folders
        for path in originals_in(folder, but_for=names[os.path.realpath(folder)])
    ]


def _is_near(taken: float, first: float, last: float) -> bool:
    return first - _SAME_SHOOT_SECONDS < taken < last + _SAME_SHOOT_SECONDS


def _stands(saved: Observation | None, now: Observation) -> bool:
    return bool(
        saved
        and np.allclose(
            [saved.features.time, *saved.gap, *saved.light],
            [now.features.time, *now.gap, *now.light],
            0,
            1e-3,
            True,
        )
    )
