"""What has passed between the app and the user's editors, for a hand-off to go by and add to."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from wbapp.edits.choices import overruled_in
from wbapp.edits.editor_fields import CATALOGUED, CHOSEN, HANDED, Handed, Numbers
from wbapp.edits.records import Fields, Record, new_time_and_id
from wbapp.edits.values import encode, value_of
from wbapp.errors import StoreError
from wbapp.resolving.decision import Origin
from wbapp.shoot.editor_choices import same_editor
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.sidecars.chosen import choice_in
from wbapp.sidecars.setting import Known, Setting


class Dealings:
    """As they were when it was made. Any thread may use it."""

    def __init__(self, edits: SavedEdits, *, has_fixes: bool) -> None:
        """Unless the photos go out with their fixes, none of those overrules an editor."""
        self._edits, self._has_fixes = edits.copy(), has_fixes
        self._noted: set[Path] = set()

    def is_theirs(self, path: Path, editor: Origin, setting: Setting | None, known: Known) -> bool:
        """Say if the user set this in the editor, and has not fixed the photo here since."""
        if not (setting and choice_in(editor, setting, known)):
            return False
        location, editors = self._edits.locations[path], same_editor(editor)
        overruled = [overruled_in(self._edits.held(location), each) for each in editors]
        is_overruled = self._has_fixes and setting.numbers in overruled
        return not (is_overruled or self._edits.was_handed(location, editors, setting.numbers))

    def last_exposure(self, path: Path, editor: Origin) -> float:
        held = self._edits.held(self._edits.locations[path])
        records = [held[HANDED[each]] for each in same_editor(editor) if HANDED[each] in held]
        return value_of(held, max(records).field).exposure if records else 0.0

    def note(
        self,
        path: Path,
        editor: Origin,
        numbers: Numbers | None,
        exposure: float,
        *,
        main: bool = True,
    ) -> None:
        """Record what the editor has been given. Without `numbers`, its balance is as it was.

        A virtual copy or a duplicate is not the `main` version.
        """
        held = self._edits.held(location := self._edits.locations[path])
        values: dict[str, object] = {}
        if main and numbers is not None:
            values |= {CHOSEN[editor]: None} if value_of(held, CHOSEN[editor]) else {}
            if editor is Origin.catalogue and numbers != value_of(held, CATALOGUED):
                values[CATALOGUED] = numbers
        handed = Handed(numbers or (), exposure)
        if values or handed != (value_of(held, HANDED[editor]) or Handed((), 0.0)):
            if path in self._noted:  # Or this version's record would take the last one's place.
                self.save()
            self._noted.add(path)
            self._edits.store.keep({location: _records(held, {**values, HANDED[editor]: handed})})

    def note_catalogue(self, told: Mapping[Path, tuple[Numbers | None, int]]) -> None:
        """Record what Lightroom has for each photo, and when the photo was last edited there."""
        for path, (numbers, edited) in told.items():
            if not (location := self._edits.locations.get(path)):
                continue
            earlier = (held := self._edits.held(location)).get(CATALOGUED)
            if not earlier or numbers != value_of(held, CATALOGUED):
                record = _records(held, {CATALOGUED: numbers})[CATALOGUED]
                time = max(min(edited, record.time), earlier.time + 1 if earlier else 0)
                self._edits.store.keep({location: {CATALOGUED: record._replace(time=time)}})

    def save(self) -> None:
        with suppress(StoreError):  # At worst, the app's own balances are taken for the user's.
            self._edits.store.flush()


def _records(held: Fields, values: Mapping[str, object]) -> Fields:
    time, name = new_time_and_id(held.values())
    return {each: Record(time, name, each, encode(each, values[each])) for each in values}
