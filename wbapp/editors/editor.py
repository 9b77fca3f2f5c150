"""All that the app needs of an editor: to read it, to write for it, and to answer its plug-in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.lights import Light, angle
from wbapp.editors.balance import Balance
from wbapp.editors.exchange import Asked
from wbapp.editors.setting import Known, Numbers, Setting
from wbapp.metadata.descriptions import FLAG_KEYWORD
from wbapp.metadata.stamps import digest
from wbapp.metadata.times import Moment
from wbapp.metadata.xmp import WBAPP, Xmp

BY_KEYWORD = f'the keyword "{FLAG_KEYWORD}"'


class Held(NamedTuple):
    """What an editor has for a photo."""

    setting: Setting | None
    exposure: float
    """Stops from where the editor starts a photo."""


class Choice(NamedTuple):
    light: Light | None
    """None if there is no telling which light it removes. It is the user's all the same."""


class Catalogued(NamedTuple):
    numbers: Numbers | None
    edited: int
    """Nanoseconds since 1970."""


class Answer(NamedTuple):
    fields: dict[str, object]
    """For the plug-in's Lua. None are needed if the editor has it all already."""
    numbers: Numbers
    is_main: bool
    """It is no virtual copy or duplicate."""


class PlugIn(ABC):
    keeps_a_catalogue = False
    """Its balances may be in no sidecar, so the plug-in tells of them."""

    @abstractmethod
    def install(self, folder: Path | None) -> str:
        """Return what the user is to do next."""

    def trouble(self) -> str:
        """Say why the plug-in would not start, if it has been installed."""
        return ""

    def catalogued(self, photos: Iterable[Asked]) -> dict[Path, Catalogued]:
        return {}

    def is_set_by_hand(self, photo: Asked) -> bool:
        """Say if a rendered photo has a balance of the user's that the app cannot read."""
        return False

    @abstractmethod
    def held(self, photo: Asked, balance: Balance) -> Held:
        """Raises NoSidecarError if only a copy will do."""

    @abstractmethod
    def answer(self, photo: Asked, balance: Balance, known: Known) -> Answer: ...


def mark_xmp(content: bytes, mark: str) -> bytes:
    xmp = Xmp(content)
    xmp[f"{WBAPP}Mark"] = mark
    return xmp.to_bytes()


@dataclass(frozen=True)
class Editor:
    name: str
    title: str

    # Reading.
    names_beside: Callable[[Path], list[str]]
    """Of the files that may hold a photo's settings. Its own name may be one."""
    setting_in: Callable[[bytes], Setting | None]
    light_of: Callable[[Numbers, Known], Light | None]
    exposure_in: Callable[[bytes, Balance], float]

    # Writing.
    sidecar_name: Callable[[Balance], str]
    start: Callable[[Balance], bytes]
    """What a new sidecar has to hold, for the editor to do as it would have done without one."""
    merge: Callable[[bytes | None, Balance], bytes]
    mark: Callable[[bytes, str], bytes]

    # Handing off.
    next_step: str
    flag: str
    """What to filter by, for the photos that are worth a look."""
    warning: str = ""
    working_space: str | None = None
    """In which it takes a rendered photo's correction. None if it takes none."""
    plug_in: PlugIn | None = None

    # What only some editors have.
    settings_within: Callable[[Path], bytes] = lambda photo: b""
    is_for: Callable[[bytes, str], bool] = lambda content, suffix: True
    time_in: Callable[[bytes], Moment | None] = lambda content: None
    versions_in: Callable[[set[str]], Iterable[tuple[str, str]]] = lambda names: ()
    """From a folder's names, those of photos and of the sidecars of their further versions."""

    @property
    def reads_beside_any_file(self) -> bool:
        return self.working_space is not None

    def read(self, content: bytes) -> Setting | None:
        setting = self.setting_in(content)
        return setting and replace(setting, source=digest(content))

    def choice_in(self, setting: Setting | None, known: Known) -> Choice | None:
        """One that bears the app's mark is none, and nor is the editor's own default."""
        if setting is None or setting.is_marked:
            return None
        if setting.is_over_a_grade:
            return Choice(None)
        try:
            with np.errstate(all="raise"):
                light = self.light_of(setting.numbers, known)
        except (ArithmeticError, LookupError, ValueError):
            light = None
        if light is None or not np.isfinite(light).all():
            return None if setting.is_among_presets else Choice(None)
        return None if angle(light, known.before) < setting.default_within else Choice(light)
