"""RawTherapee."""

from wbapp.editors.editor import Editor
from wbapp.editors.rawtherapee import sidecar

EDITOR = Editor(
    name="rawtherapee",
    title="RawTherapee",
    names_beside=lambda photo: [f"{photo.name}.pp3", f"{photo.name}.PP3"],
    setting_in=sidecar.setting_in,
    light_of=sidecar.light_of,
    exposure_in=sidecar.exposure_in,
    sidecar_name=sidecar.sidecar_name,
    start=sidecar.start,
    merge=sidecar.merge,
    mark=sidecar.mark,
    next_step="It reads them when it next opens the folder.",
    flag="the yellow label",
    working_space=sidecar.WORKING_SPACE,
)
