"""Every change that the user makes to a white balance: undoable, and saved as it happens."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from wbapp.colour.lights import Light
from wbapp.errors import UserError
from wbapp.gui.entry import Entry
from wbapp.gui.workers import Latest
from wbapp.gui.workspace import Workspace
from wbapp.rendering.edit import Edit
from wbapp.shoot.reading import Reading, Taste
from wbapp.shoot.store import Saved


@dataclass(frozen=True)
class _State:
    saved: dict[Entry, Saved]
    taste: Taste


class Editing(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.taste = Taste()
        self.trial: Light | None = None
        """A light that is shown while the pointer rests on it, and is not kept."""
        self.copied: tuple[Reading, Edit] | None = None
        self.undone: list[_State] = []
        self.done: list[_State] = []
        self._gesture: object = None
        self._unsaved: dict[Path, Saved] = {}
        self._unsaved_tastes: list[tuple[frozenset[Path], Taste]] = []
        self._folders: frozenset[Path] = frozenset()
        self._lock = threading.Lock()
        self._saver = Latest("save", workspace.said.emit)
        workspace.opened.connect(self._start_afresh)
        workspace.shown.connect(self._leave_photo)

    @property
    def edit(self) -> Edit | None:
        entry = self._workspace.current
        return entry.edit(self.taste) if entry else None

    @property
    def light(self) -> Light | None:
        """The light that the photo on screen is corrected for."""
        entry, edit = self._workspace.current, self.edit
        if not (entry and entry.reading and edit):
            return None
        return edit.applied(entry.reading.before, entry.reading.camera)

    def close(self) -> None:
        self._saver.close(finish=True)

    def set_light(self, light: Light, gesture: object = None) -> None:
        """Changes with the same `gesture`, such as one drag, are undone together."""
        if edit := self.edit:
            self._set(Edit(light, gamma=edit.gamma), gesture)

    def adjust(self, *, everywhere: bool, gesture: object = None, **changes: float) -> None:
        """Change strength or warmth, for this photo or for all that follow their estimates."""
        if everywhere:
            self._do(_State({}, replace(self.taste, **changes)), gesture)  # type: ignore[arg-type]
        elif edit := self.edit:
            self._set(replace(edit, **changes), gesture)  # type: ignore[arg-type]

    def apply_gamma(self, wanted: bool) -> None:
        entry, own = self._workspace.current, {}
        if entry and entry.reading and entry.saved.edit:
            gamma = (entry.reading.estimate.gamma if wanted else None) or 1.0
            own[entry] = replace(entry.saved, edit=replace(entry.saved.edit, gamma=gamma))
        self._do(_State(own, replace(self.taste, apply_gamma=wanted)))

    def try_light(self, light: Light | None) -> None:
        if light != self.trial:
            self.trial = light
            self.changed.emit()

    def reset(self, *, only_shown: bool = False) -> None:
        entries = [self._workspace.current] if only_shown else self._workspace.selected()
        edited = (entry for entry in entries if entry and entry.saved.edit)
        self._do(_State({entry: Saved() for entry in edited}, self.taste))

    def accept(self) -> None:
        """Fix the selected photos as they look now, and move on."""
        ready = [entry for entry in self._workspace.selected() if entry.reading]
        self._do(
            _State({entry: Saved(entry.edit(self.taste), True) for entry in ready}, self.taste)
        )
        if len(ready) == 1:
            self._workspace.step(1)

    def copy(self) -> None:
        entry, edit = self._workspace.current, self.edit
        if entry and entry.reading and edit:
            self.copied = entry.reading, edit
            self.changed.emit()

    def paste(self) -> None:
        """Give the selection the copied light, as each photo's own camera sees it."""
        if not self.copied:
            return
        source, edit = self.copied
        light, pasted, left_out = edit.applied(source.before, source.camera), {}, []
        for entry in self._workspace.selected():
            try:
                if not entry.reading:
                    raise UserError(entry.error or "it has not been read yet")
                own = (
                    edit
                    if entry.path == source.path
                    else Edit(entry.reading.light_from(source, light))
                )
                pasted[entry] = replace(entry.saved, edit=own)
            except UserError as error:
                left_out.append(f"{entry.path.name}: {error}")
        self._do(_State(pasted, self.taste))
        if left_out:
            self._workspace.said.emit(f"{len(left_out)} not changed. {left_out[0]}.")

    def sync(self) -> None:
        self.copy()
        self.paste()

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    def _move(self, source: list[_State], destination: list[_State]) -> None:
        if source:
            state, self._gesture = source.pop(), None
            if state.saved and self._workspace.current not in state.saved:
                self._workspace.show(next(iter(state.saved)))
            destination.append(self._now(state))
            self._apply(state)

    def _set(self, edit: Edit, gesture: object) -> None:
        if entry := self._workspace.current:
            self._do(_State({entry: replace(entry.saved, edit=edit)}, self.taste), gesture)

    def _now(self, like: _State) -> _State:
        return _State({entry: entry.saved for entry in like.saved}, self.taste)

    def _do(self, state: _State, gesture: object = None) -> None:
        if state == (before := self._now(state)):
            return
        if gesture is None or gesture != self._gesture:
            self.done.append(before)
        self._gesture = gesture
        self.undone.clear()
        self._apply(state)

    def _apply(self, state: _State) -> None:
        workspace, new_taste = self._workspace, state.taste != self.taste
        self.taste, self.trial = state.taste, None
        with self._lock:
            if new_taste:
                self._unsaved_tastes.append((self._folders, state.taste))
            for entry, saved in state.saved.items():
                taken = entry.reading.facts.taken if entry.reading else saved.taken
                entry.saved = self._unsaved[entry.path] = Saved(saved.edit, saved.accepted, taken)
        self._saver.submit(self._save)
        shown, edit = workspace.current, self.edit
        alone = shown.reading if shown and workspace.entries == [shown] else None
        if new_taste:
            workspace.preferences.strength = self.taste.strength
        elif alone and edit and edit.light == alone.suggested:
            workspace.preferences.strength = edit.strength
        self.changed.emit()

    def _save(self) -> None:
        with self._lock:
            changes, tastes, self._unsaved_tastes = dict(self._unsaved), self._unsaved_tastes, []
        for folders, taste in dict(tastes).items():
            self._workspace.store.save_taste(folders, taste)
        if changes:
            self._workspace.store.save(changes)
        with self._lock:  # What failed, or has changed again since, waits for the next time.
            self._unsaved = {p: s for p, s in self._unsaved.items() if changes.get(p) is not s}

    def _leave_photo(self) -> None:
        self.trial = self._gesture = None

    def _start_afresh(self) -> None:
        self.done.clear()
        self.undone.clear()
        workspace = self._workspace
        self._folders = frozenset(entry.path.parent for entry in workspace.entries)
        self.taste = workspace.stored_taste or Taste(min(max(workspace.preferences.strength, 0), 1))
