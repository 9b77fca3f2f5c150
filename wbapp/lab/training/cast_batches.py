"""Training batches for the model of rendered photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.lab.training import casts, staging
from wbapp.lab.training.batches import camera_odds, collages, reshaded
from wbapp.lab.training.drawing import chance, for_images, some_of, some_rows, uniform
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.patchwork import patchworks
from wbapp.lab.training.recipes import RenderedRecipe
from wbapp.networks.views import look_through, random_frames

_LABELLED_SIDE = 64
_SHADING = 0.3


@dataclass(frozen=True)
class CastSources:
    """What the model learns from. Photos are 8-bit sRGB, and taken to be right as they are."""

    labelled: Sequence[Labelled]
    photos: Tensor
    meant: Tensor | None = None
    """Photos whose strong colour is no cast, such as sunsets."""
    mappings: Mappings | None = None
    people: Tensor | None = None


@dataclass(frozen=True)
class CastBatch:
    wrong: Tensor
    """Un-rendered, as the network sees it."""
    right: Tensor
    """Linear sRGB."""
    divisors: Tensor
    is_spoiled: Tensor
    is_toned: Tensor


def smooth_crops(images: Tensor, side: int, smallest: float, turn: float) -> Tensor:
    """Return crops that are averaged down, as a user's photo is."""
    frames = random_frames(len(images), smallest, turn)
    doubled = look_through(images.float(), frames, 2 * side, "bilinear", "reflection")
    return functional.avg_pool2d(doubled, 2)


class CastBatches:
    """Draw from it with its device as torch's default."""

    def __init__(self, sources: CastSources, recipe: RenderedRecipe, device: str = "cpu") -> None:
        self.recipe, self.photos = recipe, sources.photos.to(device)
        others = (sources.people, recipe.people_share), (sources.meant, recipe.meant_share)
        self.others = [(photos.to(device), share) for photos, share in others if photos is not None]
        self.mappings = sources.mappings.to(device) if sources.mappings else None
        balanced, lights = casts.balanced_images(sources.labelled, _LABELLED_SIDE)
        self.balanced, self.lights = balanced.to(device), lights.to(device)
        self.odds = torch.tensor(camera_odds(sources.labelled)).float().to(device)
        side = self.photos.shape[2]
        flat = patchworks(recipe.steps * recipe.batch * recipe.patchwork, side // 2)
        flat = functional.interpolate(casts.to_encoded(flat), side)
        self.flat = (flat * 255).round().byte().to(device)

    def draw_casts(self, count: int) -> Tensor:
        """Return about so many divisors of spoiled photos, for clustering."""
        batches = [self.draw() for _ in range(min(count // self.recipe.batch + 1, 250))]
        return torch.cat([batch.divisors[batch.is_spoiled[:, 0]] for batch in batches])

    def draw(self) -> CastBatch:
        recipe, count = self.recipe, self.recipe.batch
        photos = min(max(round(count * recipe.photo_share), 1), count - 1)
        encoded, may_be_toned = self._photos(photos)
        always = chance(1, count)
        pairs = (
            casts.spoil_photos(encoded, always[:photos]),
            casts.spoil_linear(*self._labelled(count - photos), always[photos:]),
        )
        wrong, right = (torch.cat(each) for each in zip(*pairs, strict=True))
        if self.mappings:
            wrong = casts.mapped_or(wrong, right, self.mappings, recipe.mapped)
        # Few of the labelled scenes would be printed, but some must, or their kind proves it.
        may_be_toned = torch.cat([may_be_toned, chance(0.3, count - photos)])
        is_toned = torch.zeros_like(may_be_toned)
        if len(rows := some_rows(recipe.toned, count)):
            toned, grey = staging.toned_prints(casts.to_encoded(right[rows]))
            toned = for_images(chance(0.4, len(rows)), casts.as_another_file(toned), toned)
            is_toned[rows] = may_be_toned[rows]
            wrong[rows] = for_images(is_toned[rows], casts.as_stored(toned), wrong[rows])
            right[rows] = for_images(is_toned[rows], casts.as_stored(grey), right[rows])
        is_spoiled = is_toned | ~chance(recipe.unspoiled, count)
        seen = casts.unrender(for_images(is_spoiled, wrong, right))
        divisors = casts.cast_between(seen, casts.unrender(right))
        return CastBatch(seen, right, divisors, is_spoiled, is_toned)

    def _photos(self, count: int) -> tuple[Tensor, Tensor]:
        """Return right photos, and which of them would lose colours by being toned."""
        recipe, photos = self.recipe, some_of(self.photos, count)
        for others, share in self.others:
            photos = for_images(chance(share, count), some_of(others, count), photos)
        is_flat = chance(recipe.patchwork, count)
        photos = for_images(is_flat, some_of(self.flat, count), photos) / 255
        photos = smooth_crops(photos, recipe.side, recipe.smallest_crop, recipe.largest_turn)
        for share, change in (
            (recipe.recoloured, staging.hues_turned),
            (recipe.plain_grounds, staging.on_plain_grounds),
        ):
            if len(rows := some_rows(share, count)):
                photos[rows] = change(photos[rows])
        if len(rows := some_rows(recipe.pages, count)):
            photos[rows] = staging.with_pages(photos[rows])
            is_flat = is_flat.index_fill(0, rows, True)
        dimming = uniform(0.5, 1.9, count, 1, 1, 1).clamp(max=1)
        return casts.as_another_file(photos * dimming), ~is_flat

    def _labelled(self, count: int) -> tuple[Tensor, Tensor]:
        recipe, picked = self.recipe, torch.multinomial(self.odds, count, replacement=True)
        balanced = smooth_crops(self.balanced[picked], recipe.side, 0.6, recipe.largest_turn)
        return reshaded(collages(balanced, recipe.collages), _SHADING), self.lights[picked]
