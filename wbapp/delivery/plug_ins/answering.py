"""A hand-off that a plug-in applies inside its editor, with no sidecar written."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from wbapp.delivery.handoff import HandOff
from wbapp.delivery.job import Job, Outcome, Status
from wbapp.delivery.plug_ins.exchange import Asked
from wbapp.errors import describe
from wbapp.metadata.descriptions import FLAG_KEYWORD
from wbapp.shoot.dealings import Dealings
from wbapp.shoot.finding import PhotoFile
from wbapp.words import counted
from wbapp.workers.batch import Batch

_FAILURES_NAMED = 3


class PlugInHandOff(HandOff):
    def __init__(
        self,
        editor: str,
        asked: Sequence[Asked],
        jobs: Sequence[Job],
        shoot: Sequence[PhotoFile],
        dealings: Dealings,
    ) -> None:
        super().__init__(editor, jobs, shoot, dealings)
        self._versions: dict[Path, list[Asked]] = defaultdict(list)
        for photo in asked:
            self._versions[photo.path].append(photo)
        self._answers: dict[int, dict[str, object]] = defaultdict(dict)

    def answers(self, outcomes: Sequence[Outcome]) -> list[dict[str, object]]:
        for outcome in outcomes:
            for photo in self._versions[outcome.path] if outcome.job and not outcome.error else ():
                assert outcome.job
                is_flagged = outcome.job.result.needs_a_look and outcome.status is not Status.theirs
                answer = self._answers[photo.number]
                answer |= {"photo": photo.number, "keyword": FLAG_KEYWORD, "is_flagged": is_flagged}
                if outcome.copy_format and outcome.output:
                    answer["copy"] = outcome.output.absolute()
        return [answer for _, answer in sorted(self._answers.items()) if "photo" in answer]

    def summary(self, outcomes: Sequence[Outcome]) -> str:
        statuses = Counter(each.status for each in outcomes if not each.copy_format)
        as_they_were = Status.up_to_date, Status.unneeded, Status.with_its_raw
        counts = {
            "balanced": statuses[Status.done],
            "imported as corrected copies": sum(bool(each.copy_format) for each in outcomes),
            "left as you set them": statuses[Status.theirs],
            "right as they are": sum(statuses[status] for status in as_they_were),
        }
        done = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        sentences = [f"{done or 'Nothing was changed'}."]
        if flagged := sum(bool(each["is_flagged"]) for each in self.answers(outcomes)):
            sentences.append(f"{flagged} worth a look: filter by {self._editor.flag}.")
        if failures := [f"{e.path.name}: {describe(e.error)}." for e in outcomes if e.error]:
            sentences += [f"{counted(len(failures))} failed.", *failures[:_FAILURES_NAMED]]
        return " ".join(sentences)

    def _give(self, job: Job, batch: Batch) -> Outcome:
        statuses = {self._answer(job, photo, batch) for photo in self._versions[job.path]}
        ranked = Status.done, Status.up_to_date, Status.theirs
        return Outcome(job.path, min(statuses, key=ranked.index), job)

    @abstractmethod
    def _answer(self, job: Job, photo: Asked, batch: Batch) -> Status:
        """Put what is to be done to it into `_answers`."""
