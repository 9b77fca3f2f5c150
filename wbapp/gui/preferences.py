"""What the window remembers from one run to the next."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from wbapp.atomic import write_whole
from wbapp.errors import UserError
from wbapp.estimators.methods import DEFAULT_METHOD

FORMAT_VERSION = 1


def _path() -> Path:
    return platformdirs.user_config_path("wbapp", appauthor=False) / "settings.json"


@dataclass
class Preferences:
    format: int = FORMAT_VERSION
    strength: float = 1.0
    method: str = DEFAULT_METHOD
    weights: list[str] = field(default_factory=list)
    subfolders: bool = False
    monitor_profile: str = ""
    recent: list[str] = field(default_factory=list)
    geometry: str = ""
    splitter: str = ""
    comparison: str = "split"
    export_folder: str = ""
    export_format: str = "jpeg"
    export_quality: int = 95
    export_side: int = 0
    export_space: str = "auto"
    export_gps: bool = True
    editor: str = "lightroom"

    @classmethod
    def load(cls) -> "Preferences":
        if not _path().exists():
            return cls()
        try:
            stored, usual = json.loads(_path().read_bytes()), asdict(cls())
            if stored["format"] > FORMAT_VERSION:
                raise UserError(f"{_path()}: these settings need a newer wbapp")
            return cls(**{name: type(usual[name])(value) for name, value in stored.items()})
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{_path()}: the settings are damaged; delete the file") from error

    def save(self) -> None:
        with suppress(OSError):  # A read-only home folder is no reason not to quit.
            write_whole(_path(), json.dumps(asdict(self), indent=1).encode(), replace=True)

    def remember(self, path: Path) -> None:
        name = str(path.absolute())
        self.recent = [name, *(each for each in self.recent if each != name)][:10]
