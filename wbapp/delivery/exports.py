"""Corrected files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wbapp.delivery.job import Job, Outcome, Result
from wbapp.delivery.naming import Namer, Place
from wbapp.delivery.stamps import is_up_to_date, stamp_for
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import BALANCED_DNG, SUFFIXES, ExportOptions, Target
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
    as_shown: bool = False
    """The user has looked at the photos, so whatever moved one makes its export out of date."""
    label: str = ""
    """The colour label for photos that are worth a look."""


class Export:
    """Knows every name as soon as it is made, and writes nothing until it is run."""

    def __init__(self, jobs: Sequence[Job], shoot: Sequence[PhotoFile], to: Destination) -> None:
        self._to = to
        self._namer = Namer(shoot, to.folder, SUFFIXES[to.options.format])
        self._places: dict[Job, Place | OSError] = {}
        for job in jobs:
            try:
                self._places[job] = self._choose(job)
            except OSError as error:
                self._places[job] = error

    @property
    def outdated(self) -> int:
        """How many photos have changed since an export that could be replaced."""
        places = (each for each in self._places.values() if isinstance(each, Place))
        return sum(place.result is Result.beside_earlier for place in places)

    def run(self, batch: Batch) -> Iterator[Outcome]:
        for job, done in batch.each(
            self._places, lambda job: self._write(job, batch), 4 * len(batch.pool)
        ):
            if isinstance(done, Exception):
                yield Outcome.failure(job.path, done, job)
            else:
                losses = () if done.result is Result.up_to_date else job.analysis.facts.losses
                yield Outcome(job.path, done.result, job, done.path, remark=" ".join(losses))

    def _choose(self, job: Job) -> Place:
        to = self._to
        stamp = stamp_for(job, to.options)
        return self._namer.choose(
            job.source,
            stamp,
            lambda found: is_up_to_date(found, stamp, job, to.options, as_shown=to.as_shown),
            replace_changed=to.replace_changed,
            replace_all=to.replace_all,
        )

    def _write(self, job: Job, batch: Batch) -> Place:
        if isinstance(place := self._places[job], OSError):
            raise place
        options, (width, height) = self._to.options, job.analysis.facts.size
        tries, label = 0, self._to.label if job.needs_a_look else ""
        edit = Edit(job.applied) if options.format == BALANCED_DNG else job.edit
        while place.result is not Result.up_to_date:
            replace = place.result is Result.replaced
            target = Target(place.path.absolute(), stamp_for(job, options), replace, label)
            try:
                with (
                    batch.pool.lease() as decoder,
                    batch.pool.reserve(width * height * _BYTES_PER_PIXEL),
                ):
                    check_unchanged(job.path, job.request.identity)
                    decoder.call(decoding.export, job.path.absolute(), edit, target, options)
                break
            except FileExistsError:  # Another run got there first, perhaps with this very export.
                if (tries := tries + 1) == _TRIES_FOR_A_NAME:
                    raise
                self._namer.look_again()
                place = self._choose(job)
        return place
