"""Pairs of a wrongly and a rightly balanced photo, rendered as random cameras would."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.camera import TYPICAL
from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE
from wbapp.colour.temperature import PRESETS, temperature_to_light
from wbapp.colour.tone import ToneCurve
from wbapp.lab.training.drawing import (
    chance,
    chromaticity_to_gains,
    for_images,
    mix_channels,
    some_of,
    some_rows,
    uniform,
)
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.mappings import Mappings
from wbapp.networks.constants import constant
from wbapp.photos.sample import shrink_to_square

# The settings that get left on by mistake.
_PRESETS = [PRESETS[name] for name in ("Tungsten", "Fluorescent", "Daylight", "Cloudy", "Shade")]
_PRESET_LIGHTS = [temperature_to_light(*each, TYPICAL) for each in _PRESETS] / TYPICAL.daylight


def to_linear(encoded: Tensor) -> Tensor:
    return torch.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_encoded(linear: Tensor) -> Tensor:
    return torch.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def as_stored(encoded: Tensor) -> Tensor:
    """Return linear sRGB, with the 256 levels of a JPEG."""
    return to_linear((encoded * 255).round() / 255)


def _ordinary_lights(count: int) -> Tensor:
    """Draw daylight or lamps, relative to D65, for photos whose own light is unknown."""
    warmth = torch.where(
        chance(0.5, count), uniform(0.3, 1.3, count, 1), 0.08 + 0.15 * torch.randn(count, 1)
    )
    return chromaticity_to_gains(torch.cat([warmth, 0.02 + 0.04 * torch.randn(count, 1)], 1))


def draw_casts(lights: Tensor) -> Tensor:
    """Return a wrong balance, with g = 1, for each true light."""
    count = len(lights)
    wrong_preset = (lights / some_of(constant(_PRESET_LIGHTS, lights), count)).log()
    wrong_preset = wrong_preset * (1 - chance(0.3, count) * uniform(0, 0.7, count, 1))
    any_colour = torch.randn(count, 2).clamp(-2.2, 2.2) * constant([0.33, 0.15], lights)
    log_cast = torch.where(
        chance(0.25, count), chromaticity_to_gains(any_colour).log(), wrong_preset
    )
    # A camera's auto white balance leaves part of a warm light in.
    left_warm = chromaticity_to_gains(uniform(0.08, 0.55, count, 1) * constant([1, 0.05], lights))
    log_cast = torch.where(chance(0.2, count), left_warm.log(), log_cast)
    log_cast = log_cast + 0.025 * torch.randn(count, 3)
    return (log_cast - log_cast[:, 1:2]).clamp(-1.15, 0.85).exp()


class Cameras:
    """A random matrix and tone curve for each image of a batch."""

    def __init__(self, count: int) -> None:
        real = uniform(0.75, 1.25, count, 3, 3)
        real = real * constant(TYPICAL.balanced_to_srgb, real)
        real = real + torch.diag_embed(1 - real.sum(2))
        # Near zero, this is a cast that an editor made in sRGB, with no matrix at all.
        strength = chance(0.8, count)[..., None] * uniform(0.5, 1.25, count, 1, 1)
        self.to_srgb = torch.eye(3).lerp(real, strength)
        self.tone = ToneCurve(
            uniform(1.0, 1.5, count, 1, 1, 1), uniform(-1.9, 0.5, count, 1, 1, 1).exp()
        )
        self.hue_keeping = torch.zeros(count, 1, 1, 1)
        self.fading = uniform(-1, 1, count, 1, 1, 1).clamp(min=0)

    def render(self, balanced: Tensor, casts: Tensor, patchy: float = 0.3) -> Tensor:
        """Return linear sRGB, with the 256 levels of a JPEG."""
        # A window or a second lamp often lights part of a scene rightly.
        spared = chance(patchy, len(casts))[..., None, None] * (
            torch.rand(len(casts), 1, 4, 4) < 0.2
        )
        reach = 1 - functional.interpolate(spared.float(), balanced.shape[2:], mode="bilinear")
        clipped = (balanced * casts[..., None, None] ** reach).clamp(0, 1)
        scene = mix_channels(self.to_srgb, clipped).clamp(0, 1)
        # Adobe's way: only the largest and smallest channels are toned, so that the hue stays.
        low, high = scene.amin(1, keepdim=True), scene.amax(1, keepdim=True)
        between = (scene - low) / (high - low + 1e-6)
        same_hue = self.tone.apply(low).lerp(self.tone.apply(high), between)
        display = self.tone.apply(scene).lerp(same_hue, self.hue_keeping)
        # Cameras fade highlights to white, so white highlights do not prove the balance right.
        fading = self.fading * (display.mean(1, keepdim=True) * 2.2 - 1).clamp(0, 1)
        display = display.lerp(display.amax(1, keepdim=True), fading)
        return as_stored(to_encoded(display))

    def unrender(self, display: Tensor) -> Tensor:
        from_srgb = torch.linalg.inv_ex(self.to_srgb).inverse  # `inv` waits, to check the result.
        scene = mix_channels(from_srgb, self.tone.undo(display))
        # What shows as white was brighter still, and would stay white under another balance.
        blown = ((display.amin(1, keepdim=True) - 0.9) * 10).clamp(min=0)
        return scene * (1 + blown * uniform(0, 2, len(scene), 1, 1, 1))


def spoil_photos(encoded: Tensor, spoiled: Tensor) -> tuple[Tensor, Tensor]:
    """Return the wrong and the right linear sRGB for finished photos."""
    count = len(encoded)
    cameras = Cameras(count)
    scene = cameras.unrender(to_linear(encoded))
    # Both go through the camera, or its traces would prove a cast.
    right = cameras.render(scene, torch.ones(count, 3))
    wrong = cameras.render(scene, draw_casts(_ordinary_lights(count)))
    return for_images(spoiled, wrong, right), right


def mapped_or(made_up: Tensor, right: Tensor, mappings: Mappings, share: float) -> Tensor:
    """Return linear sRGB, with real mappings in place of this share of the made-up casts."""
    if not len(rows := some_rows(share, len(right))):
        return made_up
    encoded = to_encoded(right[rows])
    mapped, is_plausible = mappings.spoil(encoded)
    # A polynomial tints even what is blown out, which most cameras leave white.
    blown = ((encoded.amin(1, keepdim=True) - 0.92) / 0.07).clamp(0, 1)
    mapped = for_images(chance(0.5, len(rows)), mapped.lerp(encoded, blown), mapped)
    return made_up.index_copy(0, rows, for_images(is_plausible, as_stored(mapped), made_up[rows]))


def balanced_images(images: Sequence[Labelled], side: int) -> tuple[Tensor, Tensor]:
    """Return labelled images balanced in a typical camera's RGB, and their lights over D65."""
    from_srgb = torch.tensor(TYPICAL.balanced_to_srgb).inverse()
    pixels, lights = torch.empty(len(images), 3, side, side), torch.empty(len(images), 3)
    for index, image in enumerate(images):
        camera, linear = image.sample.camera, shrink_to_square(image.sample.linear, side)
        # Clipped at the sensor's limit, as a camera does, or blown areas would be magenta.
        balanced = torch.from_numpy(linear / image.light).clamp(max=1 / max(image.light))
        change = from_srgb @ torch.tensor(camera.balanced_to_srgb)
        pixels[index] = (balanced @ change.T).clamp(min=0).permute(2, 0, 1)
        lights[index] = torch.tensor(image.light / camera.daylight)
    return pixels, lights


def spoil_linear(balanced: Tensor, lights: Tensor, spoiled: Tensor) -> tuple[Tensor, Tensor]:
    """Return the wrong and the right linear sRGB for images whose true light is known."""
    count = len(balanced)
    cameras = Cameras(count)
    # Real sensors' data needs about the real matrix, whatever an editor did later.
    cameras.to_srgb = cameras.to_srgb.lerp(constant(TYPICAL.balanced_to_srgb, lights), 0.7)
    cameras.hue_keeping = uniform(-0.5, 1.5, count, 1, 1, 1).clamp(0, 1)
    key = balanced.sqrt().mean((1, 2, 3), keepdim=True).square().clamp(min=1e-6)
    exposed = balanced / key * uniform(-3.2, -1.4, count, 1, 1, 1).exp()
    right = cameras.render(exposed, torch.ones(count, 3))
    wrong = cameras.render(exposed, draw_casts(lights))
    return for_images(spoiled, wrong, right), right


def unrender(display: Tensor) -> Tensor:
    to_camera = constant(np.linalg.inv(TYPICAL_MATRIX), display)
    return mix_channels(to_camera, TYPICAL_TONE.undo(display))


def cast_between(wrong: Tensor, right: Tensor) -> Tensor:
    """Return the divisor that the app's own correction needs, whatever camera made the cast."""
    weights = (1.02 - torch.maximum(wrong, right).amax(1, keepdim=True)).square()
    wrong_level, right_level = ((x.sqrt() * weights).sum((2, 3)) + 1e-3 for x in (wrong, right))
    return functional.normalize((wrong_level / right_level).square())


def warmth_of(photos: Tensor) -> Tensor:
    """Return how far each 8-bit photo's bright parts and its edges agree that it is warm."""
    encoded = photos / 255
    unclipped = encoded * (encoded.amin(1, keepdim=True) < 0.9)
    bright = unclipped.pow(6).mean((2, 3)).pow(1 / 6)
    edges = to_linear(encoded).diff(dim=3).abs().mean((2, 3)).pow(1 / 2.2)
    red, green, blue = torch.stack([bright, edges], 2).unbind(1)
    # Foliage has more red than blue too, but less red than green.
    return torch.minimum(red / (blue + 1e-3), 1.15 * (red / (green + 1e-3)) ** 2).amin(1)


def as_another_file(encoded: Tensor) -> Tensor:
    """Return good photos as other cameras, editors and compressors might have left them.

    Small lossy files have large areas of exact grey, which a photo of real size does not.
    """
    count, size = len(encoded), encoded.shape[2:]

    def field(cells: int, channels: int) -> Tensor:
        values = torch.randn(count, channels, cells, cells) * torch.rand(count, 1, 1, 1)
        return functional.interpolate(values, size, mode="bilinear")

    brightness = encoded.mean(1, keepdim=True)
    detail = brightness - functional.avg_pool2d(brightness, 5, 1, 2, count_include_pad=False)
    colour = (encoded - brightness) * uniform(0.75, 1.35, count, 1, 1, 1)
    colour += brightness * (0.012 * field(3, 3) + 0.012 * field(16, 3))
    colour += detail * 0.25 * field(8, 3)
    brightness = brightness + detail * uniform(-0.4, 0.4, count, 1, 1, 1)
    varied = (brightness + colour).clamp(0, 1)
    return varied ** (0.18 * torch.randn(count, 1, 1, 1)).exp() * (encoded.amax(1, True) > 0)
