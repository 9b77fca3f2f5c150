"""What one photo gets. The window, the commands, the API and delivery all read this."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wbapp.colour.chromaticity import chromaticity_to_light
from wbapp.colour.describing import effect
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.rendering.edit import Edit
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision, Fix, Origin

_ORIGINS = {
    Origin.picked: "Balanced on the grey that you picked",
    Origin.pasted: "Matched to another photo",
    Origin.chart: "Measured on its colour chart",
    Origin.lightroom: "As you set it in Lightroom",
    Origin.catalogue: "As you set it in Lightroom",
    Origin.rawtherapee: "As you set it in RawTherapee",
    Origin.darktable: "As you set it in darktable",
}


@dataclass(frozen=True, eq=False)
class Result:
    decision: Decision
    alone: Analysis
    analysis: Analysis
    """With the evidence of the camera and of other photos."""
    scene: int = 0
    """From 1, or 0 until the photo has been grouped."""
    raw: Path | None = None
    jpeg: Path | None = None
    """The other half, of a RAW and the JPEG that was saved with it."""
    goes_with_raw: bool = False
    moved_to: Array | None = None
    """The chromaticity to which its look and other photos' fixes have moved it, if they have."""
    is_led: bool = False
    """A fix in its own scene has settled it."""
    leaders: int = 0
    """A checksum of the fixes that it follows."""

    @cached_property
    def edit(self) -> Edit:
        decision, analysis = self.decision, self.analysis
        edit = Edit(
            self.guided or analysis.suggested,
            decision.strength,
            decision.warmth,
            exposure=decision.exposure,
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

    @property
    def guided(self) -> Light | None:
        if self.moved_to is None:
            return None
        return chromaticity_to_light(self.moved_to, self.analysis.camera)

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
        # The scene's evidence moves the single balance, and not the lights that were found.
        moved_by = self.analysis.chromaticity - self.alone.chromaticity
        return found.with_offsets(found.steps - moved_by)

    @cached_property
    def needs_a_look(self) -> bool:
        is_reviewed = self.decision.accepted or self.decision.fix is not None or self.is_led
        return self.analysis.doubt >= 1 and not is_reviewed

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
        is_adjusted = self.moved_to is not None or decision.warmth or decision.strength != 1
        if is_adjusted and not (self.needs_a_look or note):
            return f"With your adjustments: {self._against_as_shot()}."
        return self.analysis.verdict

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
