"""Learns a look from the white balances that the user chose."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import Light, angle
from wbapp.colour.locus import chromaticity_to_mired
from wbapp.editors import editor_named
from wbapp.editors.beside import files_beside, read_beside, versions_of
from wbapp.editors.editor import Editor
from wbapp.editors.setting import Setting
from wbapp.edits.choices import is_decided_here
from wbapp.errors import UserError
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Origin
from wbapp.resolving.result import Result
from wbapp.shoot.entry import Entry
from wbapp.shoot.hand_off_log import HandOffLog
from wbapp.shoot.learned_looks import ENOUGH, FEWEST, Example, LearnedLook

_OWN_WORK_DEGREES = 0.15
_DIGEST_LENGTH = 7


class Candidate(NamedTuple):
    """A photo as any thread may read it."""

    path: Path
    picture: str
    result: Result
    chosen: Light | None
    is_from_editor: bool

    @property
    def analysis(self) -> Analysis:
        return self.result.analysis

    def example(self, wanted: Light) -> Example:
        outcome, camera = self.result.outcome, self.analysis.camera
        natural, chosen = chromaticity_to_mired(
            np.array([outcome.natural, light_to_chromaticity(wanted, camera)])
        )
        photo = self.picture[:_DIGEST_LENGTH]
        return Example(photo, camera.is_sensor, natural[0], chosen - natural, outcome.predictors)


def candidates(entries: Iterable[Entry]) -> list[Candidate]:
    found = []
    for entry in entries:
        result, identity, decision = entry.result, entry.identity, entry.decision
        if (
            not (result and identity)
            or result.analysis.estimate.note
            or (entry.raw and not decision.fix)
        ):
            continue
        # No one light of its several is the user's taste.
        if decision.chooses_balance and entry.mixture:
            continue
        # A pasted light repeats one choice, and says nothing of the photo that it went to.
        is_own = decision.chooses_balance and not (
            decision.fix and decision.fix.origin is Origin.pasted
        )
        chosen = entry.applied if is_own else None
        found.append(
            Candidate(entry.path, identity.picture, result, chosen, not is_decided_here(decision))
        )
    return sorted(found, key=lambda each: each.analysis.facts.taken or 0)


def with_catalogue(
    photos: Iterable[Candidate], editor: Editor, settings: Mapping[Path, Setting], log: HandOffLog
) -> list[Candidate]:
    """An editor's catalogue outranks any sidecar, but not what was decided here."""
    files = files_beside(settings)

    def chosen(photo: Candidate) -> Light | None:
        path, setting = photo.path, settings.get(photo.path)
        if not (setting and photo.is_from_editor):
            return photo.chosen
        sidecar = read_beside(path, files[path]).settings.get(editor.name)
        if sidecar and sidecar.setting == replace(setting, is_marked=True):
            return None
        choice = editor.choice_in(setting, photo.analysis)
        is_theirs = log.is_theirs(path, editor, setting, photo.analysis)
        return choice.light if choice and is_theirs else None

    return [each._replace(chosen=chosen(each)) for each in photos]


def _in_duplicates(photos: Sequence[Candidate]) -> dict[Path, Light]:
    """Return the newest choice in each photo's further versions in its editor."""
    versions, found = versions_of(each.path for each in photos), dict[Path, Light]()
    originals = files_beside(path for path, files in versions.items() if files)
    for path, analysis in ((x.path, x.analysis) for x in photos if x.path in originals):
        # A duplicate begins with its original's steps, which may be the app's.
        firsts = read_beside(path, originals[path]).settings
        for file in versions[path]:
            inherited = (
                (first := firsts.get(file.editor)) and first.setting and first.setting.numbers
            )
            saved = read_beside(path, (file,)).settings.get(file.editor)
            if saved and saved.setting and saved.setting.numbers != inherited:
                choice = editor_named(file.editor).choice_in(saved.setting, analysis)
                found |= {path: choice.light} if choice and choice.light else {}
    return found


def learn(look: LearnedLook, photos: Sequence[Candidate]) -> tuple[LearnedLook, list[str]]:
    """Return the look with these photos' choices added, and sentences on what it has learned."""
    in_duplicates = _in_duplicates([each for each in photos if not each.chosen])
    examples, sources = [], Counter[str]()
    for photo in photos:
        wanted, here = photo.chosen or in_duplicates.get(photo.path), not photo.is_from_editor
        # Version 1.0 left no mark in its sidecars, and an editor may drop ours.
        if wanted and (here or angle(wanted, photo.analysis.estimate.light) > _OWN_WORK_DEGREES):
            examples.append(photo.example(wanted))
            sources["made here" if here else "from your editor"] += 1
    learned = look.adding(examples)
    most = max(len(learned.of_kind(is_raw)) for is_raw in (True, False))
    if not examples or most < FEWEST:
        raise UserError(
            f"you have set the white balance of {len(examples) or 'none'} of these photos, here or "
            f"in an editor; a look needs at least {FEWEST} RAW files or {FEWEST} JPEGs, and is "
            f"good from about {ENOUGH}"
        )
    listed = ", ".join(f"{count} {source}" for source, count in sources.items())
    total = [f"{look.name} now rests on {len(learned.examples)}."] if look.examples else []
    return learned, [f"Learned from your white balances: {listed}.", *total, *learned.in_words()]
