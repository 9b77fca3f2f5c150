"""Notices the balances that the user sets, changes and takes back in their editors."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wbapp.editors import editor_named
from wbapp.editors.beside import Beside, Saved, files_beside, read_beside
from wbapp.editors.setting import Setting
from wbapp.edits.choices import balance_of, chosen_in, is_decided_here, is_old
from wbapp.edits.codec import decision_of, value_of
from wbapp.edits.notes import (
    CATALOGUED,
    CHOSEN,
    OVERRULED,
    OVERRULES_UNTIL,
    Chosen,
    as_text,
    editor_of,
    note,
    notes_in,
)
from wbapp.edits.records import Fields
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Amounts, Decision, Fix, Reach
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.shoot.state import State
from wbapp.workers.analyser import Analyser

_NOTHING = Beside()


def read_sidecars_of(photos: Iterable[Path], analyser: Analyser) -> dict[Path, Beside]:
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


def balance_in(saved: Saved | None) -> str:
    """Return a text that differs once a sidecar is there, or has another balance."""
    return "no sidecar" if not saved else as_text(saved.setting.numbers if saved.setting else ())


def settings_of(beside: Beside, held: Fields) -> dict[str, Saved]:
    """An editor goes by its catalogue, unless its sidecar has changed since that was told."""
    settings = dict(beside.settings)
    for field in notes_in(held, CATALOGUED):
        told, saved = value_of(held, field), settings.get(editor := editor_of(field))
        is_newer = saved and (
            balance_in(saved) != told.sidecar
            if told.sidecar is not None
            else saved.time > held[field].time
        )
        # The app's own sidecar may never have been read.
        if not (saved and is_newer) or (saved.setting and saved.setting.is_marked):
            settings[editor] = Saved(told.numbers and Setting(told.numbers), held[field].time)
    return settings


class EditorChoices:
    def __init__(self, state: State, edits: SavedEdits) -> None:
        self._state, self._edits = state, edits

    def notice(self, paths: Iterable[Path]) -> dict[Path, Decision]:
        """Return the decisions that change by it. A photo that is not analysed has to wait."""
        state, edits, changed = self._state, self._edits, dict[Path, Decision]()
        for path in paths:
            analysis, location = state.analyses.get(path), edits.locations.get(path)
            if analysis and location:
                for notes in _news(
                    state.beside.get(path, _NOTHING), edits.held(location), analysis
                ):
                    changed[path] = self._note(path, notes)
        return changed

    def set_aside(self, paths: Iterable[Path], editor: str) -> dict[Path, Decision]:
        """Return the photos' decisions as if nothing had been chosen in that editor."""
        edits = self._edits
        chosen = (
            x
            for x in paths
            if x in edits.locations and chosen_in(edits.held(edits.locations[x]), editor)
        )
        return {path: self._note(path, {note(CHOSEN, editor): None}) for path in chosen}

    def _note(self, path: Path, notes: dict[str, object]) -> Decision:
        self._edits.keep({(location := self._edits.locations[path]): notes})
        balance = balance_of(self._edits.decision(location))
        return replace(self._state.decisions[path], **balance)  # type: ignore[arg-type]


def _news(beside: Beside, held: Fields, analysis: Analysis) -> list[dict[str, object]]:
    """Return each editor's new notes. Of two that are news at once, the later saved comes last."""
    settings, news = settings_of(beside, held), list[dict[str, object]]()
    unread = {file.editor for file in beside.unreadable}
    for editor in {editor_of(field) for field in notes_in(held, CHOSEN)} - settings.keys() - unread:
        if known := chosen_in(held, editor):
            news.append({note(CHOSEN, editor): Chosen(known.numbers, None, is_away=True)})
    for editor, (setting, saved) in sorted(settings.items(), key=lambda each: each[1].time):
        known = chosen_in(held, editor)
        setting = None if setting and is_old(held, editor, setting) else setting
        if setting and known and known.numbers == setting.numbers:
            continue
        if (chosen := _chosen(editor, setting, held, analysis)) or known:
            news.append({note(CHOSEN, editor): chosen})
        is_older = saved <= (value_of(held, OVERRULES_UNTIL) or -1) and is_decided_here(
            decision_of(held)
        )
        if chosen and is_older:
            news[-1][note(OVERRULED, editor, chosen.numbers)] = True
    return news


def _chosen(
    editor: str, setting: Setting | None, held: Fields, analysis: Analysis
) -> Chosen | None:
    if not (setting and (choice := editor_named(editor).choice_in(setting, analysis))):
        return None
    facts, estimate, decision = analysis.facts, analysis.estimate, decision_of(held)
    # The sidecar that the user started from had the shoot's warmth and strength in it.
    amounts = (
        decision.fix.amounts
        if decision.fix
        else Amounts()
        if decision.own_balance
        else decision.amounts
    )
    fix = choice.light and Fix(
        choice.light,
        editor,
        estimate.light,
        facts.camera_name,
        reach=Reach.shoot,
        orientation=facts.orientation,
        amounts=amounts,
    )
    return Chosen(setting.numbers, fix)
