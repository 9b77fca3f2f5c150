"""Training batches for the classifier of rendered photos."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.errors import UserError
from wbapp.lab.training import casts
from wbapp.lab.training.batches import Batch, Extras
from wbapp.lab.training.drawing import chance, for_images, some_of, uniform
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.patchwork import patchworks
from wbapp.lab.training.recipes import Recipe
from wbapp.networks.classifier import ClassifierConfig
from wbapp.networks.views import look_through, random_frames


def smooth_crops(images: Tensor, side: int, smallest: float, turn: float) -> Tensor:
    """Return crops that are averaged down, as a user's photo is."""
    frames = random_frames(len(images), smallest, turn)
    doubled = look_through(images.float(), frames, 2 * side, "bilinear", "reflection")
    return functional.avg_pool2d(doubled, 2)


def _hues_turned(encoded: Tensor) -> Tensor:
    """Turn each photo's colours about grey, by an angle of its own."""
    brightness = encoded.mean(1, keepdim=True)
    colour, turn = encoded - brightness, uniform(-torch.pi, torch.pi, len(encoded), 1, 1, 1)
    across = (colour.roll(1, 1) - colour.roll(-1, 1)) / 3**0.5
    return (brightness + colour * turn.cos() + across * turn.sin()).clamp(0, 1)


class CastBatches:
    """Draw from it with its device as torch's default."""

    def __init__(
        self,
        images: Sequence[Labelled],
        recipe: Recipe,
        config: ClassifierConfig,
        extras: Extras,
        device: str = "cpu",
    ) -> None:
        if (photos := extras.photos) is None:
            raise UserError("this recipe needs ordinary photos too: give --photos")
        # Many ordinary photos were shot under lamps. Learned as right, they teach it to leave
        # a warm cast in.
        warmth = torch.cat([casts.warmth_of(some) for some in photos.split(256)])
        cleanest = warmth.argsort()[: round(len(photos) * recipe.clean_photos) or 1]
        self.recipe, self.photos = recipe, photos[cleanest].to(device)
        self.meant = None if extras.meant is None else extras.meant.to(device)
        balanced, lights = casts.balanced_images(images, 64)
        self.balanced, self.lights = balanced.to(device), lights.to(device)
        flat = patchworks(recipe.steps * recipe.batch * recipe.patchwork, photos.shape[2] // 2)
        flat = functional.interpolate(casts.to_encoded(flat), photos.shape[2:])
        self.flat = (flat * 255).round().byte().to(device)

    def draw_lights(self, count: int) -> Tensor:
        draws = min(count, 8000, 250 * self.recipe.batch) // self.recipe.batch
        return torch.cat([self.draw(0).lights for _ in range(draws)])

    def draw(self, progress: float) -> Batch:
        recipe = self.recipe
        side, turn = recipe.crop_side, recipe.largest_turn
        count = min(max(round(recipe.batch * recipe.photo_share), 1), recipe.batch - 1)
        photos = some_of(self.photos, count)
        for others, share in ((self.meant, recipe.meant_share), (self.flat, recipe.patchwork)):
            if others is not None:
                photos = for_images(chance(share, count), some_of(others, count), photos)
        photos = smooth_crops(photos / 255, side, recipe.smallest_crop, turn)
        photos = for_images(chance(recipe.recoloured, count), _hues_turned(photos), photos)
        photos = casts.as_another_file(photos)
        picked = torch.randint(len(self.balanced), (recipe.batch - count,))
        balanced = smooth_crops(self.balanced[picked], side, 0.7, turn)
        spoiled = ~chance(recipe.unspoiled, recipe.batch)
        pairs = (
            casts.spoil_photos(photos, spoiled[:count]),
            casts.spoil_linear(balanced, self.lights[picked], spoiled[count:]),
        )
        wrong, right = (casts.unrender(torch.cat(each)) for each in zip(*pairs, strict=True))
        found = casts.cast_between(wrong, right)
        return Batch(wrong, found, torch.ones_like(found))
