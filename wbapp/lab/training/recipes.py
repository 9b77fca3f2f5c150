"""Named ways to train the classifiers."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from wbapp.errors import UserError


@dataclass(frozen=True)
class Recipe:
    network: str = "scorer"
    pretrained: bool = True
    """Start from ImageNet weights, if the network has any."""
    width: int = 32
    """The channels of the scorer's first layers. The others are in proportion."""
    clusters: int = 160
    steps: int = 6000
    batch: int = 256
    optimiser: str = "muon"
    """`muon`, or `sgd` with the paper's momentum, weight decay and rates for each layer."""
    learning_rate: float = 6e-3
    weight_decay: float = 0.1
    label_softness: float = 1.0
    """Degrees over which a label is shared among clusters. Zero gives the paper's hard labels."""
    angle_weight: float = 0.5
    """Of the weighted mean's error in degrees, beside the cross-entropy."""

    crop_side: int = 48
    smallest_crop: float = 0.5
    largest_turn: float = 10.0
    noise: float = 0.06
    """The most that is added, as a share of the mean brightness."""
    gain_jitter: float = 0.035
    """How wrong a camera's stated D65 response may be, as a standard deviation."""
    invented_cameras: float = 0.7
    """Share of images shown as a blend of other cameras would have seen them."""
    relit: float = 0.35
    """Share of images moved to another image's light."""
    rare_lights: float = 0.04
    """Share moved to lights beyond the data: candle, stage, shallow water."""
    patchwork: float = 0.04
    """Share replaced by made-up scenes of flat colours."""
    simulated: float = 0.4
    """Share shown by a simulated camera under a simulated lamp, if spectra are given."""
    sideways: float = 0.15
    """Share that are turned on their side."""
    collages: float = 0.3
    """Share that have a part of another image pasted in."""
    shading: float = 0.4
    """How far the light is moved about a scene, as a standard deviation of log brightness."""
    photo_share: float = 0.5
    """Share of the first batches that are ordinary photos, if any are given."""
    last_photo_share: float = 0.0
    """What that share falls to."""

    divide_by_daylight: bool = True
    calibrate_cameras: bool = False
    """Correct each training camera's D65 response from its own lights, and remember it."""
    view_side: int = 64
    views: int = 4
    smallest_view: float = 0.85
    view_turn: float = 0.0
    sharpness: float = 2.0
    uncertainty_scale: float = 1.5
    uncertainty_floor: float = 2.8


@dataclass(frozen=True)
class RenderedRecipe:
    """For JPEGs. What it shares with `Recipe` means the same."""

    pretrained: bool = True
    width: int = 24
    side: int = 64
    clusters: int = 220
    steps: int = 7400
    batch: int = 256
    learning_rate: float = 6e-3
    weight_decay: float = 0.1
    label_softness: float = 1.0
    angle_weight: float = 0.5
    trim_weight: float = 0.5
    """Of the colour difference that is left after the correction."""
    toning_weight: float = 3.0

    smallest_crop: float = 0.45
    largest_turn: float = 10.0
    photo_share: float = 0.62
    """The rest are labelled images."""
    largest_own_cast: float = 8.0
    """Degrees. Ordinary photos with more are left out. Less is often the scene's own colour."""
    largest_cast_on_people: float = 4.0
    """Skin shows a cast sooner. This leaves out about one portrait in four."""
    unspoiled: float = 0.3
    """Share that are left without a cast."""
    mapped: float = 0.5
    """Share of the casts that are real mappings, if any are given."""
    toned: float = 0.06
    """Share made into toned black-and-white prints."""
    collages: float = 0.25
    people_share: float = 0.27
    """Share of the ordinary photos that are drawn from those of people."""
    meant_share: float = 0.06
    """Share of them that are drawn from those whose colour is meant."""
    recoloured: float = 0.08
    """Share of them whose hues are turned, so that no strong colour alone proves a cast."""
    plain_grounds: float = 0.1
    """Share of them that stand before a wall or a studio's paper."""
    pages: float = 0.015
    patchwork: float = 0.03

    views: int = 2
    smallest_view: float = 1.0
    restraint: float = 11.0
    """How many times likelier a user's photo is to be right than one in training."""
    mild_odds: float = 2.5
    """The same, for a mild cast."""
    confidence: float = 0.8
    """Under 1, since it is surer than it should be of photos that it has not seen.

    These three trade the correction of casts against moving good photos: see docs/accuracy.md.
    """
    uncertainty_scale: float = 1.5
    uncertainty_floor: float = 6.4
    """A RAW's, in the wider angles of a cast."""


_PAPER = Recipe(
    network="alexnet",
    clusters=25,
    steps=20_000,
    batch=100,
    optimiser="sgd",
    learning_rate=1e-3,
    weight_decay=5e-4,
    label_softness=0.0,
    angle_weight=0.0,
    crop_side=227,
    smallest_crop=0.25,
    noise=0.0,
    gain_jitter=0.0,
    invented_cameras=0.0,
    relit=0.0,
    rare_lights=0.0,
    patchwork=0.0,
    simulated=0.0,
    sideways=0.0,
    collages=0.0,
    shading=0.0,
    photo_share=0.0,
    divide_by_daylight=False,
    view_side=227,
    views=200,
    smallest_view=0.25,
    view_turn=10.0,
)

RECIPES = {
    "any-camera": Recipe(),
    # The encoder makes up for a quarter as much training.
    "any-camera-small": Recipe(network="light-reader", width=24, steps=11_000, batch=32, views=2),
    # Few labelled images, so it leans harder on ordinary photos and on augmentation.
    "same-camera": Recipe(
        network="light-reader",
        width=16,
        steps=2500,
        batch=32,
        calibrate_cameras=True,
        gain_jitter=0.012,
        relit=0.5,
        smallest_crop=0.4,
        patchwork=0.01,
        sideways=0.0,
        collages=0.0,
        shading=0.0,
        views=10,
        simulated=0.0,
        photo_share=0.75,
        last_photo_share=0.35,
    ),
    "paper": _PAPER,
    # No ImageNet weights are published for Table 1's network, and it is slow without a GPU.
    "paper-small": replace(
        _PAPER,
        network="mobilenetv3_small_100.lamb_in1k",
        steps=400,
        learning_rate=3e-3,
        crop_side=64,
        smallest_crop=0.5,
        view_side=64,
        smallest_view=0.5,
    ),
}
RENDERED_RECIPES = {"rendered": RenderedRecipe()}


def with_settings(recipe: Any, settings: Iterable[str]) -> Any:
    """Return a recipe of any kind with `name=value` settings applied."""
    names = [field.name for field in fields(recipe)]
    for setting in settings:
        name, _, text = setting.partition("=")
        if name not in names:
            raise UserError(f"there is no setting {name!r}; choose from {', '.join(names)}")
        kind = type(getattr(recipe, name))
        try:
            value = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            raise UserError(f"{name} takes a {kind.__name__}, not {text!r}") from None
        if (kind is int and value < 1) or (kind is float and not value >= 0):
            raise UserError(f"{name} cannot be {text}")
        recipe = replace(recipe, **{name: value})
    return recipe
