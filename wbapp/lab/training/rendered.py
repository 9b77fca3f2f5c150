"""Trains the model for rendered photos: their cast, the trim that goes with it, and toning."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE
from wbapp.colour.lights import NEUTRAL, unit
from wbapp.colour.spaces import D65, SRGB_TO_XYZ
from wbapp.errors import UserError
from wbapp.lab.training.cast_batches import CastBatch, CastBatches, CastSources
from wbapp.lab.training.classifier import degrees_apart, soft_labels
from wbapp.lab.training.clusters import angular_k_means
from wbapp.lab.training.drawing import mix_channels
from wbapp.lab.training.labelled import load_sets, split_of_labelled
from wbapp.lab.training.loop import Run, fit, muon_and_adamw
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.own_casts import well_balanced
from wbapp.lab.training.recipes import RenderedRecipe
from wbapp.lab.training.scenes import find_photos, load_colour_photos
from wbapp.networks.classifier import Classifier, ClassifierConfig
from wbapp.networks.constants import constant
from wbapp.networks.readers import RENDERING_READER, RenderingReader

_CASTS_TO_CLUSTER = 20_000
_SET_AFTER_TRAINING = (
    "views",
    "smallest_view",
    "restraint",
    "mild_odds",
    "confidence",
    "uncertainty_scale",
    "uncertainty_floor",
)
_BLOWN = 0.7
"""Above this in all three un-rendered channels, the app keeps a highlight as it is."""


class Folders(NamedTuple):
    labelled: Sequence[Path]
    photos: Sequence[Path]
    people: Sequence[Path] = ()
    meant: Sequence[Path] = ()
    mappings: Path | None = None


def read_sources(folders: Folders, recipe: RenderedRecipe, device: str) -> CastSources:
    if not folders.photos:
        raise UserError("this recipe needs ordinary photos too: give --photos")

    def load(some: Sequence[Path], largest_cast: float | None = None) -> Tensor:
        photos = load_colour_photos(find_photos(some, "train"), 2 * recipe.side, averaged=True)
        return (
            photos if largest_cast is None else photos[well_balanced(photos, largest_cast, device)]
        )

    mappings = Mappings.load(folders.mappings, "train") if folders.mappings else None
    return CastSources(
        [each for each in load_sets(folders.labelled) if split_of_labelled(each) != "validation"],
        load(folders.photos, recipe.largest_own_cast),
        load(folders.meant) if folders.meant else None,
        mappings,
        load(folders.people, recipe.largest_cast_on_people) if folders.people else None,
    )


def train_rendered(sources: CastSources, recipe: RenderedRecipe, run: Run) -> Classifier:
    config = ClassifierConfig(
        network=RENDERING_READER,
        width=recipe.width,
        view_side=recipe.side,
        views=recipe.views,
        smallest_view=recipe.smallest_view,
        sharpness=1.0,
        divide_by_daylight=False,
        uncertainty_scale=recipe.uncertainty_scale,
        uncertainty_floor=recipe.uncertainty_floor,
        rendered=True,
        restraint=recipe.restraint,
        mild_odds=recipe.mild_odds,
        confidence=recipe.confidence,
        seen=[image.checksum for image in sources.labelled],
    )
    torch.manual_seed(run.seed)
    batches = CastBatches(sources, recipe, run.device)
    with torch.device(run.device):
        drawn = batches.draw_casts(_CASTS_TO_CLUSTER).cpu().numpy()
    centres = np.vstack([unit(NEUTRAL), angular_k_means(drawn, recipe.clusters, run.seed)])
    network = RenderingReader(torch.tensor(centres).float(), recipe.width)
    if recipe.pretrained:
        network.encoder.take_shipped_weights()
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss_at(progress: float) -> Tensor:
        with torch.device(run.device):
            batch = batches.draw()
        return rendered_loss(network, batch, recipe)

    learned = {k: v for k, v in asdict(recipe).items() if k not in _SET_AFTER_TRAINING}
    photos = [len(sources.photos), *(len(each) for each, _ in batches.others)]
    data = f"images {sum(config.seen)}, photos {photos}, mappings {bool(sources.mappings)}"
    optimisers = muon_and_adamw(network, recipe.learning_rate, recipe.weight_decay)
    fit(network, optimisers, loss_at, recipe.steps, run, f"{learned} {data}")
    return Classifier(config, network)


def rendered_loss(network: RenderingReader, batch: CastBatch, recipe: RenderedRecipe) -> Tensor:
    logits, toning, features = network.read(batch.wrong)
    casts, spoiled = network.get_buffer("centres")[1:], batch.is_spoiled.float()
    labels = soft_labels(degrees_apart(casts, batch.divisors[:, None]), recipe.label_softness)
    which = functional.cross_entropy(logits, torch.cat([1 - spoiled, spoiled * labels], 1))
    miss = degrees_apart(logits[:, 1:].softmax(1) @ casts, batch.divisors)
    toned = functional.binary_cross_entropy_with_logits(toning, batch.is_toned[:, 0].float())
    # The trim is learned for the true cast. For an estimated one it would hedge, by draining
    # all colour.
    left = _left_after_correcting(batch, network.trim(features, batch.divisors))
    left = left * ~batch.is_toned[:, 0]
    errors = (recipe.angle_weight * miss + recipe.trim_weight * left) * spoiled[:, 0]
    return which + recipe.toning_weight * toned + errors.mean()


def _left_after_correcting(batch: CastBatch, trims: Tensor) -> Tensor:
    """Return each photo's mean colour difference after the app's correction."""
    wrong, right = (each[..., ::4, ::4].contiguous() for each in (batch.wrong, batch.right))
    gains = batch.divisors[:, None, 1:2] / batch.divisors[:, None]
    scene = mix_channels(trims @ (constant(TYPICAL_MATRIX, wrong) * gains), wrong)
    differences = _cie94(_lab(TYPICAL_TONE.apply(scene.clamp(1e-5, 1))), _lab(right))
    return (differences * (wrong.amin(1).flatten(1) < _BLOWN)).mean(1)


def _lab(linear: Tensor) -> Tensor:
    ratios = constant(SRGB_TO_XYZ / D65[:, None], linear) @ linear.flatten(2)
    knee = (6 / 29) ** 3
    roots = torch.where(
        ratios > knee, ratios.clamp(min=knee) ** (1 / 3), ratios * 841 / 108 + 4 / 29
    )
    x, y, z = roots.unbind(1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], 1)


def _cie94(found: Tensor, wanted: Tensor) -> Tensor:
    """Close to CIEDE2000, which the model is scored by, and with a smooth gradient."""
    chroma, wanted_chroma = ((lab[:, 1:].square().sum(1) + 1e-3).sqrt() for lab in (found, wanted))
    squares = (found - wanted).square()
    in_chroma = (chroma - wanted_chroma).square()
    in_hue = (squares[:, 1:].sum(1) - in_chroma).clamp(min=0)
    in_colour = in_chroma / (1 + 0.045 * wanted_chroma) ** 2
    in_colour = in_colour + in_hue / (1 + 0.015 * wanted_chroma) ** 2
    return (squares[:, 0] + in_colour + 1e-3).sqrt()
