"""Trains the skin finder, on people at every size and tilt, in any light, among decoys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.lab.training.loop import Run, fit, muon_and_adamw
from wbapp.lab.training.masked import load_masked
from wbapp.lab.training.skin_labels import NOT_SKIN, SKIN, UNKNOWN, Marked, marked_photos
from wbapp.networks.encoder import shipped_encoder
from wbapp.networks.skin import SkinNetwork
from wbapp.photos.sample import SAMPLE_SIDE
from wbapp.system.bundled import shipped_weights


@dataclass(frozen=True)
class SkinRecipe:
    steps: int = 9000
    batch: int = 16
    crop_side: int = 160
    learning_rate: float = 4e-3
    people_share: float = 0.55
    insets: int = 4
    """The most shrunken photos that are laid into a crop, to give it small faces and decoys."""
    teacher: str = "vit_small_patch14_dinov2.lvd142m"
    faces: bool = False
    """Learn the finder's second output, which starts from the shipped first one."""


SKIN_RECIPES = {"skin": SkinRecipe(), "faces": SkinRecipe(insets=8, faces=True)}

_SMALLEST_INSET, _LARGEST_INSET = 14, 80
"""Pixels. A portrait's face is a third of that, and a fiftieth of a sample is 5."""
_SKIN_WEIGHT = 2.0


class _Crops:
    """Each is 8-bit sRGB, with planes for the share that is skin and the share that is known."""

    def __init__(self, photos: Sequence[Marked], recipe: SkinRecipe) -> None:
        self._recipe, self._random = recipe, np.random.default_rng(0)
        people = [photo for photo in photos if (photo.marks == SKIN).mean() > 0.002]
        others = [photo for photo in photos if not (photo.marks == SKIN).any()]
        if not (people and others):
            raise UserError("this recipe needs photos whose skin is marked, and photos without any")
        self._kinds = {True: people, False: others}
        self._odds = {kind: _odds(own) for kind, own in self._kinds.items()}

    def draw(self, seed: int) -> tuple[Tensor, Tensor, Tensor]:
        self._random = np.random.default_rng(seed)
        crops = [self._crop() for _ in range(self._recipe.batch)]
        pictures, planes = (
            torch.from_numpy(np.stack(each)).permute(0, 3, 1, 2) / 255
            for each in zip(*crops, strict=True)
        )
        skin, known = functional.avg_pool2d(planes, 2).split(1, 1)
        return pictures, skin / known.clamp(min=1e-3), known

    def _crop(self) -> tuple[Array, Array]:
        random, side = self._random, self._recipe.crop_side
        size = SAMPLE_SIDE * np.exp(random.uniform(-0.6, 0.6))
        picture, planes = self._view(random.random() < self._recipe.people_share, size, side)
        for _ in range(random.integers(-2, self._recipe.insets + 1)):
            inset = round(np.exp(random.uniform(*np.log([_SMALLEST_INSET, _LARGEST_INSET]))))
            inset = min(round(inset * 0.85) if self._recipe.faces else inset, side)
            top, left = random.integers(side - inset + 1, size=2)
            area, opacity = np.s_[top : top + inset, left : left + inset], _soft_disc(inset)
            views = self._view(random.random() < 0.6, inset * random.uniform(1, 1.3), inset)
            if self._recipe.faces and random.random() < 0.4:
                # A small dark face is the hardest to find, and the scarcest in the sets.
                darker = 255 * (views[0] / 255) ** random.uniform(1, 1.7) * random.uniform(0.7, 1)
                views = darker, views[1]
            for whole, part in zip((picture, planes), views, strict=True):
                whole[area] = whole[area] * (1 - opacity) + part * opacity + 0.5
        return self._relit(picture), planes

    def _view(self, has_people: bool, size: float, side: int) -> tuple[Array, Array]:
        """Return a square of a photo that is shown about `size` wide, stretched as samples are."""
        random, photos = self._random, self._kinds[has_people]
        photo = photos[int(self._odds[has_people].searchsorted(random.random()))]
        stretch = np.exp(random.uniform(-0.22, 0.22))
        shape = max(round(size * stretch), 2), max(round(size / stretch), 2)
        planes = np.dstack([photo.marks == SKIN, photo.marks != UNKNOWN]) * np.uint8(255)
        turn = random.uniform(-90, 90) if random.random() < 0.25 else random.normal(0, 6)
        middle = [each / 2 + random.uniform(-0.5, 0.5) * max(each - side, 0) for each in shape]
        frame = cv2.getRotationMatrix2D(middle, turn, 1)
        frame[:, 2] += side / 2 - np.array(middle)
        if random.random() < 0.5:
            frame[0] = -frame[0] + (0, 0, side - 1)
        picture, planes = (
            cv2.warpAffine(
                cv2.resize(
                    each, shape, interpolation=cv2.INTER_AREA if size < 128 else cv2.INTER_LINEAR
                ),
                frame,
                (side, side),
                borderMode=cv2.BORDER_REFLECT,
            )
            for each in (photo.srgb, planes)
        )
        if not has_people and random.random() < 0.2:
            picture = _skin_coloured(picture, random)
        return picture, planes

    def _relit(self, picture: Array) -> Array:
        """Skin has to be found where a balance has gone wrong, too."""
        random = self._random
        gains = np.exp(random.normal(0, 0.17 if random.random() < 0.25 else 0.04, 3))
        levels = np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0.05, 0.22))
        levels = levels * gains * np.exp(random.normal(-0.03, 0.15))
        return cv2.LUT(picture, (levels.clip(0, 1) * 255).astype(np.uint8)[:, None])


def _odds(photos: Sequence[Marked]) -> Array:
    """Return cumulative shares. A small set is drawn more often than its size says."""
    sizes = Counter(photo.path.parent for photo in photos)
    totals = np.cumsum([sizes[photo.path.parent] ** -0.5 for photo in photos])
    return totals / totals[-1]


def _soft_disc(side: int) -> Array:
    down, across = (np.indices((side, side), np.float32) + 0.5) * (2 / side) - 1
    return np.clip((1.05 - np.hypot(down, across)) * 4, 0, 1)[..., None]


def _skin_coloured(picture: Array, random: np.random.Generator) -> Array:
    """Give anything the colour of skin, so that colour alone never proves it."""
    skin = np.array([1, 0.76, 0.64]) ** random.uniform(0.6, 1.5) * random.uniform(0.9, 1.3)
    share = random.uniform(0.6, 1)
    return cv2.transform(picture, share * np.outer(skin, [1 / 3] * 3) + (1 - share) * np.eye(3))


def train_skin(
    folders: Sequence[Path], without_people: Sequence[Path], recipe: SkinRecipe, run: Run
) -> SkinNetwork:
    masked = load_masked(folders, "train", SAMPLE_SIDE)
    photos = marked_photos(masked, recipe.teacher, run, faces=recipe.faces)
    for photo in load_masked(without_people, "train", SAMPLE_SIDE) if without_people else ():
        photos.append(Marked(photo.path, photo.srgb, np.full_like(photo.labels, NOT_SKIN)))
    crops = _Crops(photos, recipe)
    torch.manual_seed(run.seed)
    network = SkinNetwork(shipped_encoder())
    if recipe.faces:
        network = SkinNetwork.load(shipped_weights("skin"), network.encoder)
        network.kind = "faces"
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss_at(_: float) -> Tensor:
        pictures, skin, known = (each.to(run.device) for each in crops.draw(torch.initial_seed()))
        logits = network(pictures)
        weights = known * (1 + (_SKIN_WEIGHT - 1) * skin)
        each_pixel = functional.binary_cross_entropy_with_logits(logits, skin, weights)
        # Overlap is counted in each crop, so that a small face matters as much as a large one.
        found = logits.sigmoid() * known
        both, either = ((x.sum((1, 2, 3))) for x in (found * skin, found + skin * known))
        return 4 * each_pixel + (1 - (2 * both + 4) / (either + 4)).mean()

    optimisers = muon_and_adamw(network.decoder, recipe.learning_rate, 0.02)
    fit(network, optimisers, loss_at, recipe.steps, run, f"{recipe} {len(photos)} photos")
    return network
