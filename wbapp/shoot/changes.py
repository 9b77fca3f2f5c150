"""What each of the user's actions makes of the photos' decisions. Shoot.make carries them out."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from wbapp.colour.lights import Light
from wbapp.errors import UserError, describe
from wbapp.estimators.methods import METHODS, check_method
from wbapp.photos.masks import OwnMask
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision, Fix, Origin, Reach
from wbapp.resolving.look import Look, name_of
from wbapp.resolving.matching import matched
from wbapp.shoot.entry import Entry
from wbapp.system.words import counted

_BALANCE = "fix", "accepted", "strength", "warmth", "evenness", "own_balance", "mixed"
_TONE = "exposure", "auto_exposure", "match_exposure", "sharpen", "denoise"
_EXPOSURE = "exposure", "own_tone", "auto_exposure", "match_exposure"


@dataclass(frozen=True)
class Change:
    title: str
    decisions: dict[Entry, Decision]
    refused: dict[Entry, Exception] = field(default_factory=dict)
    remark: str = ""


def _ready(entries: Iterable[Entry]) -> tuple[dict[Entry, Analysis], dict[Entry, Exception]]:
    ready, refused = {}, {}
    for entry in entries:
        if entry.analysis:
            ready[entry] = entry.analysis
        else:
            refused[entry] = entry.error or UserError("it has not been read yet")
    return ready, refused


def _set_all(entries: Iterable[Entry], **values: Any) -> dict[Entry, Decision]:
    # Most of a shoot's photos have equal decisions, and a drag comes here for every frame.
    changed = cache(lambda decision: replace(decision, **values))
    return {entry: changed(entry.decision) for entry in entries}


def fix_of(entry: Entry, light: Light, origin: Origin, reach: Reach = Reach.photo) -> Fix:
    result = entry.result
    assert result
    estimate, facts = result.analysis.estimate, result.analysis.facts
    return Fix(
        light,
        origin,
        estimate.light,
        facts.camera_name,
        result.edit.gamma,
        reach,
        orientation=facts.orientation,
        trim=result.edit.trim,
    )


def _with_fix(decision: Decision, fix: Fix | None) -> Decision:
    """Strength and warmth return to neutral, so that the photo gets the very light chosen."""
    return replace(decision, fix=fix, strength=1.0, warmth=0.0, own_balance=False)


def fixed(entry: Entry, light: Light, origin: Origin, reach: Reach = Reach.photo) -> Decision:
    fix = replace(fix_of(entry, light, origin, reach), amounts=entry.amounts_around)
    return _with_fix(entry.decision, fix)


def set_light(
    entries: Sequence[Entry],
    light: Light,
    seen_in: Analysis,
    origin: Origin = Origin.set,
    reach: Reach = Reach.shoot,
) -> Change:
    """Make each photo's surfaces look as those of the photo `seen_in` do under this light."""
    (ready, refused), decisions = _ready(entries), {}
    for entry, analysis in ready.items():
        if entry.raw in ready:  # It goes with its RAW.
            decisions[entry] = _with_fix(entry.decision, None)
        elif analysis is seen_in:
            decisions[entry] = fixed(entry, light, origin, reach)
        elif not analysis.estimate.note or analysis.camera.is_sensor:
            # The choice was made on one photo, so that one alone leads others.
            decisions[entry] = fixed(entry, matched(analysis, seen_in, light), origin)
    return Change("Sync" if origin is Origin.pasted else "Light", decisions, refused)


def check_rgb(rgb: Sequence[float], name: str) -> None:
    if len(rgb) != 3 or not all(1e-9 < value < 1e9 for value in rgb):
        raise UserError(f"{name} takes three numbers above zero, such as 0.5,1,0.7")


def give_light(entry: Entry, rgb: Sequence[float]) -> Change:
    check_rgb(rgb, "a light")
    if not (analysis := entry.analysis):
        raise entry.error or UserError("it has not been read yet; call its shoot's wait()")
    return set_light(entry.with_jpeg, analysis.camera.light(rgb), analysis)


def set_own_lights(title: str, lights: dict[Entry, Light], origin: Origin = Origin.set) -> Change:
    """Give each photo a light that is in its own RGB already."""
    return Change(title, {entry: fixed(entry, light, origin) for entry, light in lights.items()})


def adjust(entries: Sequence[Entry], *, own: bool = True, **amounts: float) -> Change:
    """Set `strength`, `warmth`, `exposure` or `evenness`.

    If `own`, later changes to the whole shoot's balance, or to its exposure, pass these over.
    """
    limits = {"strength": (0, 1), "warmth": (-100, 100), "exposure": (-5, 5), "evenness": (0, 1)}
    for name, amount in amounts.items():
        low, high = limits[name]
        if not low <= amount <= high:
            raise UserError(f"{name} runs from {low} to {high}, so it cannot be {amount}")
    amounts = {name: float(amount) for name, amount in amounts.items()}
    marked = {"own_tone" if name == "exposure" else "own_balance": True for name in amounts if own}
    return Change(" and ".join(amounts).capitalize(), _set_all(entries, **amounts, **marked))


def switch(entries: Sequence[Entry], **switches: bool) -> Change:
    """Turn `auto_exposure`, `match_exposure`, `sharpen` or `denoise` on or off."""
    title = " and ".join(switches).replace("_", " ").capitalize()
    switches = {name: bool(wanted) for name, wanted in switches.items()}
    rivals = "auto_exposure", "match_exposure"
    if any(switches.get(name) for name in rivals):
        switches = dict.fromkeys(rivals, False) | switches
    return Change(title, _set_all(entries, **switches))


def use_for_all(entries: Sequence[Entry], source: Entry, *, tone: bool) -> Change:
    """Give photos the source's look, strength and warmth, or its tone, as the shoot's own."""
    names, mark = (_TONE, "own_tone") if tone else (("look", "strength", "warmth"), "own_balance")
    values = {name: getattr(source.decision, name) for name in names} | {mark: False}
    return Change("Tone" if tone else "Look", _set_all(entries, **values))


def apply_gamma(entries: Sequence[Entry], wanted: bool) -> Change:
    decisions = _set_all(entries, apply_gamma=bool(wanted))
    for entry, decision in decisions.items():
        if decision.fix and entry.analysis:
            gamma = entry.analysis.estimate.gamma if wanted else None
            decisions[entry] = replace(decision, fix=replace(decision.fix, gamma=gamma or 1.0))
    return Change("Gamma", decisions)


def fixed_stay(entries: Sequence[Entry]) -> str:
    count = sum(entry.decision.fix is not None for entry in entries)
    return f"The light that you set or accepted stays in {counted(count)}." if count else ""


def set_method(entries: Sequence[Entry], method: str) -> Change:
    decisions = _set_all(entries, method=check_method(method))
    return Change(f"Method {METHODS[method].title}", decisions, remark=fixed_stay(entries))


def set_mask(entries: Sequence[Entry], mask: OwnMask) -> Change:
    method = next(name for name, each in METHODS.items() if each.uses_mask)
    decisions = {}
    for entry in entries:
        as_it_lies = mask._replace(
            orientation=entry.alone.facts.orientation if entry.alone else None
        )
        decisions[entry] = replace(entry.decision, mask=as_it_lies, method=method)
    return Change("Own mask", decisions, remark=fixed_stay(entries))


def set_series(entries: Sequence[Entry], wanted: bool) -> Change:
    decisions = _set_all(entries, series=bool(wanted), smooth=0)
    return Change("Series", decisions, remark=fixed_stay(entries))


def set_smoothing(entries: Sequence[Entry], frames: int) -> Change:
    decisions = _set_all(entries, series=False, smooth=int(frames))
    return Change("Time-lapse", decisions, remark=fixed_stay(entries))


def set_look(entries: Sequence[Entry], look: Look | None) -> Change:
    title = f"Look {name_of(look)}"
    return Change(title, _set_all(entries, look=look), remark=fixed_stay(entries))


def split_scene(scene: Sequence[Entry], at: Entry) -> Change:
    """Begin a new scene with this photo."""
    if not (index := scene.index(at.raw or at)):
        return Change("Split", {}, remark="This photo begins its scene already.")
    first, second = (
        _set_all(part, scene=secrets.token_hex(8)) for part in (scene[:index], scene[index:])
    )
    return Change("Split", first | second)


def merge_scenes(entries: Sequence[Entry]) -> Change:
    return Change("Merge", _set_all(entries, scene=secrets.token_hex(8)))


def release_scenes(entries: Sequence[Entry]) -> Change:
    """Let the app divide these photos again."""
    return Change("Automatic scenes", _set_all(entries, scene=""))


def set_reach(entry: Entry, reach: Reach) -> Change:
    fix = entry.decision.fix
    return Change(
        "Reach", {entry: replace(entry.decision, fix=replace(fix, reach=reach))} if fix else {}
    )


def use_chart(entry: Entry, light: Light) -> Change:
    return Change("Chart", {entry: fixed(entry, light, Origin.chart, Reach.measured)})


def accept(entries: Sequence[Entry]) -> Change:
    """Fix the photos as they look now."""
    (ready, refused), decisions = _ready(entries), {}
    for entry in ready:
        edit = entry.edit
        assert edit
        as_shown = replace(fix_of(entry, edit.light, Origin.accepted), mixture=edit.mixture)
        fix = entry.decision.fix or as_shown
        decisions[entry] = replace(entry.decision, fix=fix, accepted=True, warmth=edit.warmth)
    return Change("Accept", decisions, refused)


def reset(entries: Sequence[Entry]) -> Change:
    """Go back to the estimate, and to the camera's exposure."""
    return Change("Reset", _as_undecided(entries, *_BALANCE, *_EXPOSURE))


def reset_balance(entries: Sequence[Entry]) -> Change:
    return Change("Auto", _as_undecided(entries, *_BALANCE))


def forget_fixes(culled: Sequence[Entry]) -> Change:
    return Change("Forget fixes", dict.fromkeys(culled, UNDECIDED))


def _as_undecided(entries: Sequence[Entry], *fields: str) -> dict[Entry, Decision]:
    return _set_all(entries, **{name: getattr(UNDECIDED, name) for name in fields})


def in_words(followed: int, learned: int) -> list[str]:
    counts = {"followed": followed, "learned from it": learned}
    return [f"{count} {what}" for what, count in counts.items() if count]


@dataclass(frozen=True)
class Changed:
    """What a change came to."""

    title: str
    entries: tuple[Entry, ...]
    refused: dict[Entry, Exception] = field(default_factory=dict)
    remark: str = ""
    followed: tuple[Entry, ...] = ()
    """The untouched photos of their rooms that visibly moved."""
    learned: tuple[Entry, ...] = ()
    """Those of the rest of the shoot."""

    @property
    def summary(self) -> str:
        moved = in_words(len(self.followed), len(self.learned))
        parts = [f"{counted(len(self.entries))} changed", *moved]
        if len(parts) > 1:
            parts[-1] = f"and {parts[-1]}"
        return f"{self.title}: {', '.join(parts)}. {self.remark}".strip()

    @property
    def refusals(self) -> list[str]:
        return [f"{entry.path.name}: {describe(cause)}" for entry, cause in self.refused.items()]
