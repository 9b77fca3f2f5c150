"""Runs an export or a hand-off in the background, and shows how far it and the estimates are."""

import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from wbapp.atomic import write_whole
from wbapp.gui import theme
from wbapp.gui.editing import Editing
from wbapp.gui.entry import Entry
from wbapp.gui.workers import Courier, Latest
from wbapp.gui.workspace import Workspace
from wbapp.rendering.edit import Edit
from wbapp.shoot.batch import Batch, Outcome, Request
from wbapp.shoot.delivery import Destination, Wanted, export_all, hand_off
from wbapp.shoot.finding import Found
from wbapp.shoot.reading import Reading
from wbapp.shoot.report import report_bytes, report_row
from wbapp.sidecars.write import EDITORS

Ready = list[tuple[Found, Reading, Edit]]
Work = Callable[[Ready, Batch], Iterator[Outcome]]


def _time_left(started: float, done: int, total: int) -> str:
    if done < 3:
        return ""
    seconds = (time.monotonic() - started) / done * (total - done)
    return f", {seconds / 60:.0f} min left" if seconds > 90 else f", {seconds:.0f} s left"


class Deliveries(QWidget):
    finished = Signal(str, list)
    """A summary, and a line for each failure."""
    busy_changed = Signal()

    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.label, self.bar, self.cancel_button = (
            theme.plain_label(),
            QProgressBar(),
            QToolButton(),
        )
        self.bar.setFixedSize(140, 10)
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Progress")
        self.cancel_button.setText("Cancel")
        theme.describe_widget(self.cancel_button, "Cancel", "Stop, and keep what is finished")
        self.cancel_button.clicked.connect(self.cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.label, self.bar, self.cancel_button):
            row.addWidget(widget)
        self._courier, self._worker = Courier(), Latest("deliver", self._broke)
        self._waiting: Callable[[], None] | None = None
        self._entries: list[Entry] = []
        self._batch: Batch | None = None
        self._cancelled = threading.Event()
        self._verb, self._done, self._started = "", 0, time.monotonic()
        self._tick = QTimer(self, interval=100)
        self._tick.timeout.connect(self._update)
        self._tick.start()
        workspace.opened.connect(self._opened)
        self._update()

    @property
    def busy(self) -> bool:
        return bool(self._entries)

    def export(self, entries: list[Entry], destination: Destination) -> None:
        def work(ready: Ready, batch: Batch) -> Iterator[Outcome]:
            wanted = [Wanted(source, edit) for source, _, edit in ready]
            return export_all(batch, wanted, destination, Request())

        self._start(entries, "Exporting", f"exported to {destination.folder}", "", work)

    def write_sidecars(self, entries: list[Entry], editor: str, dng_copies: Path | None) -> None:
        def work(ready: Ready, batch: Batch) -> Iterator[Outcome]:
            for source, reading, edit in ready:
                yield hand_off(editor, reading, edit, dng_copies and dng_copies / source.subfolder)

        title, next_step = EDITORS[editor].title, EDITORS[editor].next_step
        self._start(entries, "Writing sidecars", f"written for {title}", next_step, work)

    def save_report(self, path: Path) -> None:
        entries = list(self._workspace.entries)

        def work(ready: Ready, batch: Batch) -> Iterator[Outcome]:
            outcomes = [Outcome(source.path, reading, edit=edit) for source, reading, edit in ready]
            failed = [Outcome(entry.path, error=entry.error) for entry in entries if entry.error]
            write_whole(path, report_bytes(map(report_row, outcomes + failed)), replace=True)
            yield from outcomes

        self._start(entries, "Reporting", f"listed in {path}", "", work)

    def cancel(self) -> None:
        self._cancelled.set()
        if self._batch:
            self._batch.close()
        if self._waiting:
            self._end("Cancelled.", [])

    def stop(self) -> None:
        self._tick.stop()
        self._waiting = None
        self.cancel()
        self._courier.close()
        self._worker.close(finish=True)

    def _start(
        self, entries: list[Entry], verb: str, done: str, next_step: str, work: Work
    ) -> None:
        def begin() -> None:
            taste = self._editing.taste
            known = [(e.source, e.reading, e.edit(taste)) for e in entries if not e.error]
            ready = [(source, reading, edit) for source, reading, edit in known if reading and edit]
            failures = [f"{entry.path.name}: {entry.error}" for entry in entries if entry.error]
            self._done, self._started = len(failures), time.monotonic()
            self._batch = batch = Batch(self._workspace.network, len(ready), background=True)

            def run() -> tuple[str, list[str]]:
                counts = {done: 0, "up to date already": 0}
                with batch:
                    for outcome in work(ready, batch):
                        if outcome.error:
                            failures.append(f"{outcome.path.name}: {outcome.error}")
                        else:
                            counts["up to date already" if outcome.skipped else done] += 1
                        self._courier.post(self._advance)
                        if self._cancelled.is_set():
                            break
                parts = [
                    f"{n} {what}" for what, n in {**counts, "failed": len(failures)}.items() if n
                ]
                summary = (
                    "Cancelled. " * self._cancelled.is_set() + ", ".join(parts) + "." * bool(parts)
                )
                return f"{summary} {next_step * bool(counts[done])}".strip(), failures

            self._worker.submit(run, lambda result: self._end(*result))

        self._cancelled.clear()
        self._entries, self._verb, self._waiting = entries, verb, begin
        self.busy_changed.emit()
        self._update()

    def _advance(self) -> None:
        self._done += 1

    def _broke(self, cause: str) -> None:
        self._end(f"{self._verb} failed: {cause}.", [])

    def _end(self, summary: str, failures: list[str]) -> None:
        self._entries, self._waiting, self._batch = [], None, None
        self._update()
        self.busy_changed.emit()
        self.finished.emit(summary, failures)

    def _opened(self) -> None:
        if self._waiting:  # Its photos will not be estimated now.
            self.cancel()

    def _update(self) -> None:
        workspace = self._workspace
        unsettled = workspace.survey.series and workspace.survey.busy
        if self._waiting and not unsettled and all(e.reading or e.error for e in self._entries):
            begin, self._waiting = self._waiting, None
            begin()
        if self.busy and not self._waiting:
            verb, done, total, started = self._verb, self._done, len(self._entries), self._started
        else:
            verb, total, started = "Estimating", len(workspace.entries), workspace.survey.started
            done = total - workspace.survey.left
        self.setVisible(self.busy or workspace.survey.left > 0)
        self.cancel_button.setVisible(self.busy)
        if not self.isHidden():
            self.bar.setRange(0, total if total > 1 else 0)
            self.bar.setValue(done)
            count = f" {done} of {total}{_time_left(started, done, total)}" if total > 1 else "…"
            self.label.setText(verb + count)
