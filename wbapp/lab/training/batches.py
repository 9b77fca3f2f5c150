"""Training batches: the labelled images under more lights and cameras than they were shot with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.camera import TYPICAL
from wbapp.colour.lights import AMBER_AXIS
from wbapp.colour.spaces import Array
from wbapp.lab.training.drawing import (
    chance,
    chromaticity_to_gains,
    for_images,
    mix_channels,
    some_of,
    uniform,
)
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.patchwork import patchworks
from wbapp.lab.training.recipes import Recipe
from wbapp.lab.training.spectra import Simulated
from wbapp.networks.classifier import ClassifierConfig
from wbapp.networks.constants import constant
from wbapp.networks.views import look_through, random_frames
from wbapp.photos.sample import blank_clipped, shrink_to_square


@dataclass(frozen=True)
class Batch:
    """Pixels and lights are relative to `references`: multiply to get camera RGB."""

    images: Tensor
    lights: Tensor
    references: Tensor


@dataclass(frozen=True)
class Extras:
    """What a classifier learns from besides the labelled images."""

    photos: Tensor | None = None
    simulated: Simulated | None = None


def rare_lights(count: int) -> Tensor:
    """Draw lights from deep blue to candle, and from magenta to far greener than any lamp."""
    warmth = uniform(-1.1, 2.1, count, 1)
    # The blue-green of water is the furthest from the curve that photographers commonly meet.
    reach = 0.28 + 0.17 * (warmth < 0.3)
    green = 0.05 + (torch.randn(count, 1) * 0.6).clamp(-0.8, 1.5) * reach
    return chromaticity_to_gains(torch.cat([warmth, green], 1))


def camera_odds(images: Sequence[Labelled]) -> Array:
    """Return square-root weights, so that a large set does not drown the cameras of small ones."""
    daylights = [image.sample.camera.daylight for image in images]
    _, camera, counts = np.unique(daylights, axis=0, return_inverse=True, return_counts=True)
    return counts[camera.ravel()] ** -0.5


def augmented_crops(images: Tensor, side: int, smallest: float, turn: float) -> Tensor:
    frames = random_frames(len(images), smallest, turn)
    # Half are sharp and half smoothed, since thumbnails are made both ways.
    sharp, smooth = (look_through(images, frames, side, mode) for mode in ("nearest", "bilinear"))
    return for_images(chance(0.5, len(images)), sharp, smooth)


def collages(images: Tensor, share: float) -> Tensor:
    """Cover one side of some balanced images with another's."""
    count, side = len(images), images.shape[2]
    steps, turn = torch.linspace(-1, 1, side), uniform(0, 2 * torch.pi, count, 1, 1, 1)
    beyond = steps * turn.cos() + steps[:, None] * turn.sin() > uniform(0, 0.6, count, 1, 1, 1)
    levels = images.mean((1, 2, 3), keepdim=True) + 1e-6
    others = (images / levels).roll(1, 0) * levels * uniform(-1, 0.5, count, 1, 1, 1).exp()
    return torch.where(beyond & chance(share, count)[..., None, None], others, images)


def reshaded(images: Tensor, amount: float) -> Tensor:
    """Change the contrast, and where the light falls, but no pixel's colour."""
    count = len(images)
    brightness = images.mean(1, keepdim=True)
    relative = brightness / (brightness.mean((2, 3), keepdim=True) + 1e-9) + 0.05
    field = functional.interpolate(torch.randn(count, 1, 3, 3), images.shape[2:], mode="bilinear")
    change = field + relative.log() * uniform(-0.5, 0.5, count, 1, 1, 1)
    return images * (amount * change).exp()


def _with_noise(images: Tensor, most: float) -> Tensor:
    # Lenses and mosaics put red and blue a little beside green, which colours every edge.
    apart = constant([1, 0, -1], images)[:, None, None]
    for axis in (2, 3):
        shift = 0.2 * uniform(-1, 1, len(images), 1, 1, 1) ** 3 * apart
        before, after = images.roll(1, axis), images.roll(-1, axis)
        images = (images + shift * (after - before) / 2 * (before * after > 0)) * (images > 0)
    images = images.clamp(min=0)
    amount = most * torch.rand(len(images), 1, 1, 1) ** 3
    spread = amount * (images * images.mean((1, 2, 3), keepdim=True)).sqrt()
    return (images + spread * torch.randn_like(images)).clamp(min=0)


class _Lamps:
    """Simulated cameras under simulated lamps, in order of warmth."""

    def __init__(self, simulated: Simulated, device: str) -> None:
        warmth = np.log(simulated.lights) @ AMBER_AXIS
        from_srgb = simulated.matrices @ np.linalg.inv(TYPICAL.balanced_to_srgb)
        self.warmth, self.lights, self.from_srgb = (
            torch.tensor(each[warmth.argsort()]).float().to(device)
            for each in (warmth, simulated.lights, from_srgb)
        )

    def draw(self, near: Tensor) -> tuple[Tensor, Tensor]:
        """Return lights and their matrices: most as warm as the given ones, to suit the scenes."""
        count, total = len(near), len(self.warmth)
        wanted = near.log() @ constant(AMBER_AXIS, near) + 0.06 * torch.randn(count)
        alike = torch.searchsorted(self.warmth, wanted).clamp(max=total - 1)
        picked = torch.where(chance(0.15, count)[:, 0], torch.randint(total, (count,)), alike)
        return self.lights[picked], self.from_srgb[picked]


class LinearBatches:
    """Draw from it with its device as torch's default."""

    def __init__(
        self,
        images: Sequence[Labelled],
        recipe: Recipe,
        config: ClassifierConfig,
        extras: Extras,
        device: str = "cpu",
    ) -> None:
        def kept(values: object) -> Tensor:
            return torch.tensor(np.array(values, np.float32)).to(device)

        self.recipe = recipe
        side = min(max(len(image.sample.linear) for image in images), 2 * recipe.view_side)
        balanced = torch.empty(len(images), 3, side, side)
        for index, image in enumerate(images):
            pixels = shrink_to_square(blank_clipped(image.sample.linear), side)
            balanced[index] = torch.from_numpy(pixels / image.light).permute(2, 0, 1)
        self.balanced = balanced.to(device)
        references = np.array([config.reference(image.sample.camera) for image in images])
        self.references = kept(references)
        self.lights = kept([image.light for image in images] / references)
        matrices = np.array([image.sample.camera.balanced_to_srgb for image in images])
        self.to_srgb, self.from_srgb = kept(matrices), kept(np.linalg.inv(matrices))
        self.cameras = kept(np.linalg.inv(np.unique(matrices, axis=0)))
        self.odds = kept(camera_odds(images))
        self.photos = None if extras.photos is None else extras.photos.to(device)
        self.flat = patchworks(recipe.steps * recipe.batch * recipe.patchwork, side).to(device)
        self.lamps = _Lamps(extras.simulated, device) if extras.simulated else None

    def draw_lights(self, count: int) -> Tensor:
        """Return lights spread as the batches' are, with the rare ones stressed, for clustering."""
        picked = self._pick(count)
        lights = self._simulated(self.lights[picked], self.from_srgb[picked])[0]
        rare = chance(3 * self.recipe.rare_lights, count)
        return torch.where(rare, rare_lights(count), lights * self._jitter(count))

    def draw(self, progress: float) -> Batch:
        recipe, count = self.recipe, self.recipe.batch
        picked = self._pick(count)
        images, own = self.balanced[picked], self.from_srgb[picked]
        if recipe.patchwork:
            flat = mix_channels(own, some_of(self.flat, count))
            images = for_images(chance(recipe.patchwork, count), flat, images)
        if self.photos is not None:
            share = np.interp(progress, (0, 0.8), (recipe.photo_share, recipe.last_photo_share))
            if some := round(share * count):
                images[:some] = self._unrendered(some_of(self.photos, some), own[:some])
        if recipe.sideways:
            images = for_images(chance(recipe.sideways, count), images.mT, images)
        images = augmented_crops(
            images, recipe.crop_side, recipe.smallest_crop, recipe.largest_turn
        )
        if recipe.collages:
            images = collages(images, recipe.collages)
        if recipe.shading:
            images = reshaded(images, recipe.shading)

        lights = self.lights[picked]
        lights = torch.where(chance(recipe.relit, count), self.lights[self._pick(count)], lights)
        invented = chance(recipe.invented_cameras, count)[..., None]
        cameras = torch.where(invented, self._blend_cameras(count), own)
        lights, cameras = self._simulated(lights, cameras)
        lights = torch.where(chance(recipe.rare_lights, count), rare_lights(count), lights)
        lights = lights * self._jitter(count)
        # The camera is changed while the image is balanced, so white stays exactly on the label.
        change = lights[:, :, None] * (cameras @ self.to_srgb[picked])
        images = mix_channels(change, images).clamp(min=0)
        if recipe.noise:
            images = _with_noise(images, recipe.noise)
        return Batch(images, functional.normalize(lights), self.references[picked])

    def _pick(self, count: int) -> Tensor:
        return torch.multinomial(self.odds, count, replacement=True)

    def _jitter(self, count: int) -> Tensor:
        return (torch.randn(count, 3) * self.recipe.gain_jitter).exp()

    def _simulated(self, lights: Tensor, cameras: Tensor) -> tuple[Tensor, Tensor]:
        if not self.lamps:
            return lights, cameras
        chosen = chance(self.recipe.simulated, len(lights))
        lamps, sensors = self.lamps.draw(lights)
        return torch.where(chosen, lamps, lights), torch.where(chosen[..., None], sensors, cameras)

    def _blend_cameras(self, count: int) -> Tensor:
        """Return sRGB-to-camera matrices between and a little beyond the real ones."""
        first, second = some_of(self.cameras, count), some_of(self.cameras, count)
        blend = first.lerp(second, uniform(-0.25, 1.25, count, 1, 1))
        return blend.lerp(torch.eye(3), uniform(-0.15, 0.15, count, 1, 1))

    def _unrendered(self, photos: Tensor, cameras: Tensor) -> Tensor:
        """Return ordinary photos as balanced camera RGB, taking their white balance as right."""
        count = len(photos)
        encoded = functional.interpolate(photos / 255, self.balanced.shape[2:])
        linear = encoded ** uniform(1.6, 2.2, count, 1, 1, 1)
        linear = linear / (1 - uniform(0.2, 0.7, count, 1, 1, 1) * linear)
        unclipped = encoded.amax(1, keepdim=True) < 0.985
        return mix_channels(cameras, linear).clamp(min=0) * unclipped
