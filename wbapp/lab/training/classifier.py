"""Trains the cluster classifier."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.lights import GREEN_AXIS
from wbapp.errors import UserError
from wbapp.lab.training.batches import Batch, Extras, LinearBatches
from wbapp.lab.training.clusters import angular_k_means
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.loop import Run, fit, muon_and_adamw
from wbapp.lab.training.recipes import Recipe
from wbapp.networks.backbones import BackboneClassifier
from wbapp.networks.classifier import Classifier, ClassifierConfig, build_network
from wbapp.networks.precision import half_precision

_FEWEST_LIGHTS_TO_CALIBRATE = 20


def config_for(recipe: Recipe, images: Sequence[Labelled]) -> ClassifierConfig:
    return ClassifierConfig(
        network=recipe.network,
        width=recipe.width,
        view_side=recipe.view_side,
        views=recipe.views,
        smallest_view=recipe.smallest_view,
        largest_turn=recipe.view_turn,
        sharpness=recipe.sharpness,
        divide_by_daylight=recipe.divide_by_daylight,
        uncertainty_scale=recipe.uncertainty_scale,
        uncertainty_floor=recipe.uncertainty_floor,
        seen=[image.checksum for image in images],
    )


def train_classifier(
    images: Sequence[Labelled], recipe: Recipe, run: Run, extras: Extras | None = None
) -> Classifier:
    extras, config = extras or Extras(), config_for(recipe, images)
    if recipe.calibrate_cameras:
        config = replace(config, known_cameras=calibrate_cameras(images))
    torch.manual_seed(run.seed)
    batches = LinearBatches(images, recipe, config, extras, run.device)
    with torch.device(run.device):
        lights = batches.draw_lights(20_000)
    centres = angular_k_means(lights.cpu().numpy(), recipe.clusters, run.seed)
    network = build_network(config, torch.tensor(centres).float(), pretrained=recipe.pretrained)
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss_at(progress: float) -> Tensor:
        with torch.device(run.device):
            batch = batches.draw(progress)
        # Histograms of colour need all the digits.
        with half_precision(run.device, wanted=isinstance(network, BackboneClassifier)):
            logits = network(batch.images)
        return cluster_loss(logits.float(), network.get_buffer("centres"), batch, recipe)

    photos = 0 if extras.photos is None else len(extras.photos)
    lamps = len(extras.simulated.lamps) if extras.simulated else 0
    data = f"images {sum(config.seen)}, photos {photos}, lamps {lamps}"
    # How the finished model looks at a photo may change without training it again.
    later = "views", "smallest_view", "uncertainty_scale", "uncertainty_floor"
    learned = {name: value for name, value in asdict(recipe).items() if name not in later}
    fit(network, _optimisers(network, recipe), loss_at, recipe.steps, run, f"{learned} {data}")
    return Classifier(config, network)


def degrees_apart(first: Tensor, second: Tensor) -> Tensor:
    chord = functional.normalize(first, dim=-1) - functional.normalize(second, dim=-1)
    return torch.rad2deg((chord.square().sum(-1) + 1e-8).sqrt())


def soft_labels(distances: Tensor, softness: float) -> Tensor:
    """Share each label among the clusters, by its [batch, K] distances from them."""
    return (-distances.square() / (2 * softness**2 + 1e-6)).softmax(1)


def cluster_loss(logits: Tensor, centres: Tensor, batch: Batch, recipe: Recipe) -> Tensor:
    targets = soft_labels(degrees_apart(centres, batch.lights[:, None]), recipe.label_softness)
    in_camera = functional.normalize(centres * batch.references[:, None], dim=2)
    mean = (logits.softmax(1)[:, None] @ in_camera)[:, 0]
    error = degrees_apart(mean, batch.lights * batch.references).mean()
    return functional.cross_entropy(logits, targets) + recipe.angle_weight * error


def _optimisers(network: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimiser == "muon":
        return muon_and_adamw(network, recipe.learning_rate, recipe.weight_decay)
    if recipe.optimiser != "sgd":
        raise UserError(f"there is no optimiser {recipe.optimiser!r}; choose muon or sgd")
    # The paper trains the first convolution and the last two layers ten times as fast.
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    fast = {p for layer in (layers[0], *layers[-2:]) for p in layer.parameters()}
    groups: list[dict[str, Any]] = [
        {"params": [p for p in network.parameters() if p in fast], "lr": 10 * recipe.learning_rate},
        {"params": [p for p in network.parameters() if p not in fast]},
    ]
    return [torch.optim.SGD(groups, recipe.learning_rate, 0.9, weight_decay=recipe.weight_decay)]


def calibrate_cameras(images: Sequence[Labelled]) -> list[list[float]]:
    """Shift each camera's D65 response along green, so that its lights lie on the common curve.

    Warmth is left alone: it differs between cameras because their scenes do.
    """
    daylights = np.array([image.sample.camera.daylight for image in images])
    log_lights = np.log(np.array([image.light for image in images]) / daylights)
    known = []
    for daylight in np.unique(daylights, axis=0):
        own = log_lights[(daylights == daylight).all(1)] @ GREEN_AXIS
        if len(own) >= _FEWEST_LIGHTS_TO_CALIBRATE:
            known.append([*daylight, *daylight * np.exp(np.median(own) * GREEN_AXIS)])
    return [[float(value) for value in row] for row in known]
