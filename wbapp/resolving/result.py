"""What one photo gets. The window, the commands, the API and delivery all read this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wbapp.colour.casts import NO_CAST
from wbapp.colour.chromaticity import chromaticity_to_light
from wbapp.colour.describing import effect
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.rendering.edit import Edit
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision, Fix, Origin
from wbapp.resolving.defaults import defaults_of
from wbapp.resolving.traits import Traits

_ORIGINS = {
    Origin.picked: "Balanced on the grey that you picked",
    Origin.skin: "Balanced on the skin that you picked",
    Origin.pasted: "Matched to another photo",
    Origin.chart: "Measured on its colour chart",
    Origin.lightroom: "As you set it in Lightroom",
    Origin.catalogue: "As you set it in Lightroom",
    Origin.rawtherapee: "As you set it in RawTherapee",
    Origin.darktable: "As you set it in darktable",
}


class Guided(NamedTuple):
    """What the rest of the shoot makes of a photo. Lights are chromaticities."""

    default: Array
    light: Array
    """The default, as other photos' fixes have moved it."""
    is_natural: bool
    is_kept: bool
    """The balance that the photographer set in the camera stands."""
    is_led: bool = False
    leaders: int = 0
    doubt: float = 0.0
    is_flagged: bool = False
    concern: str = ""
    stops_to_match: float = 0.0


@dataclass(frozen=True, eq=False)
class Result:
    decision: Decision
    alone: Analysis
    analysis: Analysis
    """With the evidence of the camera and of other photos."""
    scene: int = 0
    """From 1, or 0 until the photo has been grouped."""
    goes_with_raw: bool = False
    guided: Guided | None = None
    """None until the photo has been grouped."""

    @cached_property
    def _guided(self) -> Guided:
        if self.guided:
            return self.guided
        defaults = defaults_of(Traits.of_one(self.analysis), [self.decision.look])
        light = defaults.lights[0]
        return Guided(light, light, bool(defaults.is_natural[0]), bool(defaults.is_kept[0]))

    @property
    def is_led(self) -> bool:
        """A fix in its own scene has settled it."""
        return bool(self.guided and self.guided.is_led)

    @property
    def leaders(self) -> int:
        """A checksum of the fixes that it follows or learns from."""
        return self.guided.leaders if self.guided else 0

    @property
    def doubt(self) -> float:
        """A number to sort by."""
        return self.guided.doubt if self.guided else self.analysis.doubt

    @cached_property
    def default_light(self) -> Light:
        """What its look gives it, before any fix."""
        analysis, guided = self.analysis, self._guided
        if guided.is_kept:
            return analysis.before
        if np.array_equal(guided.default, analysis.suggested_chromaticity):
            return analysis.suggested
        return self._light_at(guided.default)

    @property
    def _unfixed_light(self) -> Light:
        is_moved = not np.array_equal(self._guided.light, self._guided.default)
        return self._light_at(self._guided.light) if is_moved else self.default_light

    def _light_at(self, chromaticity: Array) -> Light:
        camera = self.analysis.camera
        if not (camera.is_sensor or chromaticity.any()):
            return NO_CAST
        return chromaticity_to_light(chromaticity, camera)

    @cached_property
    def edit(self) -> Edit:
        decision, analysis = self.decision, self.analysis
        edit = Edit(
            self._unfixed_light,
            decision.strength,
            decision.warmth,
            exposure=decision.exposure + self._guided.stops_to_match,
            auto_exposure=decision.auto_exposure,
            sharpen=decision.sharpen,
            denoise=decision.denoise,
            mixture=self.mixture,
            evenness=decision.evenness,
            trim=self.fix.trim if self.fix else self.alone.estimate.trim,
        )
        if self.fix:
            return replace(edit, light=self.fix.light, gamma=self.fix.gamma)
        if analysis.estimate.note:
            # Warmth for a whole shoot is not to tint its black-and-white photos.
            warmth = decision.warmth if decision.own_balance else 0.0
            return replace(edit, light=analysis.before, warmth=warmth)
        gamma = analysis.estimate.gamma if decision.apply_gamma else None
        return replace(edit, gamma=gamma or 1.0)

    @cached_property
    def applied(self) -> Light:
        """The light that is really divided out: under mixed light, on the largest part."""
        return self.edit.main_light(self.analysis.before, self.analysis.camera)

    @property
    def lights(self) -> list[tuple[Light, float]]:
        """All that is divided out, each with its share of the photo, the largest first."""
        lights = self.edit.lights(self.analysis.before, self.analysis.camera)
        shared = zip(lights, self.mixture.shares if self.mixture else [1.0], strict=True)
        return sorted(shared, key=lambda each: -each[1])

    @cached_property
    def fix(self) -> Fix | None:
        return self.decision.fix and fitted_to(self.decision.fix, self.analysis)

    @cached_property
    def mixture(self) -> Mixture | None:
        """Its lights as steps from its single balance, if it has several."""
        decision, found = self.decision, self.alone.estimate.mixture
        if self.fix:
            return None if decision.mixed == "off" else self.fix.mixture
        # In a time-lapse, frames that were judged apart would flicker.
        is_wanted = decision.mixed == "on" or (decision.mixed == "auto" and not decision.smooth)
        if not (is_wanted and found):
            return None
        skin = self.alone.estimate.skin
        if skin and self._guided.is_natural and self.analysis.camera.is_sensor:
            return replace(found, is_on_people=True).with_offsets(found.steps - skin.light)
        # The scene's evidence moves the single balance, and not the lights that were found.
        moved_by = self.analysis.chromaticity - self.alone.chromaticity
        return found.with_offsets(found.steps - moved_by)

    @cached_property
    def needs_a_look(self) -> bool:
        is_reviewed = self.decision.accepted or self.decision.fix is not None or self.is_led
        is_flagged = self.guided.is_flagged if self.guided else self.analysis.doubt >= 1
        return is_flagged and not is_reviewed

    @property
    def verdict(self) -> str:
        """In plain words: where its balance comes from, and how sure that is."""
        if not (mixture := self.mixture):
            return self._source_of_balance()
        mixed = f"The light is mixed, from {'two' if len(mixture.offsets) == 2 else 'three'} lights"
        if self.fix or self.is_led:
            return f"{mixed}. {self._source_of_balance()}"
        mixed = f"{mixed}, and each part is balanced for its own."
        return f"Worth a look. {mixed}" if self.needs_a_look else mixed

    def _source_of_balance(self) -> str:
        decision, note = self.decision, self.analysis.estimate.note
        if self.fix:
            origin = _ORIGINS.get(self.fix.origin, "As you set it")
            return f"{'Accepted' if decision.accepted else origin}: {self._against_as_shot()}."
        if self.goes_with_raw:
            return "It goes with its RAW."
        if self.is_led and not note:
            return f"It follows {'the keyframes' if decision.smooth else 'your fix in its scene'}."
        if self.needs_a_look and self._guided.concern:
            return f"Worth a look: {self._guided.concern}."
        if not (self.needs_a_look or note):
            if self.leaders:
                return f"It has learned from your fixes: {self._against_as_shot()}."
            has_look = decision.look is not None and self.default_light != self.analysis.suggested
            if has_look or decision.warmth or decision.strength != 1:
                return f"With your adjustments: {self._against_as_shot()}."
            if self.analysis.doubt >= 1:  # Only the most doubtful of a shoot are flagged.
                return f"It is {self._against_as_shot()}. Not sure of it."
        return self._as_by_default().verdict

    def _as_by_default(self) -> Analysis:
        """Return the analysis that would suggest the default light."""
        analysis, guided = self.analysis, self._guided
        if not guided.is_natural:
            return analysis
        estimate = replace(analysis.estimate, light=self.default_light)
        is_wrong = analysis.keeps_own is False and not guided.is_kept
        return replace(
            analysis, estimate=estimate, keeps_own=guided.is_kept or (False if is_wrong else None)
        )

    def _against_as_shot(self) -> str:
        change = effect(self.applied, self.analysis.before, self.analysis.camera)
        return f"{change} {'as' if change == 'the same' else 'than'} it was shot"


def fitted_to(fix: Fix, analysis: Analysis) -> Fix:
    """Return a stored fix as it applies to the photo in its file today."""
    if not isinstance(fix.light, analysis.camera.light):
        # Version 1 of the edits stored no kind, and a file's name can mislead.
        fix = replace(fix, light=analysis.camera.light(fix.light))
    if fix.mixture and (now := analysis.facts.orientation) != fix.orientation:
        turned = replace(fix.mixture, map=fix.mixture.map.reoriented(fix.orientation, now))
        fix = replace(fix, mixture=turned, orientation=now)
    return fix
