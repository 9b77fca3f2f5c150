"""darktable."""

from wbapp.editors.darktable import reading, sidecar
from wbapp.editors.darktable.plug_in import DarktablePlugIn
from wbapp.editors.editor import BY_KEYWORD, Editor, mark_xmp
from wbapp.metadata.times import moment_in
from wbapp.metadata.xmp import Xmp

EDITOR = Editor(
    name="darktable",
    title="darktable",
    names_beside=lambda photo: [f"{photo.name}.xmp", f"{photo.name}.XMP"],
    setting_in=reading.setting_in,
    light_of=reading.light_of,
    exposure_in=sidecar.exposure_in,
    sidecar_name=sidecar.sidecar_name,
    start=sidecar.start,
    merge=sidecar.merge,
    mark=mark_xmp,
    next_step='For photos imported already, turn on "look for updated XMP files on startup".',
    flag=BY_KEYWORD,
    working_space=sidecar.WORKING_SPACE,
    plug_in=DarktablePlugIn(),
    time_in=lambda content: moment_in(Xmp(content)),
    versions_in=reading.duplicates_in,
)
