"""Develop settings for Lightroom's plug-in."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from wbapp.editors.balance import Balance, NoSidecarError
from wbapp.editors.editor import Answer, Catalogued, Held, PlugIn
from wbapp.editors.exchange import Asked
from wbapp.editors.installing import copy_scripts
from wbapp.editors.lightroom import sidecar
from wbapp.editors.setting import Known, Numbers
from wbapp.errors import UserError

_SECONDS_UNTIL_2001 = 978_307_200
"""From which Lightroom counts its times."""


def _modules_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Adobe/Lightroom/Modules"
    if roaming := os.environ.get("APPDATA"):
        return Path(roaming, "Adobe/Lightroom/Modules")
    raise UserError("Lightroom Classic runs on Windows and macOS alone")


class LightroomPlugIn(PlugIn):
    keeps_a_catalogue = True

    def install(self, folder: Path | None) -> str:
        copy_scripts("lightroom", plug_in := (folder or _modules_folder()) / "wbapp.lrplugin")
        return (
            f"Installed {plug_in}. Restart Lightroom Classic, select photos, and look under "
            "Library > Plug-in Extras."
        )

    def catalogued(self, photos: Iterable[Asked]) -> dict[Path, Catalogued]:
        """Virtual copies lead nothing."""
        found = {}
        for photo in (each for each in photos if not each.has("is_copy")):
            setting, edited = sidecar.setting_of(photo.fields), float(photo.fields.get("edited", 0))
            numbers = setting.numbers if setting else None
            found[photo.path] = Catalogued(numbers, round((edited + _SECONDS_UNTIL_2001) * 1e9))
        return found

    def is_set_by_hand(self, photo: Asked) -> bool:
        return photo.fields.get("WhiteBalance") == "Custom"

    def held(self, photo: Asked, balance: Balance) -> Held:
        if balance.rendered or photo.has("has_relative_sliders"):  # As a DNG made from a JPEG.
            raise NoSidecarError("Lightroom's sliders for it have no published meaning")
        return Held(sidecar.setting_of(photo.fields), round(sidecar.exposure_of(photo.fields), 2))

    def answer(self, photo: Asked, balance: Balance, known: Known) -> Answer:
        fields: dict[str, object] = {}
        numbers: Numbers = ()
        if not balance.keeps_theirs:
            camera = sidecar.camera_for(known.facts, known.camera)
            numbers = kelvin, tint = sidecar.temperature_and_tint(balance.light, camera)
            if not ((held := sidecar.setting_of(photo.fields)) and held.numbers == numbers):
                fields = {"WhiteBalance": "Custom", "Temperature": kelvin, "Tint": tint}
        if balance.exposure is not None:
            fields[sidecar.exposure_name(photo.fields)] = balance.exposure
        return Answer(fields, numbers, is_main=not photo.has("is_copy"))
