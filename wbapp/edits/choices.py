"""Of a balance chosen in an editor and one decided here, the later holds.

The one is laid over the other and never replaces it, so undoing it in the editor brings back what
was decided here.
"""

from dataclasses import replace

from wbapp.edits.editor_fields import CHOSEN, Chosen, Numbers
from wbapp.edits.records import Fields, Record
from wbapp.edits.values import decision_of, value_of
from wbapp.resolving.decision import EDITOR_ORIGINS, UNDECIDED, Decision, Origin

BALANCE_FIELDS = "fix", "accepted", "strength", "warmth", "own_balance"


def balance_of(decision: Decision) -> dict[str, object]:
    return {name: getattr(decision, name) for name in BALANCE_FIELDS}


def chosen_in(held: Fields, editor: Origin) -> Chosen | None:
    return value_of(held, CHOSEN[editor])


def last_decided(held: Fields) -> int:
    """Return when its balance was last changed here."""
    return max((held[name].time for name in BALANCE_FIELDS if name in held), default=0)


def _holding_choice(held: Fields) -> Record | None:
    fields = (name for name in CHOSEN.values() if (each := value_of(held, name)) and each.fix)
    newest = max((held[name] for name in fields), default=None)
    return newest if newest and newest.time > last_decided(held) else None


def fix_record(held: Fields) -> Record | None:
    """Return the record that says what its fix is."""
    return _holding_choice(held) or held.get("fix")


def with_choices(held: Fields) -> Decision:
    decision = decision_of(held)
    if record := _holding_choice(held):
        chosen = replace(UNDECIDED, fix=value_of(held, record.field).fix)
        return replace(decision, **balance_of(chosen))  # type: ignore[arg-type]
    origin = decision.fix.origin if decision.fix else None
    # A step here, such as an undo, has saved an editor's fix, and the editor has since dropped it.
    if origin in CHOSEN and origin and not chosen_in(held, origin) and not decision.accepted:
        return replace(decision, fix=None)
    return decision


def is_decided_here(decision: Decision) -> bool:
    is_own_fix = decision.fix is not None and decision.fix.origin not in EDITOR_ORIGINS
    return is_own_fix or decision.own_balance


def overruled_in(held: Fields, editor: Origin) -> Numbers | None:
    """Return the editor's numbers if the user has since given the photo another balance here."""
    if not (chosen := chosen_in(held, editor)) or held[CHOSEN[editor]].time > last_decided(held):
        return None
    decision = with_choices(held)
    is_reset = chosen.fix is not None and decision.fix is None
    return chosen.numbers if is_decided_here(decision) or is_reset else None
