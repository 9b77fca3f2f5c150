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
from wbapp.errors import UserError
from wbapp.metadata.stamps import digest
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, LINEAR_DNG, SUFFIXES, ExportOptions
from wbapp.resolving.pairs import stem_key
from wbapp.shoot.finding import PhotoFile
from wbapp.sidecars.balance import FLAG_LABEL, Balance, NoSidecarError
from wbapp.sidecars.write import EDITORS, Sidecar
from wbapp.words import counted
from wbapp.workers import jobs as decoding
from wbapp.workers.analyser import check_unchanged
from wbapp.workers.batch import Batch

COPIES_FOLDER = "balanced"
_COPY_NAMES = {BALANCED_DNG: "balanced DNG", LINEAR_DNG: "linear DNG", "tiff": "16-bit TIFF"}
_ONE_LIGHT = "Its light is mixed, and this holds only the light on the largest part."
_LEFT_OVER = "A copy from an earlier hand-off, brought up to date."


class HandOff:
    def __init__(
        self,
        editor: str,
        jobs: Sequence[Job],
        shoot: Sequence[PhotoFile],
        copies: Path | None = None,
        *,
        with_copies: bool = True,
        even_out: bool = False,
    ) -> None:
        """`copies` is their folder. By default each shoot's go into one beside its photos.

        To `even_out` is to hand photos in mixed light over as copies.
        """
        self._name, self._editor, self._jobs, self._shoot = editor, EDITORS[editor], jobs, shoot
        self._copies, self._with_copies, self._even_out = copies, with_copies, even_out
        self._namer = cache(partial(Namer, shoot))
        self._raws = {stem_key(job.path) for job in jobs if job.result.analysis.camera.is_sensor}

    def run(self, batch: Batch) -> Iterator[Outcome]:
        copies: dict[tuple[Path, str], dict[Job, str]] = defaultdict(dict)
        in_flight = 2 * len(batch.pool)
        for job, done in batch.each(self._jobs, lambda job: self._sidecar(job, batch), in_flight):
            folder, needed = self._copies or job.source.root / COPIES_FOLDER, None
            if isinstance(done, NoSidecarError) and self._with_copies:
                needed = self._format(job)
                copies[folder, needed][job] = f"A copy, since {done}."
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
            marks = {digest(chosen_options(options))}
            if folder.name == COPIES_FOLDER:  # Version 1.2's stamps do not give the options.
                marks.add("")
            with suppress(OSError, UserError):  # Whatever is wrong with the photo has been named.
                stamps = self._namer(folder, suffix).earlier(
                    job.source, partial(WantedExport, job, options)
                )
                if any(stamp.options in marks for stamp in stamps):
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
            Status.failed: "failed",
        }
        parts += [
            f"{statuses[status]} {what}" for status, what in others.items() if statuses[status]
        ]
        sentences = [f"For {title}: {', '.join(parts) or 'nothing written'}."]
        if copies:
            folder = min((path.parent for path in copies), key=lambda each: len(each.parts))
            sentences.append(f"Import the copies in {folder}, which no sidecar could stand for.")
        if mixed := sum(_ONE_LIGHT in each.remark for each in outcomes):
            sentences.append(
                f"{counted(mixed)} in mixed light got the light on the largest part alone: "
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

    def _sidecar(self, job: Job, batch: Batch) -> Outcome:
        result, analysis = job.result, job.result.analysis
        check_unchanged(job.path, job.request.identity)
        if self._even_out and result.edit.evens_out:
            raise NoSidecarError("its light is mixed")
        if not (analysis.camera.is_sensor or self._editor.reads_beside_any_file):
            if stem_key(job.path) in self._raws:
                return Outcome(job.path, Status.with_its_raw, job)
            if Edit(result.applied).changes_nothing(analysis.before, analysis.camera):
                return Outcome(job.path, Status.unneeded, job)
        sidecar = Sidecar(self._name, Balance(job.path, result.applied, analysis.facts))
        earlier, is_chosen = sidecar.earlier_light(), is_chosen_exactly(result.decision)
        if (
            earlier
            and look_the_same([earlier], [result.applied], analysis.camera, exactly=is_chosen)
            and sidecar.holds(self._balance(job, earlier, batch))
        ):
            written = False
        else:
            written = sidecar.write(self._balance(job, result.applied, batch))
        status = Status.done if written else Status.up_to_date
        remark = _ONE_LIGHT if result.edit.evens_out else ""
        return Outcome(job.path, status, job, sidecar.path, remark=remark)

    def _balance(self, job: Job, light: Light, batch: Batch) -> Balance:
        """A sidecar carries the white balance, and leaves exposure and tone to the editor."""
        analysis, edit, space, grade = (
            job.result.analysis,
            Edit(light, trim=job.result.edit.trim),
            self._editor.working_space,
            None,
        )
        is_graded = not (
            analysis.camera.is_sensor or edit.changes_nothing(analysis.before, analysis.camera)
        )
        if space and is_graded:
            with batch.pool.lease() as decoder:
                grade = decoder.call(decoding.grade, job.path.absolute(), edit, space)
        return Balance(job.path, light, analysis.facts, grade, job.result.needs_a_look)
