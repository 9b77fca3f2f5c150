"""Learns a look from the white balances that the user chose."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.camera import SRGB, TYPICAL
from wbapp.colour.chromaticity import DEGREE, chromaticity_to_light, light_to_chromaticity
from wbapp.colour.lights import Light, angle
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_mired
from wbapp.edits.choices import is_decided_here
from wbapp.errors import UserError
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Origin
from wbapp.resolving.look import Curve, Look
from wbapp.shoot.dealings import Dealings
from wbapp.shoot.entry import Entry
from wbapp.sidecars.beside import duplicates_of, files_beside, read_beside
from wbapp.sidecars.chosen import choice_in
from wbapp.sidecars.setting import Setting

FEWEST, ENOUGH = 15, 50
_KNOTS = np.array([-0.4, -0.1, 0.15, 0.4, 0.7, 1.0, 1.4])
_BENDING, _SLOPING, _SHARING = 1.5, 0.1, 0.05
"""Penalties, in photos' worth. With few photos the curve is a straight line, or flat."""
_SLIP = 2.5 * DEGREE
"""A choice further than this from the curve counts for less: it may be a one-off."""
_FOLDS = 5
_OWN_WORK_DEGREES = 0.15
_RANGES = {"In shade": (-9, 0.0), "In daylight": (0.0, 0.4), "Under lamps": (0.4, 9)}


class Candidate(NamedTuple):
    """A photo as any thread may read it."""

    path: Path
    analysis: Analysis
    chosen: Light | None
    is_from_editor: bool


class Example(NamedTuple):
    analysis: Analysis
    wanted: Light


@dataclass(frozen=True)
class Lesson:
    look: Look
    sentences: list[str]


def candidates(entries: Iterable[Entry]) -> list[Candidate]:
    found = []
    for entry in entries:
        analysis, decision = entry.analysis, entry.decision
        if not analysis or analysis.estimate.note or (entry.raw and not decision.fix):
            continue
        if (
            decision.chooses_balance and entry.mixture
        ):  # No one light of its several is the user's taste.
            continue
        # A pasted light repeats one choice, and says nothing of the photo that it went to.
        is_own = decision.chooses_balance and not (
            decision.fix and decision.fix.origin is Origin.pasted
        )
        chosen = entry.applied if is_own else None
        found.append(Candidate(entry.path, analysis, chosen, not is_decided_here(decision)))
    return sorted(found, key=lambda each: each.analysis.facts.taken or 0)


def with_catalogue(
    photos: Iterable[Candidate], settings: Mapping[Path, Setting], dealings: Dealings
) -> list[Candidate]:
    """Lightroom's catalogue outranks any sidecar, but not what was decided here."""
    files = files_beside(settings)

    def chosen(photo: Candidate) -> Light | None:
        path, setting = photo.path, settings.get(photo.path)
        if not (setting and photo.is_from_editor):
            return photo.chosen
        sidecar = read_beside(path, files[path]).settings.get("lightroom")
        if sidecar and sidecar.setting == replace(setting, is_marked=True):
            return None
        choice = choice_in("lightroom", setting, photo.analysis)
        is_theirs = dealings.is_theirs(path, Origin.catalogue, setting, photo.analysis)
        return choice.light if choice and is_theirs else None

    return [each._replace(chosen=chosen(each)) for each in photos]


def _in_duplicates(photos: Sequence[Candidate]) -> dict[Path, Light]:
    """Return the newest choice in each photo's further versions in darktable."""
    versions, found = duplicates_of(each.path for each in photos), dict[Path, Light]()
    originals = files_beside(path for path, files in versions.items() if files)
    for path, analysis, *_ in (each for each in photos if each.path in originals):
        # A duplicate begins with its original's steps, which may be the app's.
        first = read_beside(path, originals[path]).settings.get("darktable")
        inherited = first and first.setting and first.setting.numbers
        for file in versions[path]:
            saved = read_beside(path, (file,)).settings.get("darktable")
            if saved and saved.setting and saved.setting.numbers != inherited:
                choice = choice_in("darktable", saved.setting, analysis)
                found |= {path: choice.light} if choice and choice.light else {}
    return found


def learn(name: str, photos: Sequence[Candidate]) -> Lesson:
    in_duplicates = _in_duplicates([each for each in photos if not each.chosen])
    examples: dict[bool, list[Example]] = {True: [], False: []}
    sources: Counter[str] = Counter()
    for path, analysis, chosen, is_from_editor in photos:
        wanted, here = chosen or in_duplicates.get(path), not is_from_editor
        # Version 1.0 left no mark in its sidecars, and an editor may drop ours.
        if wanted and (here or angle(wanted, analysis.suggested) > _OWN_WORK_DEGREES):
            examples[analysis.camera.is_sensor].append(Example(analysis, wanted))
            sources["made here" if here else "from your editor"] += 1
    if (most := max(map(len, examples.values()))) < FEWEST:
        raise UserError(
            f"you have set the white balance of {most or 'none'} of these photos, here or in an "
            f"editor; a look needs at least {FEWEST} RAW files or {FEWEST} JPEGs, and is good from "
            f"about {ENOUGH}"
        )
    listed = ", ".join(f"{count} {source}" for source, count in sources.items())
    sentences, curves = [f"Learned from your white balances: {listed}."], {}
    for is_raw, own in examples.items():
        kind = "RAW files" if is_raw else "JPEGs"
        if len(own) < FEWEST:
            sentences.append(
                f"It leaves {kind} neutral: it needs {FEWEST} that you have balanced, "
                f"and found {len(own) or 'none'}."
            )
            continue
        curves[is_raw] = curve = fit(own)
        before, after = held_out_errors(own)
        sentences += _in_words(curve, own, is_raw)
        sentences.append(
            f"On {kind} held out from learning, the look lies {after:.1f}° from your choice, "
            f"where the plain estimate lies {before:.1f}° from it."
            + ("" if after < 0.9 * before else " So it adds little.")
        )
        if len(own) < ENOUGH:
            sentences.append(f"About {ENOUGH} {kind} would make it surer.")
    return Lesson(Look(name, curves.get(True), curves.get(False)), sentences)


def _arrays(examples: Sequence[Example]) -> tuple[Array, Array, Array]:
    chromaticities = np.array([each.analysis.chromaticity for each in examples])
    wanted = np.array(
        [light_to_chromaticity(each.wanted, each.analysis.camera) for each in examples]
    )
    return (
        chromaticities,
        np.array([each.analysis.towards_auto_balance for each in examples]),
        wanted - chromaticities,
    )


def fit(examples: Sequence[Example]) -> Curve:
    chromaticities, to_camera, offsets = _arrays(examples)
    count, knots = len(chromaticities), len(_KNOTS)
    hats = np.column_stack(
        [np.interp(chromaticities[:, 0], _KNOTS, each) for each in np.eye(knots)]
    )
    # The unknowns: amber at each knot, green at each knot, green's slope, the camera's share.
    design = np.zeros((2, count, 2 * knots + 2))
    design[0, :, :knots], design[1, :, knots:-2], design[1, :, -2] = (
        hats,
        hats,
        chromaticities[:, 1],
    )
    design[:, :, -1] = to_camera.T
    steps = np.diff(np.eye(knots), axis=0)
    bends = np.diff(steps / np.diff(_KNOTS)[:, None] * np.diff(_KNOTS).mean(), axis=0)
    penalty = np.eye(2 * knots + 2) * _SHARING
    for block in (np.s_[:knots], np.s_[knots:-2]):
        penalty[block, block] = _BENDING * bends.T @ bends + _SLOPING * steps.T @ steps
    weights = np.ones(count)
    for _ in range(8):
        weighted = (design * weights[:, None]).reshape(2 * count, -1)
        values = np.linalg.solve(
            weighted.T @ design.reshape(2 * count, -1) + penalty, weighted.T @ offsets.T.ravel()
        )
        weights = np.minimum(_SLIP / (np.hypot(*(design @ values - offsets.T)) + 1e-9), 1)
    numbers = values.round(4).tolist()
    return Curve(
        tuple(_KNOTS.tolist()), tuple(numbers[:knots]), tuple(numbers[knots:-2]), *numbers[-2:]
    )


def errors(curve: Curve | None, examples: Sequence[Example]) -> Array:
    """Return how far from each choice the curve, or the plain estimate, lies in degrees."""
    chromaticities, to_camera, _ = _arrays(examples)
    moved = chromaticities + curve.offsets(chromaticities, to_camera) if curve else chromaticities
    lights = [
        chromaticity_to_light(at, each.analysis.camera)
        for at, each in zip(moved, examples, strict=True)
    ]
    return angle(lights, [each.wanted for each in examples]) / examples[0].wanted.widening


def held_out_errors(examples: Sequence[Example]) -> tuple[float, float]:
    """Hold out stretches of time, since neighbouring photos are too alike to test each other."""
    misses = []
    for fold in np.array_split(np.arange(len(examples)), _FOLDS):
        start, end = fold[0], fold[-1] + 1
        misses.append(errors(fit([*examples[:start], *examples[end:]]), examples[start:end]))
    return float(errors(None, examples).mean()), float(np.concatenate(misses).mean())


def _in_words(curve: Curve, examples: Sequence[Example], is_raw: bool) -> list[str]:
    chromaticities, to_camera, _ = _arrays(examples)
    offsets, camera = curve.offsets(chromaticities, to_camera), TYPICAL if is_raw else SRGB
    sentences = []
    for where, (low, high) in _RANGES.items() if is_raw else [("In JPEGs", (-9, 9))]:
        inside = (chromaticities[:, 0] >= low) & (chromaticities[:, 0] < high)
        if inside.sum() < 3:
            continue
        start = chromaticities[inside].mean(0)
        found, wanted = (
            light_to_mired(chromaticity_to_light(chromaticity, camera), camera)
            for chromaticity in (start, start + offsets[inside].mean(0))
        )
        # Taking out a cooler light than there was leaves the picture warmer.
        warmth, pinkness = found[0] - wanted[0], wanted[1] - found[1]
        parts = []
        if abs(warmth) >= 4:
            parts.append(f"{'warmer' if warmth > 0 else 'cooler'} by {abs(warmth):.0f} mired")
        if abs(pinkness) >= 3:
            parts.append(f"{'pinker' if pinkness > 0 else 'greener'} by {abs(pinkness):.0f}")
        sentences.append(f"{where} you like it {' and '.join(parts) or 'neutral'}.")
    return sentences
