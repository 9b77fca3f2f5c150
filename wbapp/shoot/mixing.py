"""What the user can do with a photo's several lights. Shoot.make carries the changes out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.chromaticity import DEGREE, chromaticity_to_light, light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.photos.palette import Palette
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.light_map import LightMap, level_of
from wbapp.rendering.mixture import MOST_LIGHTS, Mixture, shares_between
from wbapp.rendering.picker import skin_light
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import MIXED_MODES, Decision, Fix, Origin, Reach
from wbapp.shoot import changes
from wbapp.shoot.changes import Change
from wbapp.shoot.entry import Entry

Spot = tuple[float, float]
"""Shares of a photo's width and height."""

_NEARLY_GREY = 2 * DEGREE
_LEAST_GAP = 1.5 * DEGREE
_POOL_OF_LIGHT = 0.4
"""As a share of the frame."""


def set_mode(entries: Sequence[Entry], mode: str) -> Change:
    if mode not in MIXED_MODES:
        raise UserError(f"mixed is one of {', '.join(MIXED_MODES)}, not {mode!r}")
    decisions = {each: replace(each.decision, mixed=mode) for each in entries}
    remark = changes.fixed_stay(entries) if mode == "on" else ""
    return Change("Mixed light", decisions, remark=remark)


def with_light(edit: Edit, analysis: Analysis, index: int, light: Light) -> Edit:
    """Return the edit in which one of the lights is this one, and the others are as they were.

    The camera's own balance stands for the photo as it was shot, and so for one light.
    """
    if not (mixture := edit.mixture) or light == analysis.before:
        return replace(edit, light=light, strength=1.0, warmth=0.0, mixture=None)
    chromaticities = _chromaticities(edit, analysis)
    step = light_to_chromaticity(light, analysis.camera) - chromaticities[index]
    chromaticities[index] += step
    # The single balance moves in proportion, and with it the photos that follow this one.
    single = _single(edit, analysis) + mixture.shares[index] * step
    return replace(
        edit,
        light=chromaticity_to_light(single, analysis.camera),
        strength=1.0,
        warmth=0.0,
        mixture=mixture.with_offsets(chromaticities - single),
    )


def set_light(entry: Entry, index: int, light: Light, origin: Origin, reach: Reach) -> Change:
    analysis, edit = _read(entry)
    new = with_light(edit, analysis, index, light)
    decision = changes.fixed(entry, new.light, origin, reach)
    return Change("Light", {entry: _holding(decision, new.mixture)})


def light_for_grey(entry: Entry, index: int, grey: Light, spot: Spot, green: float) -> Light:
    """Return what a light must be for a grey to come out neutral, where others reach it too."""
    analysis, edit = _read(entry)
    if not edit.mixture:
        return grey
    shares, chromaticities = edit.mixture.map.at_spot(spot, green), _chromaticities(edit, analysis)
    if shares[index] < 0.5:  # The map is wrong there, and says nothing of the light.
        return grey
    missing = light_to_chromaticity(grey, analysis.camera) - shares @ chromaticities
    return chromaticity_to_light(chromaticities[index] + missing / shares[index], analysis.camera)


def light_for_skin(entry: Entry, index: int, patch: Photo) -> Light:
    """Return what a light must be for this skin to have the preferred hue, as it is rendered."""
    analysis, edit = _read(entry)
    start = _chromaticities(edit, analysis)[index]
    return skin_light(patch, start, lambda light: with_light(edit, analysis, index, light))


def add_light(entry: Entry, light: Light, spot: Spot) -> Change:
    """Add the light of a grey that was picked at a spot, and guess where else it falls."""
    analysis, edit = _read(entry)
    chromaticities, new = (
        _chromaticities(edit, analysis),
        light_to_chromaticity(light, analysis.camera),
    )
    if len(chromaticities) == MOST_LIGHTS:
        raise UserError(f"A photo can have {MOST_LIGHTS} lights. Remove one first.")
    if np.linalg.norm(chromaticities - new, axis=1).min() < _LEAST_GAP:
        raise UserError("That grey is under a light that the photo has already.")
    chromaticities = np.vstack([chromaticities, new])
    guess = _guess_map(_palette(analysis), chromaticities, spot).grid
    known = edit.mixture.map.grid if edit.mixture else 1
    light_map = LightMap.of(np.concatenate([known * (1 - guess[-1:]), guess[-1:]]))
    mixture = Mixture.of(chromaticities - _single(edit, analysis), light_map, _levels(analysis))
    decision = changes.fixed(entry, _applied(edit, analysis), Origin.picked, _reach(entry))
    return Change("Add light", {entry: replace(_holding(decision, mixture), evenness=1.0)})


def remove_light(entry: Entry, index: int) -> Change:
    """What it lit goes to the light that is most like it."""
    analysis, edit = _read(entry)
    if not edit.mixture:
        return Change("Remove light", {}, remark="This photo has one light.")
    chromaticities, grid = _chromaticities(edit, analysis), edit.mixture.map.grid
    left, kept = np.delete(chromaticities, index, 0), np.delete(grid, index, 0)
    light, mixture = chromaticity_to_light(left[0], analysis.camera), None
    if len(left) > 1:
        kept[np.linalg.norm(left - chromaticities[index], axis=1).argmin()] += grid[index]
        light = _applied(edit, analysis)
        mixture = Mixture.of(left - _single(edit, analysis), LightMap.of(kept), _levels(analysis))
    decision = changes.fixed(entry, light, Origin.set, Reach.photo)
    return Change("Remove light", {entry: _holding(decision, mixture)})


def paint(entry: Entry, index: int, spot: Spot, radii: Spot, green: float) -> Change:
    """Give a light the surface at a spot, whose linear green is known."""
    analysis, edit = _read(entry)
    if not edit.mixture:
        return Change("Brush", {}, remark="This photo has one light.")
    light_map = edit.mixture.map.painted(index, spot, radii, float(level_of(np.array(green))))
    mixture = Mixture.of(edit.mixture.steps, light_map, _levels(analysis))
    mixture = replace(mixture, is_on_people=edit.mixture.is_on_people)
    fix = (entry.result and entry.result.fix) or changes.fix_of(entry, edit.light, Origin.set)
    return Change("Brush", {entry: _holding(replace(entry.decision, fix=fix), mixture)})


def match(entries: Sequence[Entry], source: Analysis, edit: Edit) -> Change:
    """Carry a photo's lights to others. Each keeps its own map, and one with one light to one."""
    main = edit.main_light(source.before, source.camera)
    change = changes.set_light(entries, main, source, Origin.pasted, Reach.photo)
    if not (edit.mixture and edit.evens_out):
        return change
    on_main = 0 if edit.mixture.is_on_people else edit.mixture.steps[edit.mixture.main]
    steps = (edit.mixture.steps - on_main) * edit.strength
    for entry, decision in change.decisions.items():
        if not (decision.fix and entry.analysis and entry.analysis.palette):
            continue
        if not (own := entry.mixture):
            continue
        if len(own.offsets) == len(steps):  # The coolest stands for the coolest.
            ranks = own.steps[:, 0].argsort().argsort()
            mixture = own.with_offsets(steps[steps[:, 0].argsort()][ranks])
        else:
            chromaticities = (
                light_to_chromaticity(decision.fix.light, entry.analysis.camera) + steps
            )
            guess = _guess_map(entry.analysis.palette, chromaticities)
            mixture = Mixture.of(steps, guess, _levels(entry.analysis))
        change.decisions[entry] = replace(_holding(decision, mixture), evenness=edit.evenness)
    return change


def _guess_map(palette: Palette, chromaticities: Array, spot: Spot | None = None) -> LightMap:
    """Go by the surfaces that would be grey under some blend of the lights."""
    shares, distances = shares_between(palette.chromaticities, chromaticities)
    weights = np.exp(-0.5 * (distances / _NEARLY_GREY) ** 2) * palette.usable
    if spot:
        # Far from the picked grey, its colour is more likely a surface's own.
        down, across = (np.indices(weights.shape) + 0.5) / len(weights)
        nearness = np.exp(-((across - spot[0]) ** 2 + (down - spot[1]) ** 2) / _POOL_OF_LIGHT**2)
        weights = weights * (1 - 0.9 * shares[-1] * (1 - nearness))
        column, row = (min(int(each * len(weights)), len(weights) - 1) for each in spot)
        shares[:, row, column], weights[row, column] = np.eye(len(chromaticities))[-1], 12
    return LightMap.fit(shares, weights, level_of(palette.green), 0.05)


def _read(entry: Entry) -> tuple[Analysis, Edit]:
    if not (entry.analysis and (edit := entry.edit)):
        raise UserError("This photo has not been read yet.")
    return entry.analysis, edit


def _palette(analysis: Analysis) -> Palette:
    assert analysis.palette
    return analysis.palette


def _levels(analysis: Analysis) -> Array:
    return level_of(_palette(analysis).green)


def _applied(edit: Edit, analysis: Analysis) -> Light:
    return edit.applied(analysis.before, analysis.camera)


def _single(edit: Edit, analysis: Analysis) -> Array:
    return light_to_chromaticity(_applied(edit, analysis), analysis.camera)


def _chromaticities(edit: Edit, analysis: Analysis) -> Array:
    """Return the lights as they are when fully evened out."""
    steps = edit.mixture.steps * edit.strength if edit.mixture else np.zeros((1, 2))
    return _single(edit, analysis) + steps


def _reach(entry: Entry) -> Reach:
    return entry.decision.fix.reach if entry.decision.fix else Reach.photo


def _holding(decision: Decision, mixture: Mixture | None) -> Decision:
    fix: Fix | None = decision.fix
    assert fix
    mode = "auto" if mixture and decision.mixed == "off" else decision.mixed
    return replace(decision, fix=replace(fix, mixture=mixture), mixed=mode)
