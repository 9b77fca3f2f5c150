"""A balance that was chosen in an editor holds, unless the user has seen it and overruled it.

It is laid over what was decided here and never replaces that, so undoing it in the editor brings
back the earlier fix. No clock has a say.
"""

from dataclasses import replace

from wbapp.editors.setting import Setting
from wbapp.edits.codec import decision_of, value_of
from wbapp.edits.notes import CHOSEN, HANDED, OVERRULED, Chosen, editor_of, note, notes_in
from wbapp.edits.records import Fields
from wbapp.resolving.decision import UNDECIDED, Decision

BALANCE_FIELDS = "fix", "accepted", "strength", "warmth", "own_balance"


def balance_of(decision: Decision) -> dict[str, object]:
    return {name: getattr(decision, name) for name in BALANCE_FIELDS}


def chosen_in(held: Fields, editor: str) -> Chosen | None:
    chosen = value_of(held, note(CHOSEN, editor))
    return chosen if chosen and not chosen.is_away else None


def overruling(held: Fields) -> dict[str, object]:
    """Return the notes that a change to its balance makes."""
    seen = {editor_of(field): value_of(held, field) for field in notes_in(held, CHOSEN)}
    return {note(OVERRULED, editor, each.numbers): True for editor, each in seen.items() if each}


def is_old(held: Fields, editor: str, setting: Setting) -> bool:
    """Say if the app wrote this balance, or has replaced the very sidecar that it is in."""
    replaced = value_of(held, note(OVERRULED, editor, setting.numbers))
    return note(HANDED, editor, setting.numbers) in held or replaced == setting.source


def is_overruled(held: Fields, editor: str, setting: Setting) -> bool:
    """Say if the photo has since been given another balance here."""
    if value_of(held, note(OVERRULED, editor, setting.numbers)) is not True:
        return False
    chosen, decision = chosen_in(held, editor), with_choices(held)
    return is_decided_here(decision) or bool(chosen and chosen.fix and not decision.fix)


def with_choices(held: Fields) -> Decision:
    decision = decision_of(held)
    for editor in reversed([editor_of(field) for field in notes_in(held, CHOSEN)]):
        chosen = chosen_in(held, editor)
        if (
            chosen
            and chosen.fix
            and value_of(held, note(OVERRULED, editor, chosen.numbers)) is not True
        ):
            return replace(decision, **balance_of(replace(UNDECIDED, fix=chosen.fix)))  # type: ignore[arg-type]
    # A step here, such as an undo, has saved an editor's fix, and the editor has since dropped it.
    editor = decision.fix.editor if decision.fix else ""
    is_dropped = editor and not chosen_in(held, editor) and not decision.accepted
    return replace(decision, fix=None) if is_dropped else decision


def is_decided_here(decision: Decision) -> bool:
    return (decision.fix is not None and not decision.fix.editor) or decision.own_balance
