"""Reading and writing RawTherapee's profiles."""

from contextlib import suppress
from functools import partial

import numpy as np

from wbapp.colour.lights import CameraLight, Light
from wbapp.colour.spaces import XYZ_TO_SRGB, Array, xy_to_xyz
from wbapp.colour.temperature import daylight_to_xyz, mired_to_xyz
from wbapp.editors.balance import Balance, NoSidecarError, check_range
from wbapp.editors.grade import KNOTS
from wbapp.editors.rawtherapee.install import default_profile, release
from wbapp.editors.rawtherapee.keyfile import KeyFile
from wbapp.editors.setting import Known, Setting, cast_removed_by
from wbapp.photos.photo import Facts

WORKING_SPACE = "prophoto"
_HONOURS_ANALOG_BALANCE = 5, 11
_SPLINE, _YELLOW = "1", "2"
_SLIDERS_DIGITS = 3
"""Opening a photo rounds its tint to these."""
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


def sidecar_name(balance: Balance) -> str:
    return f"{balance.photo.name}.pp3"


def mark(content: bytes, text: str) -> bytes:
    profile = KeyFile(content)
    profile.put("wbapp", {"Mark": text})
    return profile.to_bytes()


def _ignored_gains(facts: Facts) -> Array:
    analog = np.array(facts.analog_balance)
    return analog if (analog != 1).any() and release() < _HONOURS_ANALOG_BALANCE else np.ones(3)


def setting_in(content: bytes) -> Setting | None:
    """Its numbers are temperature, tint, the blue/red equaliser, and 1 for the 2° observer."""
    profile = KeyFile(content)
    value = partial(profile.get, "White Balance")
    method = value("Setting").lower()
    if method in ("", "camera") or method.startswith("aut") or value("Enabled") == "false":
        return None
    kelvin, green, equal = (float(value(key) or 1) for key in ("Temperature", "Green", "Equal"))
    if not value("Temperature") or not all(0 < each < 1e6 for each in (kelvin, green, equal)):
        return None
    two_degrees = value("StandardObserver") == "TWO_DEGREES"
    is_as_written = equal == 1 and not two_degrees
    is_graded = _has_our_curves(profile) and profile.get("RGB Curves", "Enabled") == "true"
    return Setting(
        (round(kelvin), round(green, _SLIDERS_DIGITS), round(equal, _SLIDERS_DIGITS), two_degrees),
        is_marked=is_as_written and profile.get("wbapp", "Wrote") == f"{kelvin:.0f} {green:.4f}",
        is_over_a_grade=is_graded,
    )


def light_of(numbers: tuple[float, ...], known: Known) -> Light | None:
    """Return the light that RawTherapee removes at these settings."""
    (kelvin, green, equal, two_degrees), facts = numbers, known.facts
    if two_degrees:
        xyz = mired_to_xyz(1e6 / kelvin, 0) if kelvin <= 4000 else daylight_to_xyz(kelvin)
    else:
        xyz = xy_to_xyz([np.interp(-1 / kelvin, -1 / WHITES[:, 0], WHITES[:, i]) for i in (1, 2)])
    towards_red = 1 + (1 - equal) / 2  # As ColorTemp::temp2mul has it.
    red, _, blue = XYZ_TO_SRGB @ (xyz * (towards_red, 1, 1 / towards_red))
    white = np.array([red, XYZ_TO_SRGB[1] @ xyz / green, blue])
    if not known.camera.is_sensor:
        return cast_removed_by(white)
    if not facts.stated_camera:
        return None
    return CameraLight(facts.stated_camera.from_srgb @ white / _ignored_gains(facts))


def temperature_and_green(balance: Balance) -> tuple[int, float]:
    light = balance.camera.to_srgb @ (balance.light * _ignored_gains(balance.facts))
    kelvins = np.unique(np.geomspace(1500, 60_000, 8000).round())
    x, y = (np.interp(-1 / kelvins, -1 / WHITES[:, 0], WHITES[:, i]) for i in (1, 2))
    red, green, blue = XYZ_TO_SRGB @ np.array([x, y, 1 - x - y])
    blueness, wanted = np.arctan2(blue, red), np.arctan2(light[2], light[0])
    best = np.abs(blueness - wanted).argmin()
    reachable = blueness[0] - 0.005 < wanted < blueness[-1] + 0.005
    check_range("RawTherapee", "temperature", kelvins[best] * reachable, 1500, 60_000)
    divisor = green[best] / (red[best] + blue[best]) * (light[0] + light[2]) / light[1]
    check_range("RawTherapee", "tint", divisor, 0.02, 10)
    return int(kelvins[best]), round(float(divisor), _SLIDERS_DIGITS)


def start(balance: Balance) -> bytes:
    """A sidecar is laid over neutral settings, so a new one has to carry the default look."""
    profile = KeyFile(default_profile(rendered=balance.rendered))
    profile.put("Version", {"Version": "349"})
    return profile.to_bytes()


def _compensation(content: bytes) -> float:
    return float(KeyFile(content).get("Exposure", "Compensation") or 0)


def exposure_in(content: bytes, balance: Balance) -> float:
    return _compensation(content) - _compensation(default_profile(rendered=balance.rendered))


def merge(existing: bytes | None, balance: Balance) -> bytes:
    profile = KeyFile(existing or start(balance))
    if not balance.keeps_theirs:
        (_grade if balance.rendered else _balance)(profile, balance)
    if balance.exposure is not None:
        stops = balance.exposure + _compensation(default_profile(rendered=balance.rendered))
        profile.put("Exposure", {"Auto": "false", "Compensation": f"{stops:.2f}"})
    _flag(profile, balance.flagged)
    return profile.to_bytes()


def _balance(profile: KeyFile, balance: Balance) -> None:
    kelvin, green = temperature_and_green(balance)
    with suppress(ValueError):
        present = setting_in(profile.to_bytes())
        if present and present.numbers == (kelvin, green, 1, False):  # Saved with other digits.
            return
    keys = {"Enabled": "true", "Setting": "Custom", "Temperature": str(kelvin)}
    keys |= {"Green": f"{green:.4f}", "Equal": "1", "StandardObserver": "TEN_DEGREES"}
    profile.put("White Balance", keys)
    profile.put("wbapp", {"Wrote": f"{kelvin} {green:.4f}"})


def _has_our_curves(profile: KeyFile) -> bool:
    try:
        knots = [float(each) for each in profile.get("RGB Curves", "rCurve").split(";")[1:-1:2]]
    except ValueError:
        return False
    return len(knots) == len(KNOTS) and np.allclose(knots, KNOTS, atol=1e-4)


def _grade(profile: KeyFile, balance: Balance) -> None:
    grade, tools = balance.checked_grade(), ("Channel Mixer", "RGB Curves")
    profile.put("White Balance", {"Enabled": "true", "Setting": "Camera"})
    if not grade:
        for tool in tools if _has_our_curves(profile) else ():
            profile.put(tool, {"Enabled": "false"})
        return
    in_use = any(profile.get(tool, "Enabled") == "true" for tool in tools)
    if in_use and not _has_our_curves(profile):
        raise NoSidecarError("it would replace your own channel mixer or RGB curves")
    if profile.get("Color Management", "WorkingProfile") not in ("", "ProPhoto"):
        raise NoSidecarError("its working profile is not RawTherapee's usual one")
    mixer, curves = {"Enabled": "true"}, {"Enabled": "true", "LumaMode": "false"}
    for name, row, curve in zip(("Red", "Green", "Blue"), grade.mixer, grade.curves, strict=True):
        mixer[name] = "".join(f"{round(1000 * value)};" for value in row)
        points = "".join(f"{x:.5g};{y:.5f};" for x, y in zip(KNOTS, curve, strict=True))
        curves[f"{name[0].lower()}Curve"] = f"{_SPLINE};{points}"
    profile.put("Channel Mixer", mixer)
    profile.put("RGB Curves", curves)


def _flag(profile: KeyFile, flagged: bool) -> None:
    """It filters by label alone, so a photo with the user's own label goes unmarked."""
    label = profile.get("General", "ColorLabel")
    ours = label == _YELLOW and profile.get("wbapp", "Labelled") == "true"
    if (flagged and label in ("", "0")) or (ours and not flagged):
        profile.put("General", {"ColorLabel": _YELLOW if flagged else "0"})
        profile.put("wbapp", {"Labelled": str(flagged).lower()})
