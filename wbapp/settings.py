"""What the app remembers from one run to the next. Nothing here but own weights alters a photo."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from wbapp.errors import StoreError, WeightsError
from wbapp.networks.catalogue import Weights
from wbapp.system.atomic import write_whole

FORMAT_VERSION = 2
_CARRIED_OVER_IN_VERSION_1 = {"strength": 1.0, "method": "classifier"}
_LARGEST_NUMBER = 65_500


def _path() -> Path:
    return platformdirs.user_config_path("wbapp", appauthor=False) / "settings.json"


def _fits(value: object, usual: object) -> bool:
    if isinstance(usual, list):
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    if type(usual) is int:
        return type(value) is int and 0 <= value <= _LARGEST_NUMBER
    return type(value) is type(usual)


@dataclass
class Settings:
    weights: list[str] = field(default_factory=list)
    looks: list[str] = field(default_factory=list)
    """Those that the window offers."""
    subfolders: bool = False
    monitor_profile: str = ""
    recent: list[str] = field(default_factory=list)
    last_paths: list[str] = field(default_factory=list)
    last_photo: str = ""
    last_subfolders: bool = False
    geometry: str = ""
    splitter: str = ""
    comparison: str = "split"
    open_sections: list[str] = field(default_factory=list)
    export_folder: str = ""
    export_folder_for: str = ""
    """The shoot whose exports go there. Another shoot's are not to join them unasked."""
    export_format: str = "jpeg"
    export_quality: int = 95
    export_side: int = 0
    export_space: str = "auto"
    export_gps: bool = True
    export_copyright_only: bool = False
    editor: str = "lightroom"

    @classmethod
    def load(cls, tell: Callable[[str], None] = lambda _: None) -> "Settings":
        """Raises StoreError for a file that must be left alone. `tell` hears of lesser things."""
        try:
            stored = dict(json.loads(_path().read_bytes()))
            if stored.pop("format") > FORMAT_VERSION:
                raise StoreError(f"{_path()}: these settings need a newer wbapp")
        except FileNotFoundError:
            return cls()
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise StoreError(f"{_path()}: the settings are damaged; delete the file") from error
        for name, usual in _CARRIED_OVER_IN_VERSION_1.items():
            value = stored.pop(name, usual)
            if value != usual and not (isinstance(value, float) and math.isnan(value)):
                tell(
                    f"The {name} that you last used, {value}, no longer carries over to other "
                    "photos. Set it for those that you select."
                )
        defaults = asdict(cls())
        good = {name: each for name, each in stored.items() if _fits(each, defaults.get(name))}
        if bad := sorted(stored.keys() - (good.keys() & defaults.keys())):
            tell(f"{_path()}: the value of {', '.join(bad)} is damaged, so the usual one is used")
        return cls(**{name: value for name, value in stored.items() if name not in bad})

    def save(self) -> None:
        content = json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1).encode()
        with suppress(OSError):  # A read-only home folder is no reason not to work.
            write_whole(_path(), content, replace=True)

    def remember(self, path: Path) -> None:
        name = str(path.absolute())
        self.recent = [name, *(each for each in self.recent if each != name)][:10]

    def own_weights(self, tell: Callable[[str], None]) -> Weights:
        """Return the remembered weights, less any that cannot be used now."""
        usable: list[Path] = []
        for name in self.weights:
            try:
                Weights([*usable, Path(name)])
                usable.append(Path(name))
            except WeightsError as error:
                tell(f"{error}. The shipped weights are used in its place.")
        return Weights(usable)
