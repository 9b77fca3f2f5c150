"""What this user's RawTherapee is: its release, and the profile that it gives a new photo."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from wbapp.editors.rawtherapee.keyfile import KeyFile
from wbapp.errors import UserError
from wbapp.system.process import WITHOUT_A_CONSOLE

_FLATPAK = "com.rawtherapee.RawTherapee"
_FACTORY_PROFILE = "${G}/Auto-Matched Curve - ISO Low"
_WITHOUT_AN_INSTALL = b"[Exposure]\nHistogramMatching=true\n\n[HLRecovery]\nEnabled=true\n"
_CURRENT_RELEASE = 5, 11


def _homes() -> list[Path]:
    """Return where its settings may be: as told, on Linux or Windows, on macOS, in a Flatpak."""
    usual = platformdirs.user_config_path("RawTherapee", appauthor=False)
    told = [Path(folder)] if (folder := os.environ.get("RT_SETTINGS")) else []
    return [*told, usual, usual / "config", Path.home() / f".var/app/{_FLATPAK}/config/RawTherapee"]


def _bundled_profiles() -> list[Path]:
    """Return where its own profiles may be. A folder of releases gives the newest first."""
    program = Path(shutil.which("rawtherapee") or "/usr/bin/rawtherapee").resolve()
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "RawTherapee")
    flatpaks = Path.home() / ".local/share/flatpak", Path("/var/lib/flatpak")
    bundles = Path("/Applications"), Path.home() / "Applications"
    return [
        program.parents[1] / "share/rawtherapee/profiles",
        program.parent / "profiles",
        *sorted(windows.glob("*/profiles"), key=lambda path: _numbers(path.parent.name))[::-1],
        windows / "profiles",
        *(each / "RawTherapee.app/Contents/Resources/share/profiles" for each in bundles),
        *(
            each / f"app/{_FLATPAK}/current/active/files/share/rawtherapee/profiles"
            for each in flatpaks
        ),
    ]


def _numbers(text: str) -> tuple[int, ...]:
    found = re.search(r"([0-9]+)\.([0-9]+)", text)
    return tuple(map(int, found.groups())) if found else ()


def _options() -> KeyFile:
    for home in _homes():
        with suppress(OSError, UserError):
            return KeyFile((home / "options").read_bytes())
    return KeyFile(b"")


@cache
def _release_of(program: str) -> tuple[int, ...]:
    with suppress(OSError, subprocess.SubprocessError):
        ran = subprocess.run(
            [program, "--version"],
            input=b"",
            capture_output=True,
            timeout=20,
            check=False,
            creationflags=WITHOUT_A_CONSOLE,
        )
        return _numbers(ran.stdout.decode(errors="replace"))
    return ()


def release() -> tuple[int, ...]:
    """Return that of the one on the PATH, or else of the one last run, or else a current one."""
    program = shutil.which("rawtherapee-cli")
    found = _release_of(program) if program else ()
    return found or _numbers(_options().get("General", "Version")) or _CURRENT_RELEASE


def default_profile(*, rendered: bool) -> bytes:
    options = _options()
    own_folder = options.get("Profiles", "Directory") or "profiles"
    folders = {"${U}": [home / own_folder for home in _homes()], "${G}": _bundled_profiles()}
    factory = "Neutral" if rendered else _FACTORY_PROFILE
    for name in options.get("Profiles", "ImgDefault" if rendered else "RawDefault"), factory:
        if name == "Neutral":
            return b""
        within = re.sub(r"\\+", "/", name[4:]).lstrip("/")  # Windows's come doubled.
        for folder in folders.get(name[:4], ()):
            if (path := folder / f"{within}.pp3").is_file():
                return path.read_bytes()
    return _WITHOUT_AN_INSTALL
