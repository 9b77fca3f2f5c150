"""What one photo gets. The window, the commands, the API and delivery all read this."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import (
    chromaticity_to_light,
    is_visible,
    light_to_chromaticity,
)
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.rendering.edit import Edit
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision, Fix
from wbapp.resolving.following import Defaults
from wbapp.resolving.grouping import Grouping


class Outcome(NamedTuple):
    """What the model makes of a photo. Lights are chromaticities."""

    own_steps: Array
    """After the whites, and after the camera."""
    natural: Array
    predictors: Array
    default: Array
    light: Array
    """The default, as other photos' fixes have moved it."""
    is_natural: bool
    is_setting_kept: bool
    is_setting_wrong: bool
    is_view_mixed: bool
    doubt: float
    is_flagged: bool
    is_led: bool = False
    leaders: int = 0
    """A checksum of the fixes that move it."""
    goes_with_raw: bool = False

    @classmethod
    def of(cls, defaults: Defaults, row: int) -> "Outcome":
        grouping, light = defaults.grouping, defaults.lights[row]
        return cls(
            grouping.own_steps[row],
            grouping.natural[row],
            grouping.predictors[row],
            light,
            light,
            bool(defaults.is_natural[row]),
            bool(defaults.settings.is_kept[row]),
            bool(defaults.settings.is_wrong[row]),
            bool(grouping.is_view_mixed[row]),
            float(grouping.flags.doubt[row]),
            bool(grouping.flags.is_flagged[row]),
        )


@dataclass(frozen=True, eq=False)
class Result:
    decision: Decision
    alone: Analysis
    analysis: Analysis
    """With the evidence of other photos."""
    scene: int = 0
    """From 1, or 0 until the photo has been grouped."""
    grouped: Outcome | None = None
    stops_to_match: float = 0.0

    @cached_property
    def outcome(self) -> Outcome:
        """Until it has been grouped, the photo is a shoot of its own."""
        return self.grouped or Outcome.of(
            Defaults(Grouping({Path(): self.analysis}, {}), [self.decision.look]), 0
        )

    @property
    def is_led(self) -> bool:
        """A fix in its own room has settled it."""
        return bool(self.grouped and self.grouped.is_led)

    @property
    def is_moved(self) -> bool:
        """Other photos' fixes have visibly changed it."""
        own = self.grouped
        return bool(own and is_visible(own.light - own.default))

    @property
    def leaders(self) -> int:
        return self.grouped.leaders if self.grouped else 0

    @property
    def doubt(self) -> float:
        """A number to sort by."""
        return self.grouped.doubt if self.grouped else self.analysis.doubt

    @property
    def way(self) -> list[Array]:
        """From the estimate: after the whites, the camera, neighbours, the look and fixes."""
        own, start = self.outcome, self.analysis.chromaticity
        steps = [*own.own_steps, own.natural] if own.is_natural else [start] * 3
        return [start, *steps, own.default, own.light]

    @cached_property
    def default_light(self) -> Light:
        """What its look gives it, before any fix."""
        return self._light_at(self.outcome.default)

    def _light_at(self, chromaticity: Array) -> Light:
        """The estimate and the camera's balance come back to their last digit."""
        analysis, camera = self.analysis, self.analysis.camera
        for exact in (analysis.estimate.light, analysis.before):
            if np.abs(chromaticity - light_to_chromaticity(exact, camera)).max() < 1e-9:
                return exact
        return chromaticity_to_light(chromaticity, camera)

    @cached_property
    def edit(self) -> Edit:
        decision, analysis = self.decision, self.analysis
        edit = Edit(
            self._light_at(self.outcome.light),
            decision.strength,
            decision.warmth,
            exposure=decision.exposure + self.stops_to_match,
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
        is_wanted = decision.mixed != "off" and self.outcome.is_view_mixed
        if not (found and (is_wanted or decision.mixed == "on")):
            return None
        skin = self.alone.estimate.skin
        if skin and self.outcome.is_natural and self.analysis.camera.is_sensor:
            return replace(found, is_on_people=True).with_offsets(found.steps - skin.light)
        # The scene's evidence moves the single balance, and not the lights that were found.
        moved_by = self.analysis.chromaticity - self.alone.chromaticity
        return found.with_offsets(found.steps - moved_by)

    @cached_property
    def needs_a_look(self) -> bool:
        is_reviewed = self.decision.accepted or self.decision.fix is not None or self.is_led
        is_flagged = self.grouped.is_flagged if self.grouped else self.analysis.doubt >= 1
        return is_flagged and not is_reviewed


def fitted_to(fix: Fix, analysis: Analysis) -> Fix:
    """Return a stored fix as it applies to the photo in its file today."""
    if not isinstance(fix.light, analysis.camera.light):
        # Version 1 of the edits stored no kind, and a file's name can mislead.
        fix = replace(fix, light=analysis.camera.light(fix.light))
    if fix.mixture and (now := analysis.facts.orientation) != fix.orientation:
        turned = replace(fix.mixture, map=fix.mixture.map.reoriented(fix.orientation, now))
        fix = replace(fix, mixture=turned, orientation=now)
    return fix
