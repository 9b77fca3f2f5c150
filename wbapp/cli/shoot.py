"""What `estimate`, `correct` and `sidecar` share: finding, estimating, progress and the summary."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import typer

from wbapp.atomic import write_whole
from wbapp.cli.common import refuse_existing, tell
from wbapp.colour.lights import Light, as_light
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.estimators.methods import Estimators, check_method
from wbapp.photos.sample import SAMPLE_SIDE
from wbapp.rendering.edit import Edit
from wbapp.shoot.batch import Batch, Outcome, Request
from wbapp.shoot.delivery import Wanted
from wbapp.shoot.finding import find_photos
from wbapp.shoot.network_thread import NetworkThread
from wbapp.shoot.reading import Reading, Taste
from wbapp.shoot.report import report_bytes, report_row
from wbapp.shoot.series import match_series, smooth_over_time
from wbapp.shoot.store import EditStore


@dataclass(frozen=True)
class Choices:
    paths: list[Path]
    recursive: bool
    method: str
    device: str
    weights: list[Path]
    mask: Path | None
    series: bool
    smooth: int | None
    report: Path | None
    overwrite: bool
    light: str | None = None
    match: Path | None = None
    edits: bool = False
    taste: Taste = Taste()  # noqa: RUF009
    out: Path | None = None


def parse_light(text: str) -> Light:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    if len(values) != 3 or not all(1e-9 < value < 1e9 for value in values):
        raise UserError(f"--light takes three numbers above zero, such as 0.5,1,0.7, not {text!r}")
    return as_light(values)


class Shoot(ExitStack):
    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self.choices = choices
        if sum(map(bool, (choices.light, choices.match, choices.series, choices.smooth))) > 1:
            raise UserError("choose one of --light, --match, --series and --smooth")
        if choices.mask and choices.method != "semantic":
            raise UserError("--mask needs --method semantic")
        if choices.series and choices.method != "classifier":
            raise UserError("--series pools probabilities, so it needs --method classifier")
        if choices.report and choices.report.suffix.lower() != ".csv":
            raise UserError(f"{choices.report}: the report's name must end in .csv")
        refuse_existing(choices.overwrite, choices.report)
        light = parse_light(choices.light) if choices.light is not None else None
        self.request = Request(check_method(choices.method), light, self._mask_of)

        search = find_photos(choices.paths, recursive=choices.recursive, out=choices.out)
        self.photos = search.photos
        self.paths = [each.path for each in self.photos]
        self.saved = EditStore().load(self.paths) if choices.edits else {}
        self._tastes = EditStore().load_tastes(self.paths) if choices.edits else {}
        estimators = Estimators(choices.device, choices.weights, tell, threads=1)
        if choices.weights:  # A bad file is one message, not one for each photo.
            estimators.own_weights("classifier")
            estimators.get(choices.method)
        network = NetworkThread(estimators)
        self.callback(network.close)
        self.batch = self.enter_context(Batch(network, len(self.paths)))
        self.unreadable = [Outcome(path, error=cause) for path, cause in search.failures]
        self._rows: list[list[object]] = []
        self._failures: list[Outcome] = []
        self._done = self._skipped = self._doubtful = 0
        self._reference = self._read_reference(choices.match) if choices.match else None

    def _mask_file(self, photo: Path) -> Path | None:
        mask = self.choices.mask
        return mask / f"{photo.stem}.png" if mask and mask.is_dir() else mask

    def _mask_of(self, photo: Path) -> Array | None:
        if not (file := self._mask_file(photo)):
            return None
        from wbapp.photos.masks import read_mask

        return read_mask(file, SAMPLE_SIDE)

    def _read_reference(self, path: Path) -> tuple[Reading, Light]:
        (outcome,) = self.batch.estimate([path], self.request)
        if not (reading := outcome.reading):
            raise UserError(f"{path}: {outcome.error}")
        saved = EditStore().load([path]).get(path) if self.choices.edits else None
        edit = saved.edit if saved and saved.fits(reading.facts) else None
        return reading, edit.applied(reading.before, reading.camera) if edit else reading.suggested

    def readings(self) -> Iterable[Outcome]:
        """Estimate every photo. Outcomes come as they are ready, unless they depend on others."""
        found = self.batch.estimate(self.paths, self.request)
        lean = (replace(outcome, thumbnail=None) for outcome in found)
        if not (self.choices.series or self.choices.smooth):
            return lean
        outcomes = list(self.progress(lean, "Estimating"))
        alone = [outcome.reading for outcome in outcomes if outcome.reading]
        frames = self.choices.smooth
        together = iter(smooth_over_time(alone, frames) if frames else match_series(alone))
        return [
            replace(each, reading=next(together)) if each.reading else each for each in outcomes
        ]

    def edited(self) -> Iterator[Outcome]:
        for outcome in self.readings():
            try:
                reading = outcome.reading
                yield replace(outcome, edit=self._edit_for(reading)) if reading else outcome
            except UserError as error:
                yield replace(outcome, error=str(error))

    def plan_exports(self) -> tuple[list[Wanted], dict[Path, Outcome]]:
        """Return what to export, and the outcomes of any estimates that had to come first."""
        choices = self.choices
        known: dict[Path, Outcome] = {}
        # A report has a row for each photo, so it needs the estimates of skipped ones too.
        if choices.series or choices.smooth or choices.report:
            known = {outcome.path: outcome for outcome in self.edited()}
        wanted = []
        for source in self.photos:
            if not (outcome := known.get(source.path)):
                wanted.append(Wanted(source, self._edit_for, self._recipe_for(source.path)))
            elif outcome.edit:
                alone = not (choices.series or choices.smooth)
                wanted.append(Wanted(source, outcome.edit, alone and self._recipe_for(source.path)))
        return wanted, known

    def _taste_for(self, path: Path) -> Taste:
        given = self.choices.taste
        return self._tastes.get(path, given) if given == Taste() else given

    def _edit_for(self, reading: Reading) -> Edit:
        saved = self.saved.get(reading.path)
        if saved and saved.edit and saved.fits(reading.facts):
            return saved.edit
        edit = self._taste_for(reading.path).edit(reading)
        if self._reference and not reading.estimate.note:
            return replace(edit, light=reading.light_from(*self._reference))
        return edit

    def _recipe_for(self, path: Path) -> object:
        """Return all that `_edit_for` depends on, apart from the photo itself."""
        choices = self.choices
        files = [*choices.weights, choices.match, self._mask_file(path)]
        changed = [(file.name, file.stat().st_mtime_ns) for file in files if file and file.exists()]
        saved = self.saved.get(path)
        reference = self._reference and [round(value, 3) for value in self._reference[1]]
        how = choices.method, self.request.light, self._taste_for(path)
        return *how, changed, reference, saved and saved.edit

    def progress(self, outcomes: Iterable[Outcome], verb: str) -> Iterator[Outcome]:
        if len(self.paths) < 2 or not sys.stderr.isatty():
            yield from outcomes
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        console, shared = Console(stderr=True), sys.stdout.isatty()
        with Progress(*columns, console=console, transient=True, redirect_stdout=shared) as bar:
            yield from bar.track(outcomes, len(self.paths), description=verb)

    def record(self, outcome: Outcome) -> None:
        if self.choices.report:
            self._rows.append(report_row(outcome))
        if outcome.error:
            self._failures.append(outcome)
            return
        self._skipped += outcome.skipped
        self._done += not outcome.skipped
        if outcome.reading and outcome.reading.doubt >= 1:
            self._doubtful += 1

    def finish(self, done: str) -> None:
        for failure in self._failures:
            tell(f"{failure.path}: {failure.error}")
        if len(self.paths) > 1:
            counts = {
                done: self._done,
                "up to date": self._skipped,
                "worth a look": self._doubtful,
                "failed": len(self._failures),
            }
            tell(", ".join(f"{count} {what}" for what, count in counts.items() if count) + ".")
        if self.choices.report:
            write_whole(
                self.choices.report, report_bytes(self._rows), replace=self.choices.overwrite
            )
        if self._failures:
            raise typer.Exit(1)
