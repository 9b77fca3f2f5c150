"""RawTherapee."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from wbapp.colour.spaces import XYZ_TO_SRGB
from wbapp.errors import UserError
from wbapp.sidecars.balance import Balance, check_range
from wbapp.sidecars.keyfile import KeyFile

# Kelvin and xy of the white that RawTherapee means by it: a black body up to 4000 K and daylight
# above, seen by its table of the 10 degree observer, which lacks the row for 560 nm.
WHITES = np.array([
    (1500, 0.58701, 0.39144), (1650, 0.56918, 0.39903), (1800, 0.55180, 0.40436),
    (2000, 0.52952, 0.40840), (2200, 0.50849, 0.40952), (2400, 0.48885, 0.40840),
    (2600, 0.47069, 0.40561), (2850, 0.45007, 0.40053), (3100, 0.43167, 0.39435),
    (3400, 0.41228, 0.38622), (3700, 0.39548, 0.37786), (4000, 0.38093, 0.36964),
    (4001, 0.38299, 0.37828), (4400, 0.36635, 0.36799), (4800, 0.35224, 0.35815),
    (5300, 0.33762, 0.34689), (5900, 0.32359, 0.33509), (6500, 0.31246, 0.32507),
    (7500, 0.29846, 0.31166), (9000, 0.28430, 0.29718), (11000, 0.27250, 0.28443),
    (15000, 0.25982, 0.27008), (25000, 0.24797, 0.25603), (35000, 0.23335, 0.23790),
    (45000, 0.22086, 0.22172), (60000, 0.20363, 0.19839),
])  # fmt: skip
_FACTORY_PROFILE = "${G}/Auto-Matched Curve - ISO Low"
_WITHOUT_AN_INSTALL = b"[Exposure]\nHistogramMatching=true\n\n[HLRecovery]\nEnabled=true\n"


def sidecar_name(balance: Balance) -> str:
    return f"{balance.photo.name}.pp3"


def temperature_and_green(balance: Balance) -> tuple[int, float]:
    light = balance.camera.to_srgb @ balance.stored_light
    kelvins = np.unique(np.geomspace(1500, 60_000, 8000).round())
    x, y = (np.interp(-1 / kelvins, -1 / WHITES[:, 0], WHITES[:, i]) for i in (1, 2))
    red, green, blue = XYZ_TO_SRGB @ np.array([x, y, 1 - x - y])
    blueness, wanted = np.arctan2(blue, red), np.arctan2(light[2], light[0])
    best = np.abs(blueness - wanted).argmin()
    reachable = blueness[0] - 0.005 < wanted < blueness[-1] + 0.005
    check_range("RawTherapee", "temperature", kelvins[best] * reachable, 1500, 60_000)
    divisor = green[best] / (red[best] + blue[best]) * (light[0] + light[2]) / light[1]
    check_range("RawTherapee", "tint", divisor, 0.02, 10)
    return int(kelvins[best]), float(divisor)


def merge(existing: bytes | None, balance: Balance) -> bytes:
    kelvin, green = temperature_and_green(balance)
    # A sidecar is laid over neutral settings, so a new one has to carry the default look itself.
    profile = KeyFile(existing or _default_profile(balance.rendered))
    if not existing:
        profile.put("Version", {"Version": "349"})
    balance_keys = {"Enabled": "true", "Setting": "Custom", "Temperature": str(kelvin)}
    balance_keys |= {"Green": f"{green:.4f}", "Equal": "1", "StandardObserver": "TEN_DEGREES"}
    profile.put("White Balance", balance_keys)
    return profile.to_bytes()


def _default_profile(rendered: bool) -> bytes:
    """Return the profile that this user's RawTherapee gives a photo without a sidecar."""
    usual = platformdirs.user_config_path("RawTherapee", appauthor=False)
    homes = [Path(os.environ.get("RT_SETTINGS") or usual), usual / "config"]  # The last on macOS.
    options = next((home / "options" for home in homes if (home / "options").is_file()), None)
    settings = KeyFile(b"")
    with suppress(OSError, UserError):
        settings = KeyFile(options.read_bytes()) if options else settings
    own_folder = settings.get("Profiles", "Directory") or "profiles"
    program = Path(shutil.which("rawtherapee") or "/usr/bin/rawtherapee").resolve()
    folders = {
        "${U}": [home / own_folder for home in homes],
        "${G}": [program.parents[1] / "share/rawtherapee/profiles", program.parent / "profiles"],
    }
    factory = "Neutral" if rendered else _FACTORY_PROFILE
    for name in settings.get("Profiles", "ImgDefault" if rendered else "RawDefault"), factory:
        if name == "Neutral":
            return b""
        for folder in folders.get(name[:4], ()):
            if (path := folder / f"{name[4:].lstrip('/' + os.sep)}.pp3").is_file():
                return path.read_bytes()
    return _WITHOUT_AN_INSTALL
