"""A hand-off that a plug-in applies inside its editor, with no sidecar written."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from wbapp.delivery.handoff import HandOff
from wbapp.delivery.job import Job, Outcome, Status
from wbapp.editors.balance import Balance
from wbapp.editors.exchange import Asked
from wbapp.errors import describe
from wbapp.metadata.descriptions import FLAG_KEYWORD
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.hand_off_log import HandOffLog
from wbapp.system.words import counted
from wbapp.workers.batch import Batch

_FAILURES_NAMED = 3


class PlugInHandOff(HandOff):
    def __init__(
        self,
        editor: str,
        asked: Sequence[Asked],
        jobs: Sequence[Job],
        shoot: Sequence[PhotoFile],
        log: HandOffLog,
    ) -> None:
        super().__init__(editor, jobs, shoot, log)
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

    def _answer(self, job: Job, photo: Asked, batch: Batch) -> Status:
        result, plug_in = job.result, self._editor.plug_in
        assert plug_in
        plain = Balance(job.path, result.applied, result.analysis.facts)
        is_unreadable = plain.rendered or photo.has("has_relative_sliders")
        if is_unreadable and plug_in.is_set_by_hand(photo) and not result.decision.edited:
            return Status.theirs
        may = self._leeway(job, held := plug_in.held(photo, plain), batch)
        # What the editor has stands for as long as it looks the same.
        earlier = None if may.keeps_balance else self._light_held(job, held)
        light = earlier if earlier and self._still_stands(job, earlier) else result.applied
        fields, numbers, is_main = plug_in.answer(
            photo, self._balance(job, light, may, batch), result.analysis
        )
        self._log.note(
            job.path,
            self._editor,
            held.setting if is_main else None,
            None if may.keeps_balance else numbers,
            may.handed_exposure,
            to_catalogue=is_main and plug_in.keeps_a_catalogue,
        )
        self._answers[photo.number] |= fields
        if fields:
            return Status.done
        return Status.theirs if may.keeps_balance else Status.up_to_date
