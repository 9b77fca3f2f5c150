"""One photo of a shoot."""

from dataclasses import dataclass, replace
from pathlib import Path

from wbapp.colour.describing import effect
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.decoding.identity import Identity
from wbapp.rendering.edit import Edit
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision, Origin
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.store import Claim
from wbapp.workers.analyser import Request

_ORIGINS = {
    Origin.picked: "Balanced on the grey that you picked",
    Origin.pasted: "Matched to another photo",
    Origin.chart: "Measured on its colour chart",
}


@dataclass(eq=False)
class Entry:
    """Only its Shoot changes it. Workers are handed its immutable parts."""

    source: PhotoFile
    identity: Identity | None = None
    """None if the file cannot be read."""
    decision: Decision = Decision()  # noqa: RUF009
    claim: Claim | None = None
    request: Request | None = None
    alone: Analysis | None = None
    """The answer to its question."""
    together: Analysis | None = None
    """The same, with the evidence of other photos."""
    error: Exception | None = None
    scene: int = 0
    """From 1, or 0 until the shoot has been grouped."""
    raw: "Entry | None" = None
    jpeg: "Entry | None" = None
    """The other half, of a RAW and the JPEG that was saved with it."""
    shift_from_raw: Array | None = None
    guided: Light | None = None
    """Its estimate as its look and other photos' fixes have moved it, if they have."""
    leaders: int = 0
    """A checksum of those fixes."""
    is_led: bool = False
    """A fix in its own scene has settled it."""

    def forget_company(self) -> None:
        self.together = self.raw = self.jpeg = self.shift_from_raw = self.guided = None
        self.scene, self.leaders, self.is_led = 0, 0, False

    @property
    def with_jpeg(self) -> list["Entry"]:
        return [self, self.jpeg] if self.jpeg else [self]

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def analysis(self) -> Analysis | None:
        return self.together or self.alone

    @property
    def taken(self) -> float | None:
        return self.alone.facts.taken if self.alone else None

    @property
    def waiting(self) -> bool:
        return self.alone is None and self.error is None

    @property
    def needs_a_look(self) -> bool:
        reviewed = self.decision.accepted or self.decision.fix is not None or self.is_led
        return self.analysis is not None and self.analysis.doubt >= 1 and not reviewed

    @property
    def mixture(self) -> Mixture | None:
        """Its lights as steps from its single balance, if it has several."""
        decision, alone, analysis = self.decision, self.alone, self.analysis
        if decision.fix:
            return None if decision.mixed == "off" else decision.fix.mixture
        # In a time-lapse, frames that were judged apart would flicker.
        is_wanted = decision.mixed == "on" or (decision.mixed == "auto" and not decision.smooth)
        if not (is_wanted and alone and analysis and (found := alone.estimate.mixture)):
            return None
        # The scene's evidence moves the single balance, and not the lights that were found.
        return found.with_offsets(found.steps + alone.chromaticity - analysis.chromaticity)

    @property
    def verdict(self) -> str:
        """In plain words: where its balance comes from, and how sure that is."""
        if not (mixture := self.mixture):
            return self._source_of_balance()
        mixed = f"The light is mixed, from {'two' if len(mixture.offsets) == 2 else 'three'} lights"
        if self.decision.fix or self.is_led:
            return f"{mixed}. {self._source_of_balance()}"
        mixed = f"{mixed}, and each part is balanced for its own."
        return f"Worth a look. {mixed}" if self.needs_a_look else mixed

    def _source_of_balance(self) -> str:
        if not self.analysis:
            return ""
        if fix := self.decision.fix:
            origin = (
                "Accepted" if self.decision.accepted else _ORIGINS.get(fix.origin, "As you set it")
            )
            return f"{origin}: {self._against_as_shot(self.analysis)}."
        if self.raw and self.shift_from_raw is not None:
            return "It goes with its RAW."
        if self.is_led and not self.analysis.estimate.note:
            return (
                "It follows the keyframes."
                if self.decision.smooth
                else "It follows your fix in its scene."
            )
        decision = self.decision
        is_adjusted = self.guided or decision.warmth or decision.strength != 1
        if is_adjusted and not (self.needs_a_look or self.analysis.estimate.note):
            return f"With your adjustments: {self._against_as_shot(self.analysis)}."
        return self.analysis.verdict

    def _against_as_shot(self, analysis: Analysis) -> str:
        change = effect(self.applied or analysis.before, analysis.before, analysis.camera)
        return f"{change} {'as' if change == 'the same' else 'than'} it was shot"

    @property
    def edit(self) -> Edit | None:
        """What the photo gets in the window, an export and a sidecar. None until it is read."""
        decision, analysis = self.decision, self.analysis
        if not analysis:
            return None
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
        )
        if decision.fix:
            return replace(edit, light=decision.fix.light, gamma=decision.fix.gamma)
        if analysis.estimate.note:
            # Warmth for a whole shoot is not to tint its black-and-white photos.
            warmth = decision.warmth if decision.adjusted else 0.0
            return replace(edit, light=analysis.before, warmth=warmth)
        gamma = analysis.estimate.gamma if decision.apply_gamma else None
        return replace(edit, gamma=gamma or 1.0)

    @property
    def applied(self) -> Light | None:
        """The light that is really divided out: under mixed light, on the largest part."""
        edit, analysis = self.edit, self.analysis
        return edit.main_light(analysis.before, analysis.camera) if edit and analysis else None
