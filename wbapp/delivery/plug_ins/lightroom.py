"""Develop settings for Lightroom's plug-in."""

from collections.abc import Iterable
from pathlib import Path

from wbapp.delivery.job import Job, Status
from wbapp.delivery.plug_ins.answering import PlugInHandOff
from wbapp.delivery.plug_ins.exchange import Asked
from wbapp.delivery.theirs import leeway
from wbapp.edits.editor_fields import Numbers
from wbapp.resolving.decision import Origin
from wbapp.sidecars import lightroom
from wbapp.sidecars.balance import NoSidecarError
from wbapp.sidecars.write import Held
from wbapp.workers.batch import Batch

_SECONDS_UNTIL_2001 = 978_307_200
"""From which Lightroom counts its times."""


def catalogued(photos: Iterable[Asked]) -> dict[Path, tuple[Numbers | None, int]]:
    """Return each file's numbers, and when it was last edited. Virtual copies lead nothing."""
    found = {}
    for photo in (each for each in photos if not each.has("is_copy")):
        setting, edited = lightroom.setting_of(photo.fields), float(photo.fields.get("edited", 0))
        numbers = setting.numbers if setting else None
        found[photo.path] = numbers, round((edited + _SECONDS_UNTIL_2001) * 1e9)
    return found


class LightroomHandOff(PlugInHandOff):
    def _answer(self, job: Job, photo: Asked, batch: Batch) -> Status:
        analysis, answer = job.result.analysis, self._answers[photo.number]
        if not analysis.camera.is_sensor:
            if photo.fields.get("WhiteBalance") == "Custom" and not job.result.decision.edited:
                return Status.theirs
            raise NoSidecarError("Lightroom's sliders for it have no published meaning")
        stops = round(lightroom.exposure_of(photo.fields), 2)
        held = Held(lightroom.setting_of(photo.fields), stops)
        may = leeway(job, Origin.catalogue, held, self._dealings, batch, overwrite=False)
        numbers = None if may.keeps_balance else self._numbers(job, held)
        if numbers and not (held.setting and held.setting.numbers == numbers):
            answer |= {"WhiteBalance": "Custom", "Temperature": numbers[0], "Tint": numbers[1]}
        if may.exposure is not None:
            answer[lightroom.exposure_name(photo.fields)] = may.exposure
        is_master = not photo.has("is_copy")
        self._dealings.note(
            job.path, Origin.catalogue, numbers, may.handed_exposure, main=is_master
        )
        if answer:
            return Status.done
        return Status.theirs if may.keeps_balance else Status.up_to_date

    def _numbers(self, job: Job, held: Held) -> Numbers:
        """Those that it has stand for as long as they look the same."""
        result, analysis = job.result, job.result.analysis
        if held.setting and self._still_stands(job, self._light_held(job, held)):
            return held.setting.numbers
        camera = lightroom.camera_for(analysis.facts, analysis.camera)
        return lightroom.temperature_and_tint(result.applied, camera)
