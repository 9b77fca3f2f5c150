"""In plain words: where a photo's balance comes from, and how sure that is."""

from wbapp.colour.casts import NO_CAST
from wbapp.colour.describing import effect
from wbapp.colour.skin import oddness
from wbapp.editors import editor_named
from wbapp.resolving.decision import Origin
from wbapp.resolving.result import Result

_ORIGINS: dict[str, str] = {
    Origin.picked: "Balanced on the grey that you picked",
    Origin.skin: "Balanced on the skin that you picked",
    Origin.pasted: "Matched to another photo",
    Origin.chart: "Measured on its colour chart",
}
_SURE = 0.72
"""On the scale of `Analysis.doubt`."""


def verdict_on(result: Result) -> str:
    if not (mixture := result.mixture):
        return _source_of_balance(result)
    mixed = f"The light is mixed, from {'two' if len(mixture.offsets) == 2 else 'three'} lights"
    if result.fix or result.is_led:
        return f"{mixed}. {_source_of_balance(result)}"
    mixed = f"{mixed}, and each part is balanced for its own."
    return f"Worth a look. {mixed}" if result.needs_a_look else mixed


def _source_of_balance(result: Result) -> str:
    decision, analysis, estimate = result.decision, result.analysis, result.analysis.estimate
    change = effect(result.applied, analysis.before, analysis.camera)
    against_as_shot = f"{change} {'as' if change == 'the same' else 'than'} it was shot"
    done = "Left as it is" if change == "the same" else f"Made {change}"
    if result.fix:
        origin = _ORIGINS.get(result.fix.origin, "As you set it")
        origin += f" in {editor_named(result.fix.editor).title}" if result.fix.editor else ""
        return f"{'Accepted' if decision.accepted else origin}: {against_as_shot}."
    if result.outcome.goes_with_raw:
        return "It goes with its RAW."
    if estimate.note:
        return f"{estimate.note}."
    if result.is_led:
        return f"It follows {'the keyframes' if decision.smooth else 'your fix in its scene'}."
    if result.needs_a_look:
        return f"Worth a look{_concern(result, done)}."
    if result.is_moved:
        return f"It has learned from your fixes: {against_as_shot}."
    has_look = decision.look and result.default_light not in (estimate.light, analysis.before)
    if has_look or decision.warmth or decision.strength != 1:
        return f"With your adjustments: {against_as_shot}."
    if estimate.rough:
        return f"Measured on the colour chart in {'it' if estimate.outline else 'its scene'}."
    if estimate.uncertainty is None:
        return "This method does not say how sure it is."
    if result.outcome.is_setting_kept:
        return "The white balance set in the camera looks right, so it is kept."
    if analysis.doubt >= 1:  # Only the most doubtful of a shoot are flagged.
        return f"It is {against_as_shot}. Not sure of it."
    if result.applied == NO_CAST:
        return "No cast was found, so the photo is left as it is."
    return f"{done}. {'Sure' if analysis.doubt < _SURE else 'Fairly sure'} of it."


def _concern(result: Result, done: str) -> str:
    analysis, estimate = result.analysis, result.analysis.estimate
    if estimate.may_be_toned:
        return ": it may be a toned print, so its correction is only offered"
    if estimate.is_at_edge:
        return ": its light is so extreme that some of the cast may remain"
    if result.outcome.is_setting_wrong:
        return ": the white balance set in the camera seems wrong"
    if result.applied == NO_CAST:
        return ": it may have a cast, but is left as it is in case that is meant"
    if analysis.may_undo_intent:
        return ": this is a large change, and the colour may have been meant"
    if estimate.peaks:
        return ": more than one light would explain this photo"
    if (
        analysis.doubt < 1
        and estimate.skin
        and oddness(estimate.skin.colour - result.outcome.natural) > 0.5
    ):
        return ": the skin has an unusual colour"
    if analysis.doubt < 1:
        return ": the camera, the whites and the photos around it disagree on its light"
    return f". {done}, but there is little to go on: check whites and skin"
