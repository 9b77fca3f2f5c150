"""Hands a shoot to the user's own editor: a sidecar where it reads one, and otherwise a copy."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from wbapp.colour.lights import Light
from wbapp.delivery.exports import Destination, Export
from wbapp.delivery.job import Job, Outcome, Status
from wbapp.delivery.likeness import is_chosen_exactly, look_the_same
from wbapp.delivery.naming import Namer
from wbapp.delivery.stamps import WantedExport, chosen_options
from wbapp.delivery.theirs import Leeway, leeway
from wbapp.editors import editor_named
from wbapp.editors.balance import FLAG_LABEL, Balance, NoSidecarError
from wbapp.editors.editor import Held
from wbapp.editors.sidecar import Sidecar
from wbapp.errors import UserError
from wbapp.metadata.stamps import digest
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, LINEAR_DNG, SUFFIXES, ExportOptions
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.hand_off_log import HandOffLog
from wbapp.system.words import counted
from wbapp.workers import jobs as decoding
from wbapp.workers.analyser import check_unchanged
from wbapp.workers.batch import Batch

COPIES_FOLDER = "balanced"
_COPY_NAMES = {BALANCED_DNG: "balanced DNG", LINEAR_DNG: "linear DNG", "tiff": "16-bit TIFF"}
_ONE_LIGHT = "Its light is mixed, and this holds only the light on the people, or on most of it."
_LEFT_OVER = "A copy from an earlier hand-off, brought up to date."


def _stem(path: Path) -> tuple[Path, str]:
    """Lightroom shows a RAW and a JPEG as one photo if these are the same."""
    return path.parent, path.stem.casefold()


class HandOff:
    def __init__(
        self,
        editor: str,
        jobs: Sequence[Job],
        shoot: Sequence[PhotoFile],
        log: HandOffLog,
        copies: Path | None = None,
        *,
        with_copies: bool = True,
        even_out: bool = False,
        overwrite: bool = False,
    ) -> None:
        """`copies` is their folder. By default each shoot's go into one beside its photos.

        To `even_out` is to hand photos in mixed light over as copies. To `overwrite` is to replace
        the balances that the user has set in the editor.
        """
        self._editor, self._jobs, self._shoot = editor_named(editor), jobs, shoot
        self._copies, self._with_copies, self._even_out = copies, with_copies, even_out
        self._log, self._overwrite = log, overwrite
        self._namer = cache(partial(Namer, shoot))
        self._raws = {_stem(job.path) for job in jobs if job.result.analysis.camera.is_sensor}

    def run(self, batch: Batch) -> Iterator[Outcome]:
        try:
            yield from self._run(batch)
        finally:
            self._log.save()

    def _run(self, batch: Batch) -> Iterator[Outcome]:
        copies: dict[tuple[Path, str], dict[Job, str]] = defaultdict(dict)
        in_flight = 2 * len(batch.pool)
        for job, done in batch.each(self._jobs, lambda job: self._hand_over(job, batch), in_flight):
            folder, needed = self._copies or job.source.root / COPIES_FOLDER, None
            if isinstance(done, NoSidecarError) and self._with_copies:
                needed = self._format(job)
                copies[folder, needed][job] = f"It is a copy, because {done}."
            elif isinstance(done, NoSidecarError):
                yield Outcome.failure(job.path, UserError(f"{done}; export a 16-bit TIFF"), job)
            elif isinstance(done, Exception):
                yield Outcome.failure(job.path, done, job)
            else:
                yield done
            for kind in self._left_over(job, folder, needed) if self._with_copies else ():
                copies[folder, kind][job] = _LEFT_OVER
        for (folder, kind), remarks in copies.items():
            yield from self._copy(folder, kind, remarks, batch)

    def _copy(
        self, folder: Path, kind: str, remarks: dict[Job, str], batch: Batch
    ) -> Iterator[Outcome]:
        to = Destination(
            folder,
            ExportOptions(kind),
            replace_changed=True,
            despite_upgrade=False,
            label=FLAG_LABEL,
            is_for_copies=True,
        )
        for outcome in Export(list(remarks), self._shoot, to).run(batch):
            assert outcome.job
            if remarks[outcome.job] == _LEFT_OVER and outcome.status is Status.up_to_date:
                continue
            remark = f"{remarks[outcome.job]} {outcome.remark}".strip()
            if kind == BALANCED_DNG and outcome.job.result.edit.evens_out:
                remark = f"{remark} {_ONE_LIGHT}"
            yield replace(outcome, remark=remark, copy_format=kind)

    def _left_over(self, job: Job, folder: Path, needed: str | None) -> list[str]:
        """Return the formats of its copies from earlier hand-offs that this one has no need of.

        The editor may have imported them, so they are brought up to date and not deleted.
        """
        kinds = ["tiff", LINEAR_DNG, *([BALANCED_DNG] if job.result.analysis.facts.is_dng else [])]
        found = {}
        for kind in kinds:
            options, suffix = ExportOptions(kind), SUFFIXES[kind]
            with suppress(OSError, UserError):  # Whatever is wrong with the photo has been named.
                stamps = self._namer(folder, suffix).earlier(
                    job.source, partial(WantedExport, job, options, is_copy=True)
                )
                if any(stamp.options == digest(chosen_options(options)) for stamp in stamps):
                    found[suffix] = kind
        return [kind for suffix, kind in found.items() if not needed or suffix != SUFFIXES[needed]]

    def summary(self, outcomes: Sequence[Outcome]) -> str:
        title, statuses = self._editor.title, Counter(outcome.status for outcome in outcomes)
        written = [
            each for each in outcomes if each.output and each.status is not Status.up_to_date
        ]
        sidecars = sum(not each.copy_format for each in written)
        parts = [f"{counted(sidecars, 'sidecar')} written"] if sidecars else []
        copies = [each.output for each in written if each.copy_format and each.output]
        kinds = Counter(each.copy_format for each in written if each.copy_format)
        parts += [counted(count, _COPY_NAMES[kind]) for kind, count in kinds.items()]
        others = {
            Status.up_to_date: "up to date",
            Status.with_its_raw: "left to the RAW beside them",
            Status.unneeded: "right as they are",
            Status.theirs: "left as you set them there",
            Status.failed: "failed",
        }
        parts += [
            f"{statuses[status]} {what}" for status, what in others.items() if statuses[status]
        ]
        sentences = [f"For {title}: {', '.join(parts) or 'nothing written'}."]
        if copies:
            folder = min((path.parent for path in copies), key=lambda each: len(each.parts))
            sentences.append(f"Import the copies in {folder}: those photos take no sidecar.")
        if mixed := sum(_ONE_LIGHT in each.remark for each in outcomes):
            sentences.append(
                f"{counted(mixed)} in mixed light got the main light alone: "
                "an evened-out copy keeps them all."
            )
        if flagged := sum(bool(each.job and each.job.result.needs_a_look) for each in written):
            sentences.append(f"{flagged} worth a look: filter by {self._editor.flag}.")
        if sidecars:
            sentences.append(self._editor.next_step)
        return " ".join(sentences)

    def _format(self, job: Job) -> str:
        facts = job.result.analysis.facts
        if self._even_out and job.result.edit.evens_out:
            return LINEAR_DNG if job.result.analysis.camera.is_sensor else "tiff"
        is_balanceable = facts.is_dng and not facts.has_four_colours
        return BALANCED_DNG if is_balanceable and not self._editor.reads_beside_any_file else "tiff"

    def _hand_over(self, job: Job, batch: Batch) -> Outcome:
        """Raises NoSidecarError if only a copy will do."""
        result, analysis = job.result, job.result.analysis
        check_unchanged(job.path, job.request.identity)
        if self._even_out and result.edit.evens_out:
            raise NoSidecarError("its light is mixed")
        if not (analysis.camera.is_sensor or self._editor.reads_beside_any_file):
            if _stem(job.path) in self._raws:
                return Outcome(job.path, Status.with_its_raw, job)
            if _graded(job, result.applied) is None:
                return Outcome(job.path, Status.unneeded, job)
        return self._give(job, batch)

    def _give(self, job: Job, batch: Batch) -> Outcome:
        result, analysis = job.result, job.result.analysis
        plain = Balance(job.path, result.applied, analysis.facts)
        try:
            sidecar = Sidecar(self._editor.name, plain)
        except NoSidecarError:
            if self._is_as_set_there(job):  # In the DNG itself, so a copy would add nothing.
                return Outcome(job.path, Status.theirs, job)
            raise
        held = sidecar.held(plain)
        may = self._leeway(job, held, batch)
        earlier = sidecar.earlier_light() or self._light_held(job, held)
        stands = self._still_stands(job, earlier) and not may.keeps_balance
        if earlier and stands and sidecar.holds(self._balance(job, earlier, may, batch)):
            written = False
        else:
            written = sidecar.write(self._balance(job, result.applied, may, batch))
        setting = sidecar.held(plain).setting if written else held.setting
        numbers = None if may.keeps_balance else setting.numbers if setting else ()
        self._log.note(job.path, self._editor, held.setting, numbers, may.handed_exposure)
        return self._outcome(job, may, sidecar.path, written=written)

    def _is_as_set_there(self, job: Job) -> bool:
        decision, edit = job.result.decision, job.result.edit
        is_theirs = decision.fix and decision.fix.editor == self._editor.name
        return bool(is_theirs and not (decision.own_balance or edit.exposure or edit.auto_exposure))

    def _leeway(self, job: Job, held: Held, batch: Batch) -> Leeway:
        return leeway(job, self._editor, held, self._log, batch, overwrite=self._overwrite)

    def _outcome(self, job: Job, may: Leeway, output: Path, *, written: bool) -> Outcome:
        remarks = _ONE_LIGHT if job.result.edit.evens_out else "", may.remark
        if may.keeps_balance and may.exposure is None:
            return Outcome(job.path, Status.theirs, job, remark=may.remark)
        status = Status.done if written else Status.up_to_date
        return Outcome(job.path, status, job, output, remark=" ".join(filter(None, remarks)))

    def _light_held(self, job: Job, held: Held) -> Light | None:
        analysis = job.result.analysis
        choice = self._editor.choice_in(held.setting, analysis)
        return choice.light if choice and analysis.camera.is_sensor else None

    @staticmethod
    def _still_stands(job: Job, earlier: Light | None) -> bool:
        """Say if the light that the editor was last given looks the same as today's."""
        result, exactly = job.result, is_chosen_exactly(job.result.decision)
        return earlier is not None and look_the_same(
            [earlier], [result.applied], result.analysis.camera, exactly=exactly
        )

    def _balance(self, job: Job, light: Light, may: Leeway, batch: Batch) -> Balance:
        """A sidecar carries white balance and exposure, and leaves the tone to the editor."""
        space, grade, keeps = self._editor.working_space, None, may.keeps_balance
        if space and not keeps and (edit := _graded(job, light)):
            with batch.pool.lease() as decoder:
                grade = decoder.call(decoding.grade, job.path.absolute(), edit, space)
        flagged = job.result.needs_a_look and not keeps
        facts = job.result.analysis.facts
        return Balance(job.path, light, facts, grade, flagged, may.exposure, keeps)


def _graded(job: Job, light: Light) -> Edit | None:
    """Return what is to be done to a rendered photo, if anything is."""
    analysis, shown = job.result.analysis, job.result.edit
    edit = Edit(light, exposure=shown.exposure, trim=shown.trim)
    is_left = analysis.camera.is_sensor or edit.changes_nothing(analysis.before, analysis.camera)
    return None if is_left else edit
