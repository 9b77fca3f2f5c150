"""One photo on its way out, and what became of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from wbapp.resolving.result import Result
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile
from wbapp.system.words import counted
from wbapp.workers.analyser import Request


@dataclass(frozen=True, eq=False)
class Job:
    """A photo as it was when it was sent, which any thread may read."""

    source: PhotoFile
    request: Request
    result: Result

    @property
    def path(self) -> Path:
        return self.source.path


class Status(Enum):
    done = auto()
    up_to_date = auto()
    replaced = auto()
    """It took the place of an earlier export."""
    beside_earlier = auto()
    """An earlier export of the photo, now out of date, keeps the proper name."""
    renamed = auto()
    """Some other file has the proper name."""
    with_its_raw = auto()
    """The editor shows a JPEG and the RAW beside it as one photo."""
    unneeded = auto()
    theirs = auto()
    """The user has set its balance in the editor."""
    failed = auto()


@dataclass(frozen=True, eq=False)
class Outcome:
    path: Path
    status: Status
    job: Job | None = None
    output: Path | None = None
    error: Exception | None = None
    remark: str = ""
    copy_format: str = ""
    """That of the new file that is handed to an editor, for want of a sidecar."""

    @classmethod
    def failure(cls, path: Path, error: Exception, job: Job | None = None) -> "Outcome":
        return cls(path, Status.failed, job, error=error)


def jobs_for(entries: Iterable[Entry]) -> tuple[list[Job], list[Outcome]]:
    """Return the photos that are ready to leave, and the failures of those that are not."""
    jobs, failures = [], []
    for entry in entries:
        if (result := entry.result) and entry.request:
            jobs.append(Job(entry.source, entry.request, result))
        elif entry.error:
            failures.append(Outcome.failure(entry.path, entry.error))
    return jobs, failures


def summarise(outcomes: Sequence[Outcome], done: str) -> str:
    """Return one line, such as "3 corrected, 1 failed.", and what was done about taken names."""
    statuses = [outcome.status for outcome in outcomes]
    count = statuses.count
    doubtful = sum(
        bool(each.job and each.job.result.needs_a_look and not each.error) for each in outcomes
    )
    written = len(statuses) - count(Status.up_to_date) - count(Status.failed)
    counts = {
        done: written,
        "up to date": count(Status.up_to_date),
        "worth a look": doubtful,
        "failed": count(Status.failed),
    }
    sentences = [", ".join(f"{number} {what}" for what, number in counts.items() if number)]
    if replaced := count(Status.replaced):
        sentences.append(f"Replaced {counted(replaced, 'earlier export')}")
    if beside := count(Status.beside_earlier):
        sentences.append(f"Kept {counted(beside, 'earlier export')}, and added -wb to the new")
    if renamed := count(Status.renamed):
        sentences.append(f"Added -wb to {counted(renamed, 'name')} that other files have")
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
