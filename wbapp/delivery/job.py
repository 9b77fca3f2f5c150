"""One photo on its way out, and what became of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from wbapp.colour.lights import Light
from wbapp.rendering.edit import Edit
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile
from wbapp.words import counted
from wbapp.workers.analyser import Request


@dataclass(frozen=True, eq=False)
class Job:
    """An entry as it was when it was sent, which any thread may read."""

    source: PhotoFile
    request: Request
    decision: Decision
    alone: Analysis
    analysis: Analysis
    edit: Edit
    needs_a_look: bool
    scene: int
    leaders: int
    verdict: str

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def applied(self) -> Light:
        return self.edit.main_light(self.analysis.before, self.analysis.camera)

    @property
    def lights(self) -> list[tuple[Light, float]]:
        """Each with its share of the photo, the largest first."""
        lights, mixture = (
            self.edit.lights(self.analysis.before, self.analysis.camera),
            self.edit.mixture,
        )
        shared = zip(lights, mixture.shares if mixture else [1.0], strict=True)
        return sorted(shared, key=lambda each: -each[1])


class Result(Enum):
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
    failed = auto()


@dataclass(frozen=True, eq=False)
class Outcome:
    path: Path
    result: Result
    job: Job | None = None
    output: Path | None = None
    error: Exception | None = None
    remark: str = ""
    is_copy: bool = False
    """It is handed to an editor as a new file, for want of a sidecar."""

    @classmethod
    def failure(cls, path: Path, error: Exception, job: Job | None = None) -> "Outcome":
        return cls(path, Result.failed, job, error=error)


def jobs_for(entries: Iterable[Entry]) -> tuple[list[Job], list[Outcome]]:
    """Return the photos that are ready to leave, and the failures of those that are not."""
    jobs, failures = [], []
    for entry in entries:
        request, alone, analysis, edit = entry.request, entry.alone, entry.analysis, entry.edit
        if request and alone and analysis and edit:
            jobs.append(
                Job(
                    entry.source,
                    request,
                    entry.decision,
                    alone,
                    analysis,
                    edit,
                    entry.needs_a_look,
                    entry.scene,
                    entry.leaders,
                    entry.verdict,
                )
            )
        elif entry.error:
            failures.append(Outcome.failure(entry.path, entry.error))
    return jobs, failures


def summarise(outcomes: Sequence[Outcome], done: str) -> str:
    """Return one line, such as "3 corrected, 1 failed.", and what was done about taken names."""
    results = [outcome.result for outcome in outcomes]
    count = results.count
    doubtful = sum(bool(each.job and each.job.needs_a_look and not each.error) for each in outcomes)
    written = len(results) - count(Result.up_to_date) - count(Result.failed)
    counts = {
        done: written,
        "up to date": count(Result.up_to_date),
        "worth a look": doubtful,
        "failed": count(Result.failed),
    }
    sentences = [", ".join(f"{number} {what}" for what, number in counts.items() if number)]
    if replaced := count(Result.replaced):
        sentences.append(f"Replaced {counted(replaced, 'earlier export')}")
    if beside := count(Result.beside_earlier):
        sentences.append(f"Kept {counted(beside, 'earlier export')}, and added -wb to the new")
    if renamed := count(Result.renamed):
        sentences.append(f"Added -wb to {counted(renamed, 'name')} that other files have")
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
