"""Context photos: those that were not opened, and that decide what the opened ones get.

A follower must come out the same with its folder, named alone, and after its fix's photo is culled.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import numpy as np

from wbapp.editors.beside import Beside
from wbapp.edits.choices import is_old
from wbapp.edits.records import Fields
from wbapp.resolving.decision import UNDECIDED
from wbapp.resolving.pairs import stem_key
from wbapp.resolving.regression import DAY_SECONDS
from wbapp.shoot.editor_choices import read_sidecars_of, settings_of
from wbapp.shoot.finding import originals_in, photos_in
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.shoot.state import State
from wbapp.workers.analyser import Analyser

_SAME_SHOOT_SECONDS = 2 * DAY_SECONDS
"""A fix reaches for a day, and cameras' clocks may be set to zones a day apart."""


class Context:
    def __init__(self, state: State, edits: SavedEdits, opened: Collection[Path]) -> None:
        self._state, self._edits, self._opened = state, edits, opened
        self.has_choices = False
        """Other photos of the folders may have been fixed in an editor, in the same shoot."""

    def is_needed(self) -> bool:
        """Say if the rest of the folder may bear on an opened photo that has no fix."""
        state, edits = self._state, self._edits
        unfixed = [p for p in self._opened if p in state.analyses and not state.decisions[p].fix]
        fixed = edits.fixed() if unfixed else {}
        stems = {stem_key(Path(location.folder, edits.name(location))) for location in fixed}
        leaders = [edits.observation(location) for location, each in fixed.items() if each.leads]
        is_unknown = None in leaders or edits.has_former or self.has_choices
        times = np.array([each.features.time for each in leaders if each])
        for path in unfixed:
            analysis, location = state.analyses[path], edits.locations[path]
            # A photo with edits of its own has been seen among the rest.
            if any(state.decisions[path].grouping) or edits.decision(location) != UNDECIDED:
                return True
            if (taken := analysis.facts.taken) is None:
                # RAW files with no capture time learn from each other too.
                if analysis.camera.is_sensor and np.isnan(times).any():
                    return True
            elif (
                is_unknown
                or stem_key(Path(location.folder, path.name)) in stems
                or (np.abs(times - taken) < _SAME_SHOOT_SECONDS).any()
            ):
                return True
        return False

    def search_for_choices(self, analyser: Analyser) -> Callable[[], bool]:
        """Return the work that finds `has_choices`, which any thread may do."""
        state, edits, folders, known = (
            self._state,
            self._edits.copy(),
            self.folders(),
            self._known(),
        )
        untouched = (path for path in self._opened if not state.decisions[path].fix)
        analyses = filter(None, map(state.analyses.get, untouched))
        times = [each.facts.taken for each in analyses if each.facts.taken is not None]

        def may_lead(beside: Beside, held: Fields) -> bool:
            if (
                beside.taken
                and not min(times) - _SAME_SHOOT_SECONDS
                < beside.taken.seconds
                < max(times) + _SAME_SHOOT_SECONDS
            ):
                return False
            return any(
                setting and not setting.is_marked and not is_old(held, editor, setting)
                for editor, (setting, _) in settings_of(beside, held).items()
            )

        def search() -> bool:
            by_name = {(at.folder, edits.name(at)): held for at, held in edits.all_held().items()}
            for folder in folders:
                real = os.path.realpath(folder)
                others = [path for path in photos_in(folder) if path.name not in known[real]]
                found = read_sidecars_of(others, analyser).items()
                if any(may_lead(each, by_name.get((real, path.name), {})) for path, each in found):
                    return True
            return False

        return search if times else lambda: False

    def search_for_photos(self) -> Callable[[], list[Path]]:
        """Return the work that lists the rest of the folders, which any thread may do."""
        folders, known = self.folders(), self._known()
        return lambda: [
            path
            for folder in folders
            for path in originals_in(folder, but_for=known[os.path.realpath(folder)])
        ]

    def folders(self) -> list[Path]:
        names = folder_names(self._edits, self._opened)
        return [names.get(folder, Path(folder)) for folder in sorted(self._edits.folders)]

    def _known(self) -> Mapping[str, set[str]]:
        names = defaultdict(set)
        for path, location in self._edits.locations.items():
            if path in self._state.identities or path in self._opened:
                names[location.folder].add((path.resolve() if os.path.islink(path) else path).name)
        return names


def folder_names(edits: SavedEdits, opened: Iterable[Path]) -> Mapping[str, Path]:
    """Return the names that the real folders were opened by."""
    some = {edits.locations[path].folder: path for path in opened if path in edits.locations}
    return {folder: path.parent for folder, path in some.items() if not os.path.islink(path)}
