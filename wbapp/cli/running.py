"""What the photo commands share: opening the shoot, progress, and the summary."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import typer

from wbapp.cli.common import printable, refuse_existing, tell
from wbapp.delivery.job import Job, Outcome, Status, jobs_for, summarise
from wbapp.delivery.report import is_report, report_bytes
from wbapp.errors import StoreError, UserError, describe
from wbapp.shoot.finding import PhotoFile, find_photos
from wbapp.shoot.opening import Options, apply_options, open_shoot
from wbapp.shoot.shoot import Listener, Shoot
from wbapp.shoot.verdicts import verdict_on
from wbapp.system.atomic import write_whole
from wbapp.system.words import counted
from wbapp.workers.batch import Batch
from wbapp.workers.prefetch import Prefetch

Item = TypeVar("Item")


@contextmanager
def _bar(verb: str, total: int) -> Iterator[Callable[[int, int], object]]:
    """Yield what to call with the number done and the total."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console, shared = Console(stderr=True), sys.stdout.isatty()
    with Progress(*columns, console=console, transient=True, redirect_stdout=shared) as bar:
        task = bar.add_task(verb, total=total)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def progress(items: Iterable[Item], total: int, verb: str) -> Iterator[Item]:
    with _bar(verb, total) as show:
        for done, item in enumerate(items, 1):
            yield item
            show(done, max(total, done))


def analyse(shoot: Shoot, batch: Batch) -> None:
    """Wait for the shoot, with a bar. The rest of a photo's folder may add to its total."""

    scheduler = shoot.scheduler
    with _bar("Estimating", max(shoot.waiting, 2)) as show:
        shoot.listener = Listener(lambda _: show(scheduler.total - shoot.waiting, scheduler.total))
        shoot.wait(batch)


@dataclass
class Run:
    """An estimated shoot, and what has become of its photos so far."""

    shoot: Shoot
    photos: list[PhotoFile]
    jobs: list[Job]
    outcomes: list[Outcome]
    batch: Batch
    """The decoders that read it, which are warm."""
    summary: str = ""
    """In place of the usual one."""

    def in_order(self) -> list[Outcome]:
        order = {found.path: index for index, found in enumerate(self.photos)}
        return sorted(self.outcomes, key=lambda outcome: order.get(outcome.path, -1))

    def deliver(self, outcomes: Iterable[Outcome], verb: str) -> None:
        for outcome in progress(outcomes, len(self.jobs), verb):
            self.outcomes.append(outcome)
            if outcome.job and outcome.output and outcome.status is not Status.up_to_date:
                analysis = outcome.job.result.analysis
                notable = (
                    analysis.estimate.note
                    or outcome.job.result.needs_a_look
                    or outcome.job.result.edit.evens_out
                )
                remarks = [verdict_on(outcome.job.result) if notable else "", outcome.remark]
                parts = [f"{outcome.path} -> {outcome.output}", *filter(None, remarks)]
                print(printable("  ".join(parts)), flush=True)


@contextmanager
def running(
    paths: list[str],
    options: Options,
    done: str,
    *,
    recursive: bool,
    device: str,
    weights: list[Path] | None,
    report: Path | None,
    overwrite: bool,
    edits: bool,
    out: Path | None = None,
    despite: str | None = None,
    export_side: int | None = None,
) -> Iterator[Run]:
    """`despite` names an editor whose balances are to count for nothing."""

    def estimate(shoot: Shoot) -> None:
        analyse(shoot, batch)
        if despite:
            shoot.set_choices_aside(despite)

    if report and report.suffix.lower() != ".csv":
        raise UserError(f"{report}: the report's name must end in .csv")
    refuse_existing(overwrite, report)
    if report and report.exists() and not is_report(report):
        raise UserError(f"{report} is not one of wbapp's reports, so it is not replaced")
    search = find_photos([Path(path) for path in paths], recursive=recursive, out=out)
    with ExitStack() as stack:
        try:
            shoot = open_shoot(search.photos, device, weights or [], tell, edits=edits)
            stack.callback(shoot.analyser.close)
            batch = stack.enter_context(Batch(len(shoot)))
            batch.prefetch = Prefetch((entry.path for entry in shoot), export_side)
            apply_options(shoot, options, tell, estimate)
        except StoreError as error:
            raise StoreError(f"{error}. --no-edits goes on without your edits") from error
        jobs, failures = jobs_for(shoot)
        unlisted = [Outcome.failure(path, UserError(cause)) for path, cause in search.failures]
        yield (run := Run(shoot, search.photos, jobs, unlisted + failures, batch))
    if search.exports:
        tell(f"Passed over {counted(search.exports, 'export')} that wbapp wrote.")
    _finish(run, done, report, overwrite)


def _finish(run: Run, done: str, report: Path | None, overwrite: bool) -> None:
    outcomes = run.in_order()
    for outcome in outcomes:
        if outcome.error:
            tell(f"{outcome.path}: {describe(outcome.error)}")
    statuses = [outcome.status for outcome in outcomes]
    if run.summary:
        tell(run.summary)
    elif len(run.photos) > 1 or not {Status.done, Status.failed}.issuperset(statuses):
        outdated = Status.beside_earlier in statuses
        tell(
            summarise(outcomes, done)
            + (" --overwrite replaces earlier exports." if outdated else "")
        )
    if report:
        write_whole(report, report_bytes(outcomes), replace=overwrite)
    if Status.failed in statuses:
        raise typer.Exit(1)
