"""Hands a shoot to the user's own editor: a sidecar where it reads one, and otherwise a copy."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from wbapp.delivery.exports import Destination, Export
from wbapp.delivery.job import Job, Outcome, Result
from wbapp.errors import UserError
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, LINEAR_DNG, ExportOptions
from wbapp.shoot.finding import PhotoFile
from wbapp.sidecars.balance import FLAG_LABEL, Balance, NoSidecarError
from wbapp.sidecars.write import EDITORS, write_sidecar
from wbapp.words import counted
from wbapp.workers import jobs as decoding
from wbapp.workers.batch import Batch

COPIES_FOLDER = "balanced"
_COPY_NAMES = {BALANCED_DNG: "balanced DNG", LINEAR_DNG: "linear DNG", "tiff": "16-bit TIFF"}
_ONE_LIGHT = "Its light is mixed, and this holds only the light on the largest part."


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
        self._raws = {job.source.stem_key for job in jobs if job.analysis.camera.is_sensor}

    def run(self, batch: Batch) -> Iterator[Outcome]:
        copies: dict[tuple[Path, str], dict[Job, str]] = defaultdict(dict)
        in_flight = 2 * len(batch.pool)
        for job, done in batch.each(self._jobs, lambda job: self._sidecar(job, batch), in_flight):
            if isinstance(done, NoSidecarError) and self._with_copies:
                copies[self._copies or job.source.root / COPIES_FOLDER, self._format(job)][job] = (
                    str(done)
                )
            elif isinstance(done, NoSidecarError):
                yield Outcome.failure(job.path, UserError(f"{done}; export a 16-bit TIFF"), job)
            elif isinstance(done, Exception):
                yield Outcome.failure(job.path, done, job)
            else:
                yield done
        for (folder, kind), causes in copies.items():
            to = Destination(folder, ExportOptions(kind), replace_changed=True, label=FLAG_LABEL)
            for outcome in Export(list(causes), self._shoot, to).run(batch):
                assert outcome.job
                remark = f"A copy, since {causes[outcome.job]}. {outcome.remark}".strip()
                if kind == BALANCED_DNG and outcome.job.edit.evens_out:
                    remark = f"{remark} {_ONE_LIGHT}"
                yield replace(outcome, remark=remark, is_copy=True)

    def summary(self, outcomes: Sequence[Outcome]) -> str:
        title, results = self._editor.title, Counter(outcome.result for outcome in outcomes)
        written = [
            each for each in outcomes if each.output and each.result is not Result.up_to_date
        ]
        sidecars = sum(not each.is_copy for each in written)
        parts = [f"{counted(sidecars, 'sidecar')} written"] if sidecars else []
        copies = [each.output for each in written if each.is_copy and each.output]
        kinds = Counter(self._format(each.job) for each in written if each.is_copy and each.job)
        parts += [counted(count, _COPY_NAMES[kind]) for kind, count in kinds.items()]
        others = {
            Result.up_to_date: "up to date",
            Result.with_its_raw: "left to the RAW beside them",
            Result.unneeded: "right as they are",
            Result.failed: "failed",
        }
        parts += [f"{results[result]} {what}" for result, what in others.items() if results[result]]
        sentences = [f"For {title}: {', '.join(parts) or 'nothing written'}."]
        if copies:
            folder = min((path.parent for path in copies), key=lambda each: len(each.parts))
            sentences.append(f"Import the copies in {folder}, which no sidecar could stand for.")
        if mixed := sum(_ONE_LIGHT in each.remark for each in outcomes):
            sentences.append(
                f"{counted(mixed)} in mixed light got the light on the largest part alone: "
                "an evened-out copy keeps them all."
            )
        if flagged := sum(bool(each.job and each.job.needs_a_look) for each in written):
            sentences.append(f"{flagged} worth a look: filter by {self._editor.flag}.")
        if sidecars:
            sentences.append(self._editor.next_step)
        return " ".join(sentences)

    def _format(self, job: Job) -> str:
        facts = job.analysis.facts
        if self._even_out and job.edit.evens_out:
            return LINEAR_DNG if job.analysis.camera.is_sensor else "tiff"
        is_balanceable = facts.is_dng and not facts.has_four_colours
        return BALANCED_DNG if is_balanceable and not self._editor.reads_beside_any_file else "tiff"

    def _sidecar(self, job: Job, batch: Batch) -> Outcome:
        analysis, editor, grade = job.analysis, self._editor, None
        if self._even_out and job.edit.evens_out:
            raise NoSidecarError("its light is mixed")
        if not analysis.camera.is_sensor:
            # A sidecar carries the white balance, and leaves exposure and tone to the editor.
            edit = Edit(job.applied)
            unchanged = edit.changes_nothing(analysis.before, analysis.camera)
            if not editor.reads_beside_any_file and job.source.stem_key in self._raws:
                return Outcome(job.path, Result.with_its_raw, job)
            if not editor.reads_beside_any_file and unchanged:
                return Outcome(job.path, Result.unneeded, job)
            if editor.working_space and not unchanged:
                with batch.pool.lease() as decoder:
                    grade = decoder.call(
                        decoding.grade, job.path.absolute(), edit, editor.working_space
                    )
        balance = Balance(job.path, job.applied, analysis.facts, grade, job.needs_a_look)
        output, written = write_sidecar(self._name, balance)
        result = Result.done if written else Result.up_to_date
        return Outcome(job.path, result, job, output, remark=_ONE_LIGHT * job.edit.evens_out)
