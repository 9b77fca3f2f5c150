"""Made-up wedding days, in which the balance that each frame should get is known.

That is the light on its people, with what the walls throw back, so that white cloth is white.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import AXES, light_to_chromaticity, to_typical
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_mired
from wbapp.errors import UserError
from wbapp.lab.evaluation.sitters import SIDE, Exposure, Sitter, as_scene, backdrop, gains_of
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.masked import LABELS, has_mask, load_masked
from wbapp.lab.training.scenes import Split

BACKDROPS = {
    "white": (225, 225, 225),
    "grey": (120, 120, 120),
    "brown": (150, 115, 80),
    "blue": (80, 110, 160),
    "green": (90, 130, 95),
}
_FLASH = np.array([182.0, 2.0])
_DAYLIGHT = gains_of(np.array([160, 8]))
_BOUNCE = 0.25
"""How much of a room's mean colour its walls throw back on the people."""
_CAMERA_FOLLOWS_TO, _CAMERA_FOLLOWS_BEYOND = 215.0, 0.45
"""An automatic balance leaves warm light warm: past this mired it goes only part of the way."""


class _Kind(NamedTuple):
    odds: float
    mired: tuple[float, float]
    tint: tuple[float, float]
    stops: tuple[float, float]


_KINDS = {
    "daylight": _Kind(0.32, (135, 200), (4, 14), (11, 15)),
    "window": _Kind(0.22, (155, 215), (2, 14), (6, 9)),
    "lamps": _Kind(0.2, (280, 370), (-2, 10), (3, 6)),
    "tubes": _Kind(0.08, (230, 265), (12, 25), (6, 8)),
    "flash": _Kind(0.12, (290, 360), (-2, 8), (3, 5)),
    "backdrop": _Kind(0.06, (178, 190), (0, 6), (10, 11)),
}


class Frame(NamedTuple):
    sensed: Array
    wanted: Array
    as_shot: Array
    exposure: Exposure
    light: int
    """The same for the frames of one place under one light."""
    burst: int
    """The same for the frames of one view."""


class Stock(NamedTuple):
    """What the days are made from."""

    sitters: list[Sitter]
    rooms: list[Array]
    outdoors: list[tuple[Array, Array | None]]
    """Each with the light that was measured in it, if any was."""

    @classmethod
    def load(cls, folders: Sequence[Path], labelled: Sequence[Labelled], split: Split) -> "Stock":
        stock = cls([], [], [_balanced(image) for image in labelled[::10]])
        people = [LABELS.index(name) for name in ("person", "skin", "person or skin", "foreground")]
        for photo in load_masked(folders, split, SIDE):
            shown = set(np.unique(photo.labels).tolist())
            if LABELS.index("background") in shown:
                stock.sitters.append(Sitter.cut_out(photo))
            elif not has_mask(photo):
                stock.rooms.append(as_scene(photo.srgb))
            elif shown.isdisjoint(people) and LABELS.index("sky") in shown:
                stock.outdoors.append((as_scene(photo.srgb), None))
        if not all(stock):
            raise UserError(
                "this study needs outlined people, outdoor scenes with masks, and rooms"
            )
        measured = [each for each in stock.outdoors if each[1] is not None and each[1][0] < 200]
        return stock._replace(outdoors=measured or stock.outdoors)


def _balanced(image: Labelled) -> tuple[Array, Array]:
    camera = image.sample.camera
    gains = np.exp(light_to_chromaticity(image.light, camera) @ AXES)
    picture = cv2.resize(image.sample.linear @ to_typical(camera).T / gains, (SIDE, SIDE))
    return 0.15 * picture.clip(0) / picture.mean(), np.array(light_to_mired(image.light, camera))


def make_day(stock: Stock, seed: int, count: int, seconds_apart: float) -> Iterator[Frame]:
    """A day of nine places. Frames that are only seconds apart also come in bursts."""
    random, seconds, number = np.random.default_rng(seed), 8 * 3600.0, 0
    odds = [kind.odds for kind in _KINDS.values()]
    for index, frames in enumerate(random.multinomial(count - 9, random.dirichlet([4] * 9)) + 1):
        place = _Place(stock, str(random.choice(list(_KINDS), p=odds)), random)
        seconds += random.uniform(1, 4) * max(seconds_apart, 100)
        while frames > 0:
            is_burst = seconds_apart < 60 and random.random() < 0.15
            shots = min(int(random.integers(3, 8)) if is_burst else 1, frames)
            seconds += 2 + random.exponential(seconds_apart)
            for frame in place.shoot(seconds, shots):
                yield frame._replace(light=2 * index + frame.exposure.flash, burst=number)
            frames, number = frames - shots, number + 1


class _Place:
    def __init__(self, stock: Stock, kind: str, random: np.random.Generator) -> None:
        self._stock, self._kind, self._random = stock, kind, random
        _, *ranges = _KINDS[kind]
        mired, tint, self._stops = (random.uniform(*each) for each in ranges)
        self._light, self._bounce = np.array([mired, tint]), np.ones(3)
        if kind == "daylight":
            start = random.integers(len(stock.outdoors))
            chosen = (stock.outdoors * 2)[start : start + 3]
            self._grounds = [picture for picture, _ in chosen]
            self._light = self._light if chosen[0][1] is None else chosen[0][1]
        elif kind == "backdrop":
            colour = random.choice(list(BACKDROPS.values()))
            self._grounds = [backdrop(colour, random)]
        else:
            self._grounds = [stock.rooms[i] for i in random.integers(len(stock.rooms), size=2)]
            self._bounce = np.mean(self._grounds, (0, 1, 2)) ** _BOUNCE
        self._has_window = kind in ("window", "lamps", "tubes") and random.random() < 0.6
        self._cameras_error = random.normal(0, (10, 3))

    def shoot(self, seconds: float, shots: int) -> Iterator[Frame]:
        random, is_studio = self._random, self._kind == "backdrop"
        sitters = self._sitters()
        flash = self._kind == "flash" and bool(sitters) and random.random() < 0.6
        light = self._light + random.normal(0, (7, 1.2)) * (not is_studio)
        stops = self._stops + 2 * flash + random.normal(0, 0.5) * (not is_studio)
        ground = self._grounds[random.integers(len(self._grounds))]
        size, corner = (
            (1, np.zeros(2)) if is_studio else (random.uniform(0.5, 0.9), random.random(2))
        )
        window = self._window()
        error = self._cameras_error + random.normal(0, (6, 1.5)) * (0.3 if is_studio else 1)
        for shot in range(shots):
            is_flickering = self._kind == "tubes" and shots > 1 and random.random() < 0.3
            lamp = gains_of(light + np.array([40, -22]) * is_flickering)
            bounced = lamp * self._bounce / self._bounce[1]
            on_people = 0.7 * gains_of(_FLASH) + 0.3 * bounced if flash else bounced
            on_ground = 0.3 * gains_of(_FLASH) + 0.4 * bounced if flash else bounced
            seen = _view(ground, size, corner + 0.01 * shot * (not is_studio))
            # The brightest parts are the window, or are lit straight from the lamp.
            bright, brightest = np.quantile(ground[..., 1], (0.75, 0.95))
            is_direct = np.clip((seen[..., 1:2] - bright) / (brightest - bright + 1e-6), 0, 1)
            on_ground = on_ground + is_direct * (
                (_DAYLIGHT if self._has_window else lamp) - on_ground
            )
            sensed = seen * (on_ground + window * (1.5 * _DAYLIGHT - on_ground))
            for sitter, height, across in sitters:
                picture, opacity = sitter.placed(height, across + 0.008 * shot)
                sensed = sensed + opacity * (picture * on_people / on_people[1] - sensed)
            wanted = np.array(light_to_mired(on_people if sitters else bounced, TYPICAL))
            if not shot:
                lag = max(wanted[0] - _CAMERA_FOLLOWS_TO, 0) * (1 - _CAMERA_FOLLOWS_BEYOND)
                as_shot = wanted + error - (lag, 0)
            exposure = Exposure(seconds + 0.15 * shot, round(3 * stops) / 3, flash)
            yield Frame(0.7 * sensed, wanted, as_shot, exposure, 0, 0)

    def _sitters(self) -> list[tuple[Sitter, float, float]]:
        random, sitters = self._random, self._stock.sitters
        count = 1 if self._kind == "backdrop" else random.choice(4, p=(0.2, 0.35, 0.3, 0.15))
        found = []
        for place in range(count):
            sitter = sitters[random.integers(len(sitters))]
            sitter = sitter.in_white() if random.random() < 0.5 else sitter
            across = (place + 0.5) / count + random.normal(0, 0.05)
            found.append((sitter, random.uniform(0.6, 1) / count**0.4, across))
        return found

    def _window(self) -> Array:
        """Return daylight's share at each column."""
        edge = (
            self._random.uniform(-0.4, 0.4) if self._has_window and self._kind != "window" else -1
        )
        shares = np.clip(0.5 + (edge - np.linspace(0, 1, SIDE)) / 0.4, 0, 1)[:, None]
        return shares[:: self._random.choice((-1, 1))]


def _view(ground: Array, size: float, corner: Array) -> Array:
    left, top = corner * (1 - size) * SIDE
    frame = np.array([[size, 0, left], [0, size, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(ground, frame, (SIDE, SIDE), None, flags, cv2.BORDER_REFLECT)
