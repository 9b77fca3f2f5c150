"""The fields that say what has passed between the app and the user's editors.

A field's name is its kind, the editor's name, and for some kinds a balance: "handed lightroom
4320,4". So each balance has a field of its own, and two computers' notes never displace each other.
"""

from typing import NamedTuple

from wbapp.editors.setting import Numbers
from wbapp.edits.records import Fields
from wbapp.resolving.decision import Fix

CHOSEN, CATALOGUED = "chosen", "catalogued"
HANDED = "handed"
"""The app gave the editor this balance. The value is the exposure that went with it."""
OVERRULED = "overruled"
"""The user gave the photo another balance here. The value is true until a hand-off replaces this
one, and then the digest of the sidecar that held it: any other that holds it was saved later."""
OVERRULES_UNTIL = "overrules_until"
"""Versions 1 and 2 read no sidecars. Their fixes overrule those that were saved by this time."""
_MOST_OF_A_KIND = 8


class Chosen(NamedTuple):
    """A balance that the user set in an editor."""

    numbers: Numbers
    fix: Fix | None
    """None if there is no telling which light those numbers remove."""
    is_away: bool = False
    """Its sidecar is missing. It does not hold, but a fix made meanwhile still overrules it."""


class Told(NamedTuple):
    """What a plug-in last told of an editor's catalogue."""

    numbers: Numbers | None
    sidecar: str | None
    """The balance in the sidecar at the time. One with another is newer. Version 3 has None."""


def as_text(numbers: Numbers) -> str:
    return ",".join(f"{number:.10g}" for number in numbers)


def note(kind: str, editor: str, numbers: Numbers | None = None) -> str:
    return f"{kind} {editor}" if numbers is None else f"{kind} {editor} {as_text(numbers)}"


def editor_of(field: str) -> str:
    return field.split()[1]


def notes_in(held: Fields, start: str) -> list[str]:
    """Return the fields whose names go on from these words, the oldest first."""
    return sorted((each for each in held if each.startswith(f"{start} ")), key=held.__getitem__)


def without_old_notes(held: Fields) -> Fields:
    kinds = {
        field.rpartition(" ")[0] for field in held if field.startswith((HANDED, f"{OVERRULED} "))
    }
    old = {field for kind in kinds for field in notes_in(held, kind)[:-_MOST_OF_A_KIND]}
    return {field: record for field, record in held.items() if field not in old}
