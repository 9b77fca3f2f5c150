"""Lightroom Classic and Camera Raw."""

from wbapp.editors.editor import BY_KEYWORD, Editor, mark_xmp
from wbapp.editors.lightroom import sidecar
from wbapp.editors.lightroom.plug_in import LightroomPlugIn
from wbapp.metadata.times import moment_in
from wbapp.metadata.xmp import Xmp

EDITOR = Editor(
    name="lightroom",
    title="Lightroom",
    names_beside=sidecar.names_beside,
    setting_in=sidecar.setting_in,
    light_of=sidecar.light_of,
    exposure_in=sidecar.exposure_in,
    sidecar_name=sidecar.sidecar_name,
    start=sidecar.start,
    merge=sidecar.merge,
    mark=mark_xmp,
    next_step="For photos in its catalogue already, first choose Metadata > Save Metadata to "
    "Files, or the next step wipes your unsaved edits. If there were any, hand off again. Then "
    "choose Metadata > Read Metadata from Files.",
    flag=BY_KEYWORD,
    warning="Have you edited these photos in Lightroom? Then choose Metadata > Save Metadata to "
    "Files there first. Reading the sidecars wipes any edits that are not in them. "
    "File > Install a Plug-in spares you both steps.",
    plug_in=LightroomPlugIn(),
    settings_within=sidecar.settings_within,
    is_for=sidecar.is_for,
    time_in=lambda content: moment_in(Xmp(content)),
)
