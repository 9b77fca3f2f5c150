"""What has passed between the app and the user's editors, for a hand-off to go by and add to."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from wbapp.editors.beside import files_beside, read_beside
from wbapp.editors.editor import Catalogued, Editor
from wbapp.editors.setting import Known, Numbers, Setting
from wbapp.edits.choices import BALANCE_FIELDS, is_decided_here, is_old, is_overruled, with_choices
from wbapp.edits.codec import value_of
from wbapp.edits.notes import CATALOGUED, CHOSEN, HANDED, OVERRULED, Told, note, notes_in
from wbapp.edits.records import Fields
from wbapp.errors import StoreError
from wbapp.shoot.editor_choices import balance_in
from wbapp.shoot.saved_edits import SavedEdits


class HandOffLog:
    """As it was when it was made. Any thread may use it."""

    def __init__(self, edits: SavedEdits, *, has_fixes: bool) -> None:
        """Unless the photos go out with their fixes, none of those overrules an editor."""
        self._before, self._edits, self._has_fixes = edits.copy(), edits.copy(), has_fixes
        self._lock = threading.Lock()

    def is_theirs(self, path: Path, editor: Editor, setting: Setting | None, known: Known) -> bool:
        """Say if the user set this in the editor, and has not fixed the photo here since."""
        if not (setting and editor.choice_in(setting, known)):
            return False
        held = self._held(path)
        is_replaceable = self._has_fixes and is_overruled(held, editor.name, setting)
        return not (is_replaceable or is_old(held, editor.name, setting))

    def last_exposure(self, path: Path, editor: Editor) -> float:
        handed = notes_in(held := self._held(path), note(HANDED, editor.name))
        return value_of(held, handed[-1]) if handed else 0.0

    def note(
        self,
        path: Path,
        editor: Editor,
        replaced: Setting | None,
        numbers: Numbers | None,
        exposure: float,
        *,
        to_catalogue: bool = False,
    ) -> None:
        """Record what the editor has been given. Without `numbers`, its balance is as it was."""
        held, name, notes = self._held(path), editor.name, dict[str, object]()
        handed, told = note(HANDED, name, numbers or ()), value_of(held, note(CATALOGUED, name))
        if (numbers and handed not in held) or exposure != self.last_exposure(path, editor):
            notes[handed] = exposure
        if to_catalogue and told and numbers:
            notes |= (
                {note(CATALOGUED, name): told._replace(numbers=numbers)}
                if told.numbers != numbers
                else {}
            )
        elif told and replaced and told.numbers == replaced.numbers:
            replaced = None  # The catalogue has it still.
        if (
            replaced
            and numbers is not None
            and numbers != replaced.numbers
            and not is_old(held, name, replaced)
        ):
            notes |= {
                note(CHOSEN, name): None,
                note(OVERRULED, name, replaced.numbers): replaced.source or None,
            }
        self._keep(path, notes)

    def note_catalogue(self, editor: Editor, catalogued: Mapping[Path, Catalogued]) -> None:
        """Record what a plug-in has told of the editor's catalogue."""
        beside = files_beside(path for path in catalogued if path in self._edits.locations)
        for path, files in beside.items():
            held, (numbers, edited) = self._held(path), catalogued[path]
            told = Told(numbers, balance_in(read_beside(path, files).settings.get(editor.name)))
            earlier = value_of(held, field := note(CATALOGUED, editor.name))
            notes: dict[str, object] = {field: told} if told != earlier else {}
            # Neither had seen the other, so the catalogue's own date has to say which came first.
            decided = max((held[each].time for each in BALANCE_FIELDS if each in held), default=0)
            is_news = numbers and not (earlier and earlier.numbers == numbers)
            if is_news and edited < decided and is_decided_here(with_choices(held)):
                notes[note(OVERRULED, editor.name, numbers)] = True
            self._keep(path, notes)

    def save(self) -> None:
        with suppress(StoreError):  # At worst, the app's own balances are taken for the user's.
            self._edits.store.flush()

    def _held(self, path: Path) -> Fields:
        return self._before.held(self._before.locations[path])

    def _keep(self, path: Path, notes: Mapping[str, object]) -> None:
        with self._lock:
            self._edits.keep({self._edits.locations[path]: notes}, in_any_case=True)
