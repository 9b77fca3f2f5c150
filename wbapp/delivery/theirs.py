"""What a hand-off may change of what the editor has, be that in a sidecar or in a catalogue."""

from typing import NamedTuple

from wbapp.delivery.job import Job
from wbapp.editors.editor import Editor, Held
from wbapp.shoot.hand_off_log import HandOffLog
from wbapp.workers import jobs as decoding
from wbapp.workers.batch import Batch

_OWN_EXPOSURE = "The exposure that you set in your editor stays."


class Leeway(NamedTuple):
    keeps_balance: bool
    exposure: float | None
    """The stops to write, if any are to be."""
    handed_exposure: float
    """The stops that the editor will then have had from the app."""
    remark: str = ""


def stops_of(job: Job, batch: Batch) -> float:
    """Return all that was added to a RAW's exposure here, as finely as editors take it."""
    edit = job.result.edit
    stops = edit.exposure
    if edit.auto_exposure and job.result.analysis.camera.is_sensor:
        with batch.pool.lease() as decoder:
            stops += decoder.call(decoding.automatic_stops, job.path.absolute())
    return round(min(max(stops, -5), 5), 2) + 0.0


def leeway(
    job: Job, editor: Editor, held: Held, log: HandOffLog, batch: Batch, *, overwrite: bool
) -> Leeway:
    analysis = job.result.analysis
    keeps = not overwrite and log.is_theirs(job.path, editor, held.setting, analysis)
    if not analysis.camera.is_sensor:  # Its exposure is in its curves.
        return Leeway(keeps, None, 0.0)
    wanted, last = stops_of(job, batch), log.last_exposure(job.path, editor)
    if held.exposure == wanted:
        return Leeway(keeps, None, wanted)
    # An editor that has no balance for the photo has not had its exposure either, or was reset.
    is_ours = held.exposure == last or not (held.exposure or held.setting)
    is_set_since = job.result.decision.own_tone and wanted not in (0, last)
    if is_ours or is_set_since or (overwrite and wanted):
        return Leeway(keeps, wanted, wanted)
    return Leeway(keeps, None, last, _OWN_EXPOSURE if wanted not in (0, last) else "")
