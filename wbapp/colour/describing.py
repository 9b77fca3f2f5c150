"""Lights in a photographer's words."""

from wbapp.colour.camera import Camera
from wbapp.colour.chromaticity import DEGREE, light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.temperature import light_to_temperature

_EFFECTS = "cooler", "warmer", "pinker", "greener"


def _in_words(amber: float, green: float, names: tuple[str, str, str, str]) -> str:
    """`names` are for more amber, less amber, more green and less green."""
    largest = max(abs(amber), abs(green))
    parts = [
        pair[1] if step < 0 else pair[0]
        for step, pair in ((amber, names[:2]), (green, names[2:]))
        if abs(step) >= max(0.8 * DEGREE, 0.3 * largest)
    ]
    return " and ".join(parts)


def effect(light: Light, before: Light, camera: Camera) -> str:
    """Say what removing a light does to a photo, as against removing another."""
    amber, green = light_to_chromaticity(light, camera) - light_to_chromaticity(before, camera)
    return _in_words(amber, green, _EFFECTS) or "the same"


def main_effect(light: Light, before: Light, camera: Camera) -> str:
    """Say the same in one word."""
    amber, green = light_to_chromaticity(light, camera) - light_to_chromaticity(before, camera)
    amber, green = (amber, 0) if abs(amber) > abs(green) else (0, green)
    return _in_words(amber, green, _EFFECTS) or "same"


def describe_light(light: Light, camera: Camera) -> str:
    """A cast has no kelvin to speak of."""
    if camera.is_sensor:
        kelvin, tint = light_to_temperature(light, camera)
        return f"{kelvin:.0f} K, tint {round(tint):+d}"
    amber, green = light_to_chromaticity(light, camera)
    return f"{_in_words(amber, green, ('warm', 'blue', 'green', 'pink')) or 'no'} cast"
