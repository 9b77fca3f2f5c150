"""Trains the network for mixed light, on rendered rooms, relit RAW scenes and relit photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import AXES
from wbapp.errors import UserError
from wbapp.lab.training import casts
from wbapp.lab.training.cast_batches import smooth_crops
from wbapp.lab.training.drawing import (
    chance,
    chromaticity_to_gains,
    for_images,
    mix_channels,
    some_of,
    uniform,
)
from wbapp.lab.training.labelled import load_sets
from wbapp.lab.training.loop import Run, fit, muon_and_adamw
from wbapp.lab.training.parties import at_a_party
from wbapp.lab.training.patchwork import patchwork
from wbapp.lab.training.relighting import (
    Lit,
    dimmed,
    draw_lights,
    light_map,
    measured_gaps,
    split_light,
)
from wbapp.lab.training.rooms import load_rooms
from wbapp.lab.training.scenes import find_photos, load_colour_photos
from wbapp.networks.constants import constant
from wbapp.networks.encoder import shipped_encoder
from wbapp.networks.light_mapper import SIDE, LightMapper, brightness_key, log_chroma


@dataclass(frozen=True)
class MixedRecipe:
    steps: int = 9000
    rooms: int = 11
    raws: int = 9
    photos: int = 12
    """How many of each are in a batch."""
    mixed_share: float = 0.6
    meant_share: float = 0.1
    """Of the photos: those such as sunsets, which are never relit."""
    learning_rate: float = 5e-3
    weight_decay: float = 0.05


MIXED_RECIPES = {"mixed": MixedRecipe()}


class _Batch(NamedTuple):
    linear: Tensor
    clipped: Tensor
    known: Tensor
    wanted: Tensor
    weights: Tensor
    mixedness: Tensor


def _crops(images: Tensor, smallest: float) -> Tensor:
    return smooth_crops(images, SIDE, smallest, 6)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum((2, 3)) / (weights.sum((2, 3)) + 1e-3)


def _only(folders: Sequence[Path], pattern: str, what: str) -> list[Path]:
    if found := [path for folder in folders for path in sorted(folder.glob(pattern))]:
        return found
    raise UserError(f"this recipe needs {what} among its folders")


class _Batches:
    def __init__(
        self,
        data: Sequence[Path],
        photos: Sequence[Path],
        meant: Sequence[Path],
        recipe: MixedRecipe,
    ) -> None:
        self.recipe = recipe
        self.gaps = measured_gaps(_only(data, "lights.csv", "a lights.csv of measured lights")[0])
        self.rooms = torch.cat(load_rooms(_only(data, "*.npy", "what `wbapp rooms` writes")), 1)
        self.images = load_sets(each.parent for each in _only(data, "labels.csv", "a labelled set"))
        self.raws = casts.balanced_images(self.images, 64)[0]
        ordinary = load_colour_photos(find_photos(photos, "train"), 2 * SIDE, averaged=True)
        # The warmest are often lit by a lamp and a window already.
        warmth = torch.cat([casts.warmth_of(some) for some in ordinary.split(256)])
        self.photos = ordinary[warmth.argsort()[: round(0.92 * len(ordinary))]]
        self.meant = load_colour_photos(
            find_photos(meant or photos, "train"), 2 * SIDE, averaged=True
        )

    def _rooms(self) -> Lit:
        count = self.recipe.rooms
        room = dimmed(Lit(*_crops(some_of(self.rooms, count), 0.6).chunk(2, 1)))
        # Stronger colours than their textures have, so that a painted wall is no surprise.
        grey = room.white.mean(1, keepdim=True) + 1e-6
        vivid = grey * (room.white / grey + 1e-4) ** uniform(0.6, 1.8, count, 1, 1, 1)
        vivid = for_images(chance(0.15, count), vivid[:, torch.randperm(3)], vivid)
        to_camera = torch.tensor(TYPICAL.balanced_to_srgb).inverse().float()
        shares = for_images(chance(0.1, count), room.shares[:, [1, 0, 2]], room.shares)
        return Lit(mix_channels(to_camera, vivid), shares)

    def draw(self) -> _Batch:
        recipe = self.recipe
        linear_count = recipe.rooms + recipe.raws
        count, is_meant = linear_count + recipe.photos, chance(recipe.meant_share, recipe.photos)
        photos = for_images(
            is_meant, some_of(self.meant, recipe.photos), some_of(self.photos, recipe.photos)
        )
        photos = casts.to_linear(casts.as_another_file(at_a_party(_crops(photos / 255, 0.6))))
        raws = _crops(some_of(self.raws, recipe.raws), 0.6)
        for index in chance(0.06, recipe.raws).nonzero()[:, 0]:  # Flat colours are no lights.
            raws[index] = casts.unrender(patchwork(SIDE)[None])[0]
        is_mixed = chance(recipe.mixed_share, count)
        is_mixed[linear_count:] &= ~is_meant

        cameras, rooms = casts.Cameras(count), self._rooms()
        scenes = torch.cat([rooms.white, raws])
        scenes = scenes / brightness_key(scenes) * uniform(-3.2, -1.4, linear_count, 1, 1, 1).exp()
        from_photos = cameras.unrender(torch.cat([scenes.clamp(0, 1), photos]))[linear_count:]
        split = split_light(torch.cat([scenes[recipe.rooms :], from_photos.clamp(min=0)]))
        white = torch.cat([scenes[: recipe.rooms], split.white])
        shares = torch.cat([rooms.shares, split.shares])
        chromaticities = draw_lights(self.gaps, is_mixed)
        lights = light_map(shares, chromaticities)

        # A camera balances for one of the lights, for their mean, or for neither.
        own = chromaticities[:, 0].lerp(
            chromaticities[:, 1], uniform(-0.3, 1.1, count, 1).clamp(0, 1)
        )
        preset = uniform(-0.15, 0.85, count, 1) * torch.tensor([1, 0]) + 0.03 * torch.randn(
            count, 2
        )
        own = torch.where(
            chance(0.35, count) & torch.cat([chance(1, linear_count), ~is_meant]), preset, own
        )
        balance = chromaticity_to_gains(own)
        cameras.hue_keeping = uniform(-1, 1, count, 1, 1, 1).clamp(0, 1)
        wrong = cameras.render(white * lights, balance[:, 1:2] / balance, patchy=0)
        right = cameras.render(white, torch.ones(count, 3), patchy=0)

        is_rendered = torch.cat(
            [chance(0.7, recipe.rooms), chance(0.25, recipe.raws), chance(0.8, recipe.photos)]
        )
        sensed = white * lights * (1 + uniform(0, 0.03, count, 1, 1, 1) * torch.randn_like(white))
        is_clipped = for_images(
            is_rendered, wrong.amax(1, True) > 0.95, sensed.amax(1, True) > 2
        ).float()
        sensed = sensed * (1 - is_clipped)  # As the estimator blanks them.
        seen = for_images(is_rendered, casts.unrender(wrong), sensed).clamp(min=0)
        right = for_images(is_rendered, casts.unrender(right), white).clamp(min=0)
        return _with_estimate(seen, right, is_clipped, is_rendered, is_mixed)


def _with_estimate(
    seen: Tensor, right: Tensor, is_clipped: Tensor, is_rendered: Tensor, is_mixed: Tensor
) -> _Batch:
    """Divide by what the classifier might have said: a light among the true ones, roughly."""
    count = len(seen)
    darkest = torch.minimum(seen, right).mean(1, True) / brightness_key(right)
    weights = (darkest / (darkest + 0.15)) * (1 - 0.9 * is_clipped) * (seen.amax(1, True) > 0)
    floor = 0.003 * brightness_key(right)
    ratios = ((seen + floor) / (right + floor)).log()
    truth = (constant(AXES, ratios) @ ratios.flatten(2)).unflatten(2, (SIDE, SIDE))
    mean = _mean(truth, weights)
    apart = truth - mean[..., None, None]
    spread = _mean(apart.norm(dim=1, keepdim=True), weights)
    somewhere = _mean(apart, weights * torch.rand_like(weights) ** 400)
    error = (
        torch.randn(count, 2) * torch.tensor([0.075, 0.025]) * (0.5 * torch.randn(count, 1)).exp()
    )
    estimate = mean + 1.5 * somewhere * torch.rand(count, 1) + error * (1 + 0.5 * is_rendered)
    # A mild cast is mostly taken for none.
    is_mild = is_rendered & (mean.norm(dim=1, keepdim=True) < uniform(0.1, 0.45, count, 1))
    estimate = torch.where(is_mild & chance(0.75, count), 0, estimate)
    linear = seen / chromaticity_to_gains(estimate)[..., None, None]
    mixedness = (((spread - 0.03) / 0.05).clamp(0, 1) * is_mixed)[:, 0]
    known = torch.cat([estimate, is_rendered], 1)
    return _Batch(linear, is_clipped, known, log_chroma(right), weights, mixedness)


def _loss(network: LightMapper, batch: _Batch) -> Tensor:
    found, logits = network(batch.linear, batch.clipped, batch.known)
    gains = chromaticity_to_gains(found.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
    misses = log_chroma(batch.linear / gains) - batch.wanted

    def size(values: Tensor) -> Tensor:
        return _mean((values.square().sum(1, True) + 1e-4).sqrt(), batch.weights)[:, 0]

    uneven = misses - _mean(misses, batch.weights)[..., None, None]
    # The map is used only where the light is judged mixed, so it need not hedge against one light.
    errors = (size(misses) + size(uneven)) * (0.3 + 0.7 * batch.mixedness)
    verdict = functional.binary_cross_entropy_with_logits(logits, batch.mixedness)
    return 10 * errors.mean() + verdict


def train_mapper(
    data: Sequence[Path],
    photos: Sequence[Path],
    meant: Sequence[Path],
    recipe: MixedRecipe,
    run: Run,
    out: Path,
) -> None:
    batches = _Batches(data, photos, meant, recipe)
    torch.manual_seed(run.seed)
    network = LightMapper(shipped_encoder())
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss_at(_: float) -> Tensor:
        return _loss(network, _Batch(*(each.to(run.device) for each in batches.draw())))

    seen = [image.checksum for image in batches.images]
    identity = f"{recipe} {sum(seen)} {len(batches.rooms)} {len(batches.photos)}"
    optimisers = muon_and_adamw(network, recipe.learning_rate, recipe.weight_decay)
    fit(network, optimisers, loss_at, recipe.steps, run, identity)
    network.save(out, seen)
