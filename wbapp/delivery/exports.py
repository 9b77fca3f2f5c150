"""Corrected files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wbapp.delivery.job import Job, Outcome, Status
from wbapp.delivery.naming import Namer, Slot
from wbapp.delivery.stamps import WantedExport
from wbapp.editors.beside import File, files_beside, read_beside
from wbapp.errors import UserError
from wbapp.metadata.descriptions import sidecars_turn
from wbapp.metadata.stamps import Stamp
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, SUFFIXES, ExportOptions, Target, keeps_paths
from wbapp.shoot.finding import PhotoFile
from wbapp.workers import jobs as decoding
from wbapp.workers.analyser import check_unchanged
from wbapp.workers.batch import Batch

_BYTES_PER_PIXEL = 32
_TRIES_FOR_A_NAME = 5


@dataclass(frozen=True)
class Destination:
    folder: Path
    options: ExportOptions
    replace_changed: bool = False
    """Earlier exports that are out of date give way to the new ones."""
    replace_all: bool = False
    """So do those that are up to date."""
    despite_upgrade: bool = True
    """An export stands if only a new release has moved its photo's estimate."""
    label: str = ""
    """The colour label for photos that are worth a look."""
    is_for_copies: bool = False


class Export:
    """Knows every name as soon as it is made, and writes nothing until it is run."""

    def __init__(self, jobs: Sequence[Job], shoot: Sequence[PhotoFile], to: Destination) -> None:
        self._to = to
        self._namer = Namer(shoot, to.folder, SUFFIXES[to.options.format])
        self._slots: dict[Job, Slot | Exception] = {}
        self._stamps: dict[Job, Stamp] = {}
        for job in jobs:
            try:
                self._slots[job] = self._choose(job)
            except (OSError, UserError) as error:
                self._slots[job] = error

    @property
    def outdated(self) -> int:
        """How many photos have changed since an export that could be replaced."""
        slots = (each for each in self._slots.values() if isinstance(each, Slot))
        return sum(slot.status is Status.beside_earlier for slot in slots)

    def run(self, batch: Batch) -> Iterator[Outcome]:
        beside = files_beside(job.path for job in self._slots)
        for job, done in batch.each(
            self._slots, lambda job: self._write(job, batch), 4 * len(batch.pool)
        ):
            if isinstance(done, Exception):
                yield Outcome.failure(job.path, done, job)
            else:
                is_new = done.status is not Status.up_to_date
                losses = self._losses(job, beside[job.path]) if is_new else ()
                yield Outcome(job.path, done.status, job, done.path, remark=" ".join(losses))

    def _losses(self, job: Job, beside: Sequence[File]) -> list[str]:
        facts, options = job.result.analysis.facts, self._to.options
        sidecars = tuple(file for file in beside if file.path != job.path)
        unread = (file.path.name for file in read_beside(job.path, sidecars).unreadable)
        loses_paths = facts.has_paths and not keeps_paths(
            facts, sidecars_turn(job.path, facts), options
        )
        return [
            *(["Its paths from Photoshop are dropped."] if loses_paths else ()),
            *(facts.losses_as_jpeg if options.format == "jpeg" else facts.losses),
            *(f"{name} cannot be read, so what you set in it may be missing." for name in unread),
        ]

    def _choose(self, job: Job) -> Slot:
        to = self._to
        self._stamps[job] = (
            wanted := WantedExport(job, to.options, is_copy=to.is_for_copies)
        ).stamp
        return self._namer.choose(
            job.source,
            wanted,
            despite_upgrade=to.despite_upgrade,
            replace_changed=to.replace_changed,
            replace_all=to.replace_all,
        )

    def _write(self, job: Job, batch: Batch) -> Slot:
        if isinstance(slot := self._slots[job], Exception):
            raise slot
        options, (width, height) = self._to.options, job.result.analysis.facts.size
        tries, label = 0, self._to.label if job.result.needs_a_look else ""
        edit = job.result.edit
        if options.format == BALANCED_DNG:
            edit = Edit(
                job.result.applied, exposure=edit.exposure, auto_exposure=edit.auto_exposure
            )
        while slot.status is not Status.up_to_date:
            replace = slot.status is Status.replaced
            target = Target(slot.path.absolute(), self._stamps[job], replace, label)
            try:
                with (
                    batch.pool.lease() as decoder,
                    batch.pool.reserve(width * height * _BYTES_PER_PIXEL),
                ):
                    check_unchanged(job.path, job.request.identity)
                    source, ready = job.path.absolute(), batch.prefetch.take(job.path)
                    decoder.call(decoding.export, source, edit, target, options, ready)
                break
            except FileExistsError:  # Another run got there first, perhaps with this very export.
                if (tries := tries + 1) == _TRIES_FOR_A_NAME:
                    raise
                self._namer.list_again()
                slot = self._choose(job)
        return slot
