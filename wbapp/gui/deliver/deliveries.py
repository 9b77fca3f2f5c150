"""Runs an export or a hand-off in the background, and shows how far it and the estimates are."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from wbapp.delivery.exports import Destination, Export
from wbapp.delivery.handoff import HandOff
from wbapp.delivery.job import Job, Outcome, Status, jobs_for, summarise
from wbapp.delivery.report import report_bytes
from wbapp.errors import describe
from wbapp.gui import theme
from wbapp.gui.deliver.dialogs import ReplaceQuestion
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Courier, Latest
from wbapp.shoot.entry import Entry
from wbapp.system.atomic import write_whole
from wbapp.workers.batch import Batch


def _time_left(started: float, done: int, total: int) -> str:
    if done < 3:
        return ""
    seconds = (time.monotonic() - started) / done * (total - done)
    return f", {seconds / 60:.0f} min left" if seconds > 90 else f", {seconds:.0f} s left"


@dataclass(eq=False)
class _Delivery:
    entries: list[Entry]
    verb: str
    begin: Callable[[list[Job]], None] | None
    """None once it has begun."""
    batch: Batch
    files_checked: bool = False
    started: float = 0.0
    outcomes: list[Outcome] = field(default_factory=list)


class Deliveries(QWidget):
    finished = Signal(str, list)
    """A summary, and a line for each failure or loss."""
    busy_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.label, self.bar = theme.plain_label(), QProgressBar()
        self.bar.setFixedSize(140, 10)
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Progress")
        self.cancel_button = QToolButton()
        self.cancel_button.setText("Cancel")
        theme.describe_widget(self.cancel_button, "Cancel", "Stop, and keep what is finished")
        self.cancel_button.clicked.connect(self.cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.label, self.bar, self.cancel_button):
            row.addWidget(widget)
        self._courier, self._worker = Courier(), Latest("deliver", self._broke)
        self._now: _Delivery | None = None
        self._tick = QTimer(self, interval=100)
        self._tick.timeout.connect(self._update)
        self._tick.start()
        workspace.opened.connect(self._opened)
        self._update()

    @property
    def busy(self) -> bool:
        return self._now is not None

    def export(self, entries: list[Entry], destination: Destination) -> None:
        photos = [entry.source for entry in self._workspace.shoot]

        def plan(jobs: list[Job], to: Destination) -> None:
            self._worker.submit(lambda: Export(jobs, photos, to), lambda made: planned(jobs, made))

        def planned(jobs: list[Job], export: Export) -> None:
            if not export.outdated:
                run(export)
                return
            question = ReplaceQuestion(self.window(), export.outdated, destination.folder)
            question.replace.clicked.connect(
                lambda: plan(jobs, replace(destination, replace_changed=True))
            )
            question.keep.clicked.connect(lambda: run(export))
            question.cancel.clicked.connect(lambda: self._end("Cancelled.", []))
            question.open()

        def run(export: Export) -> None:
            self._run(export.run, partial(summarise, done=f"exported to {destination.folder}"))

        self._start(entries, "Exporting", lambda jobs: plan(jobs, destination))

    def write_sidecars(
        self, entries: list[Entry], editor: str, copies: Path | None, even_out: bool
    ) -> None:
        photos = [entry.source for entry in self._workspace.shoot]

        def begin(jobs: list[Job]) -> None:
            log, with_copies = self._workspace.shoot.hand_off_log(), copies is not None
            hand_off = HandOff(
                editor, jobs, photos, log, copies, with_copies=with_copies, even_out=even_out
            )
            self._run(hand_off.run, hand_off.summary)

        self._start(entries, "Handing off", begin)

    def save_report(self, path: Path) -> None:
        def begin(jobs: list[Job]) -> None:
            assert self._now
            listed = [Outcome(job.path, Status.done, job) for job in jobs]
            rows = listed + self._now.outcomes

            def write(_: Batch) -> list[Outcome]:
                write_whole(path, report_bytes(rows), replace=True)
                return listed

            self._run(write, partial(summarise, done=f"listed in {path}"))

        self._start(list(self._workspace.shoot), "Reporting", begin)

    def cancel(self) -> None:
        if self._now:
            self._now.batch.close()
            if self._now.begin:
                self._end("Cancelled.", [])

    def stop(self) -> None:
        self._tick.stop()
        if self._now:
            self._now.batch.close()
        self._courier.close()
        self._worker.close()

    def _start(self, entries: list[Entry], verb: str, begin: Callable[[list[Job]], None]) -> None:
        self._now = delivery = _Delivery(entries, verb, begin, Batch(len(entries), background=True))
        self._workspace.check_files(lambda: setattr(delivery, "files_checked", True))
        self.busy_changed.emit()
        self._update()

    def _run(
        self, work: Callable[[Batch], Iterable[Outcome]], summary: Callable[[list[Outcome]], str]
    ) -> None:
        delivery = self._now
        assert delivery
        delivery.started, batch = time.monotonic(), delivery.batch

        def run() -> None:
            for outcome in work(batch):
                self._courier.post(delivery.outcomes.append, outcome)
                if batch.closed:
                    break

        def finish(_: None) -> None:
            outcomes = delivery.outcomes
            failures = [
                f"{each.path.name}: {describe(each.error)}" for each in outcomes if each.error
            ]
            remarks = [f"{each.path.name}: {each.remark}" for each in outcomes if each.remark]
            said = f"Cancelled. {summary(outcomes)}" if batch.closed else summary(outcomes)
            self._end(said, failures + remarks)

        self._worker.submit(run, finish)

    def _broke(self, cause: str) -> None:
        if self._now:
            self._end(f"{self._now.verb} failed: {cause}.", [])

    def _end(self, summary: str, failures: list[str]) -> None:
        if self._now:
            self._now.batch.close()
        self._now = None
        self._update()
        self.busy_changed.emit()
        self.finished.emit(summary, failures)

    def _opened(self) -> None:
        if self._now and self._now.begin:  # Its photos will not be estimated now.
            self.cancel()

    def _is_ready(self, delivery: _Delivery) -> bool:
        """Photos share evidence, so an edit is final only once all are read, or it is on screen."""
        workspace = self._workspace
        settled = (
            not entry.waiting and (entry.decision.fix or entry is workspace.current)
            for entry in delivery.entries
        )
        is_still = delivery.files_checked and not workspace.shoot.is_busy
        return is_still and (not workspace.waiting or all(settled))

    def _update(self) -> None:
        workspace, delivery = self._workspace, self._now
        if delivery and (begin := delivery.begin) and self._is_ready(delivery):
            jobs, delivery.outcomes = jobs_for(delivery.entries)
            delivery.begin = None
            begin(jobs)
        if delivery and not delivery.begin:
            verb, started = delivery.verb, delivery.started
            done, total = len(delivery.outcomes), len(delivery.entries)
        else:
            verb, started = "Estimating", workspace.scheduler.started
            total = max(workspace.scheduler.total, workspace.waiting)
            done = total - workspace.waiting
        self.setVisible(self.busy or workspace.waiting > 1)
        self.cancel_button.setVisible(self.busy)
        if not self.isHidden():
            self.bar.setRange(0, total if total > 1 else 0)
            self.bar.setValue(done)
            count = f" {done} of {total}{_time_left(started, done, total)}" if total > 1 else "…"
            self.label.setText(verb + count)
