"""Tells whether an export that exists is the one that is wanted."""

import hashlib
import os
from dataclasses import asdict, replace
from functools import cache

import numpy as np

from wbapp import __version__
from wbapp.delivery.job import Job
from wbapp.estimators.methods import METHODS
from wbapp.metadata.descriptions import sidecar_digest
from wbapp.metadata.stamps import Stamp, digest
from wbapp.networks.catalogue import MODELS, Weights
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import ExportOptions
from wbapp.shoot import records

_DIGITS = 3
"""A network's last digits vary with the batch that a photo was in."""


@cache
def _release() -> str:
    shipped = Weights()
    return digest(__version__, [shipped.digest(name) for name in MODELS])


def _rounded(*values: float) -> list[float]:
    return [round(value, _DIGITS) for value in values]


def _toning(edit: Edit) -> dict[str, float]:
    """Return what an edit does apart from white balance, where that is not the default."""
    usual, names = Edit(edit.light), ("gamma", "exposure", "auto_exposure", "sharpen", "denoise")
    changed = (name for name in names if getattr(edit, name) != getattr(usual, name))
    return {name: round(float(getattr(edit, name)), _DIGITS) for name in changed}


def _mixing(edit: Edit, *, with_map: bool) -> list[object]:
    """Return nothing for one light. An estimated map varies in its last digits."""
    if not (edit.mixture and edit.evens_out):
        return []
    steps = edit.mixture.steps * edit.evenness * edit.strength
    return [(np.round(steps, 2) + 0.0).tolist(), edit.mixture.map.digest if with_map else ""]


def _decided(job: Job) -> object:
    """Return what the user decided, which an upgrade leaves the same though the estimate moves."""
    decision, weights = job.decision, job.request.weights
    if decision.fix:
        amounts = _rounded(*decision.fix.light, decision.strength, decision.warmth)
        return amounts, _toning(job.edit), *_mixing(job.edit, with_map=True)
    own = [weights.digest(name) for name in METHODS[decision.method].models if name in weights.own]
    return records.encode(replace(decision, adjusted=False, scene="")), own, job.leaders


def stamp_for(job: Job, options: ExportOptions) -> Stamp:
    # Only what is not at its default, so that a new option does not outdate every export.
    usual = asdict(ExportOptions())
    chosen = {name: value for name, value in asdict(options).items() if value != usual[name]}
    identity = job.request.identity
    made_from = identity.file, sidecar_digest(job.path), chosen
    own, estimated = job.edit.mixture, job.alone.estimate.mixture
    mixing = _mixing(job.edit, with_map=not (own and estimated and own.map == estimated.map))
    return Stamp(
        stamp=digest(made_from, _decided(job)),
        result=digest(made_from, _rounded(*job.applied), _toning(job.edit), *mixing),
        photo=digest(identity.photo),
        place=digest(os.path.realpath(job.path)),
        release=_release(),
    )


def is_of_same_photo(found: Stamp, wanted: Stamp) -> bool:
    """An export of version 1.0 does not say, and is known by its name alone."""
    return not found.photo or found.photo == wanted.photo or found.place == wanted.place


def is_up_to_date(
    found: Stamp, wanted: Stamp, job: Job, options: ExportOptions, *, as_shown: bool
) -> bool:
    """If `as_shown`, an estimate that has moved counts as a change, unless an upgrade moved it."""
    if not found.result:
        is_as_then = _toning(job.edit).keys() <= {"gamma"} and not job.decision.look
        is_as_then &= bool(job.decision.fix) or not job.leaders
        decision = job.decision
        is_as_then &= (decision.mixed, decision.evenness) == ("auto", 1)
        is_as_then &= not (decision.fix and decision.fix.mixture)
        return is_as_then and found.stamp in _stamps_of_version_1(job, options)
    if found.result == wanted.result:
        return True
    return found.stamp == wanted.stamp and not (as_shown and found.release == wanted.release)


def _stamps_of_version_1(job: Job, options: ExportOptions) -> set[str]:
    """Return the stamps that version 1.0's window and command gave this export."""
    decision, edit = job.decision, job.edit
    amounts = edit.strength, edit.warmth, edit.gamma
    lights = {edit.light} if decision.fix else {job.alone.estimate.light, job.analysis.suggested}
    # The window's warmth was a whole number when it came from the slider.
    recipes = [
        repr([*_rounded(*light, amounts[0]), warmth, *_rounded(amounts[2])])
        for light in lights
        for warmth in (round(float(edit.warmth), _DIGITS), round(edit.warmth))
    ]
    taste = "Taste(strength={!r}, warmth={!r}, apply_gamma={!r})".format
    tasted = taste(float(decision.strength), float(decision.warmth), decision.apply_gamma)
    files = [(path.name, path.stat().st_mtime_ns) for path in job.request.weights.own.values()]
    command = "({!r}, {!r}, {}, {!a}, {!r}, {})".format
    if not decision.fix and not (decision.series or decision.smooth):
        recipes.append(command(decision.method, None, tasted, files, None, None))
    elif decision.fix:
        light = tuple(edit.light)
        saved = "Edit(light={!r}, strength={!r}, warmth={!r}, gamma={!r})".format(light, *amounts)
        recipes.append(command("classifier", light, tasted, files, None, None))
        recipes.append(command("classifier", None, taste(1.0, 0.0, False), files, None, saved))
    chosen = (
        f"ExportOptions(format={options.format!r}, quality={options.quality}, "
        f"longest_side={options.longest_side}, space={options.space!r}, gps={options.gps})"
    )
    size, modified, _ = job.request.identity.signature
    texts = (
        f"({job.path.name!a}, {size}, {modified}, (({recipe}, '1.0.0'), {chosen}))"
        for recipe in recipes
    )
    return {hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts}
