"""Notices the balances that the user sets, changes and takes back in their editors."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from wbapp.edits.choices import balance_of, chosen_in, is_decided_here, last_decided, with_choices
from wbapp.edits.editor_fields import CATALOGUED, CHOSEN, HANDED, Chosen
from wbapp.edits.records import Fields, Location, Record
from wbapp.edits.values import encode, value_of
from wbapp.metadata.stamps import digest
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import EDITOR_ORIGINS, Decision, Fix, Origin, Reach
from wbapp.shoot.ledger import Ledger
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.sidecars.beside import Beside, Saved, files_beside, read_beside
from wbapp.sidecars.chosen import choice_in
from wbapp.sidecars.setting import Setting
from wbapp.workers.analyser import Analyser

_NOTHING = Beside()


def look_beside(photos: Iterable[Path], analyser: Analyser) -> dict[Path, Beside]:
    """Only files that have changed are read again. Any thread may call this."""
    files = files_beside(photos)
    keys = {photo: f"beside {os.path.abspath(photo)!a}" for photo in files if files[photo]}
    found = dict.fromkeys(files, _NOTHING)
    if not keys:
        return found
    known, new = analyser.cache.get_many(keys.values()), {}
    for photo, key in keys.items():
        if key in known and known[key].files == files[photo] and not known[key].unreadable:
            found[photo] = known[key]
        else:
            found[photo] = new[key] = read_beside(photo, files[photo])
    analyser.cache.put(new)
    return found


class EditorChoices:
    def __init__(self, ledger: Ledger, edits: SavedEdits) -> None:
        self._ledger, self._edits = ledger, edits

    def notice(self, paths: Iterable[Path]) -> dict[Path, Decision]:
        """Return the decisions that change by it. A photo that is not analysed has to wait."""
        ledger, edits, changed = self._ledger, self._edits, dict[Path, Decision]()
        for path in paths:
            analysis, location = ledger.analyses.get(path), edits.locations.get(path)
            if analysis and location:
                records = self._news(ledger.beside.get(path, _NOTHING), location, analysis)
                changed |= self._note(path, records)
        return changed

    def set_aside(self, paths: Iterable[Path], editor: Origin) -> dict[Path, Decision]:
        """Return the photos' decisions as if nothing had been chosen in that editor."""
        edits, changed = self._edits, dict[Path, Decision]()
        for path in filter(edits.locations.__contains__, paths):
            held = edits.held(edits.locations[path])
            chosen = (each for each in same_editor(editor) if chosen_in(held, each))
            changed |= self._note(path, [_record(held, each, None, 0) for each in chosen])
        return changed

    def _note(self, path: Path, records: Collection[Record]) -> dict[Path, Decision]:
        if not records:
            return {}
        self._edits.note(location := self._edits.locations[path], records)
        balance = balance_of(self._edits.decision(location))
        return {path: replace(self._ledger.decisions[path], **balance)}  # type: ignore[arg-type]

    def _news(self, beside: Beside, location: Location, analysis: Analysis) -> list[Record]:
        held, records = self._edits.held(location), []
        now_held = _with_catalogue(beside.settings, held)
        unread = {file.editor for file in beside.unreadable} - now_held.keys()
        for editor in EDITOR_ORIGINS:
            setting, saved = now_held.get(editor, (None, time.time_ns()))
            known = chosen_in(held, editor)
            if editor in unread or not (setting or known):
                continue
            if setting and self._edits.was_handed(location, same_editor(editor), setting.numbers):
                setting = None
            if setting and known and known.numbers == setting.numbers:
                continue
            chosen = _chosen(editor, setting, analysis)
            if chosen or known:
                records.append(_record(held, editor, chosen, saved))
        return records


def same_editor(editor: Origin) -> tuple[Origin, ...]:
    lightrooms = Origin.lightroom, Origin.catalogue
    return lightrooms if editor in lightrooms else (editor,)


def _with_catalogue(settings: Mapping[str, Saved], held: Fields) -> Mapping[str, Saved]:
    """Lightroom goes by its catalogue, whatever a sidecar that is older says."""
    if not (told := held.get(CATALOGUED)):
        return settings
    setting, saved = settings.get(Origin.lightroom, (None, 0))
    # The app's own sidecar may never have been read.
    if saved > told.time and not (setting and setting.is_marked):
        return settings
    numbers = value_of(held, CATALOGUED)
    others = {editor: each for editor, each in settings.items() if editor != Origin.lightroom}
    return {**others, Origin.catalogue: Saved(numbers and Setting(numbers), told.time)}


def _chosen(editor: Origin, setting: Setting | None, analysis: Analysis) -> Chosen | None:
    if not (setting and (choice := choice_in(editor, setting, analysis))):
        return None
    facts, estimate = analysis.facts, analysis.estimate
    fix = choice.light and Fix(
        choice.light,
        editor,
        estimate.light,
        facts.camera_name,
        reach=Reach.shoot,
        orientation=facts.orientation,
    )
    return Chosen(setting.numbers, fix)


def _record(held: Fields, editor: Origin, chosen: Chosen | None, saved: int) -> Record:
    """It is dated when the editor saved it, as far as a file's time can be believed."""
    field = CHOSEN[editor]
    earlier = [held[name].time for name in (field, HANDED[editor]) if name in held]
    when = max([0, min(saved, time.time_ns()), *(each + 1 for each in earlier)])
    if not is_decided_here(with_choices(held)):  # Warmth for a whole shoot is no rival.
        when = max(when, last_decided(held) + 1)
    value = encode(field, chosen)
    return Record(when, digest(value), field, value)
