"""Styles for darktable's script. A style changes the modules that it names, and can be undone."""

from pathlib import Path

from lxml import etree

from wbapp.delivery.job import Job, Status
from wbapp.delivery.plug_ins.answering import PlugInHandOff
from wbapp.delivery.plug_ins.exchange import Asked
from wbapp.errors import UserError
from wbapp.metadata.xmp import Element, Xmp, get
from wbapp.sidecars import darktable, darktable_reading
from wbapp.sidecars.balance import Balance
from wbapp.sidecars.darktable_history import DT
from wbapp.sidecars.write import Sidecar
from wbapp.workers.batch import Batch

_STYLE_NAME = "white balance by wbapp"
_STYLES_NAMES = {"modversion": "module", "params": "op_params"}
_STEP = (
    *("modversion", "operation", "params", "enabled", "blendop_params", "blendop_version"),
    *("multi_priority", "multi_name", "multi_name_hand_edited"),
)


class DarktableHandOff(PlugInHandOff):
    def _answer(self, job: Job, photo: Asked, batch: Batch) -> Status:
        result, path = job.result, Path(photo.fields["sidecar"])
        is_kept_up = path.is_file() and photo.fields.get("sidecars_are_written") != "never"
        if photo.has("is_altered") and not is_kept_up:
            raise UserError("its history cannot be seen; have darktable write XMP sidecars")
        plain = Balance(job.path, result.applied, result.analysis.facts)
        sidecar = Sidecar(self._name, plain)
        sidecar.path = path
        held = sidecar.held(plain)
        may = self._leeway(job, held, batch)
        earlier = None if may.keeps_balance else self._light_held(job, held)
        light = earlier if self._still_stands(job, earlier) and earlier else result.applied
        xmp = Xmp(path.read_bytes() if is_kept_up else None)
        steps = darktable.add_steps(xmp, self._balance(job, light, may, batch)).added
        setting = darktable_reading.setting_in(xmp.to_bytes())
        numbers = None if may.keeps_balance else setting.numbers if setting else ()
        is_first = path.name == f"{job.path.name}.xmp"
        self._dealings.note(job.path, self._origin, numbers, may.handed_exposure, main=is_first)
        if not steps:
            return Status.theirs if may.keeps_balance else Status.up_to_date
        self._answers[photo.number] |= {"style": _style(steps), "style_name": _STYLE_NAME}
        return Status.done


def _style(steps: list[Element]) -> str:
    style = etree.Element("darktable_style", version="1.0")
    info = etree.SubElement(style, "info")
    etree.SubElement(info, "name").text = _STYLE_NAME
    etree.SubElement(info, "description").text = ""
    modules = etree.SubElement(style, "style")
    for number, step in enumerate(steps):
        module = etree.SubElement(modules, "plugin")
        etree.SubElement(module, "num").text = str(number)
        for name in _STEP:
            etree.SubElement(module, _STYLES_NAMES.get(name, name)).text = get(step, DT + name)
    return etree.tostring(style, encoding="unicode")
