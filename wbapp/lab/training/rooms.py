"""Renders made-up rooms and yards with Mitsuba, recording where each of three lights falls.

Each is rendered twice: in its own colours under white lights, and all in grey with one light in
each channel. Lights of any colours can then be mixed in it, with an exact answer.
"""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from rich.progress import track
from torch import Tensor

from wbapp.colour.spaces import Array, srgb_to_linear
from wbapp.errors import UserError
from wbapp.lab.training.scenes import read_srgb
from wbapp.system.atomic import write_whole

SIDE = 80
DAYLIGHT, LAMPS, OTHER = range(3)
"""The channels of the shares. The other light is a flash, the sun or more lamps."""
_UP = np.array([0, 1, 0])
Part = dict[str, Any]


def _renderer() -> Any:
    try:
        import mitsuba
    except ImportError as error:
        raise UserError("rendering rooms needs Mitsuba: install wbapp[rooms]") from error
    mitsuba.set_variant("scalar_rgb")
    return mitsuba


class _Plan:
    """One random scene. Its y axis points up, and a unit is a metre."""

    def __init__(self, seed: int, textures: Sequence[Path]) -> None:
        self.mitsuba, self.textures = _renderer(), textures
        self.random = np.random.default_rng(seed)
        self.surfaces: list[tuple[Part, Array]] = []
        self.lights: list[tuple[Part | None, Part, int, float]] = []
        """A shape if the light has one, its emitter, its channel and its power."""
        between = self.random.uniform
        self.size = np.array([between(2, 4), between(2.4, 3.4), between(2, 4)])
        self.eye = self.size * (between(-0.8, 0.8), between(0.35, 0.8), between(-0.95, -0.7))
        self.target = self.size * (between(-0.9, 0.9), between(0, 0.5), between(0, 1))
        self.field_of_view = between(35, 80)
        if self.random.random() < 0.1:
            self._build_yard()
        else:
            self._build_room()
        for _ in range(self.random.integers(6, 18)):
            self._furnish()

    def _shape(self, kind: str, centre: Any, half: Any, turn: float = 0) -> Part:
        position = self.mitsuba.ScalarTransform4f().translate(list(centre)).rotate([0, 1, 0], turn)
        return {"type": kind, "to_world": position.scale(list(half))}

    def _paint(self, plain: float, patterned: float) -> Array:
        """Return a reflectance: near white, a patch of a photo, or a patch's mean colour."""
        choice = self.random.random()
        if choice < plain:
            cream = 1 + np.array([0.5, 0, -1]) * self.random.exponential(0.06)
            return np.full((2, 2, 3), self.random.uniform(0.3, 0.8) * cream.clip(0.5, 1.15))
        photo = read_srgb(self.textures[int(self.random.integers(len(self.textures)))])
        side = self.random.integers(8, min(photo.shape[:2]))
        top, left = (self.random.integers(length - side + 1) for length in photo.shape[:2])
        patch = srgb_to_linear(photo[top : top + side, left : left + side] / 255)
        patch = (patch * self.random.uniform(0.1, 0.5) / (patch.mean() + 0.02)).clip(0.01, 0.85)
        if choice < plain + patterned:
            return np.tile(cv2.resize(patch, (24, 24)), (*self.random.integers(1, 4, 2), 1))
        return np.full((2, 2, 3), patch[side // 2, side // 2])

    def _build_room(self) -> None:
        (wide, high, deep), between = self.size, self.random.uniform
        self.surfaces.append(
            (self._shape("cube", (0, -1, 0), (wide, 1, deep)), self._paint(0.25, 0.5))
        )
        ceiling = self._shape("cube", (0, high + 1, 0), (wide, 1, deep))
        self.surfaces.append((ceiling, self._paint(0.9, 0)))
        common = self._paint(0.6, 0.1)
        windows = self.random.choice(4, self.random.integers(1, 3), replace=False)
        for wall, (x, z) in enumerate(((1, 0), (-1, 0), (0, 1), (0, -1))):
            outward, along = np.array([x, 0, z]), np.array([abs(z), 0, abs(x)])
            foot = outward * self.size
            paint = common if self.random.random() < 0.75 else self._paint(0.3, 0.2)
            slab = self._shape("cube", foot + outward, along * self.size + (abs(x), 4, abs(z)))
            self.surfaces.append((slab, paint))
            for _ in range(self.random.integers(3)):
                centre = foot + along * self.size * between(-0.9, 0.9) + (0, between(1, 2), 0)
                half = along * between(0.2, 0.7) + (0, between(0.2, 0.9), 0) + abs(outward) * 0.02
                self.surfaces.append((self._shape("cube", centre, half), self._paint(0.2, 0.6)))
            if wall in windows:
                self._add_window(foot + along * self.size * between(-0.6, 0.6), outward, along)
        for _ in range(self.random.integers(1, 4)):
            self._add_lamp(LAMPS)
        if self.random.random() < 0.5:
            flash = {"type": "point", "position": list(np.add(self.eye, (0.1, 0.15, 0)))}
            self.lights.append((None, flash, OTHER, 10))
        else:
            self._add_lamp(OTHER)

    def _add_window(self, foot: Array, outward: Array, along: Array) -> None:
        wide, high = self.random.uniform(0.4, 1.3), self.random.uniform(0.5, 1)
        centre = foot - 0.04 * outward + (0, 1.4, 0)
        facing = self.mitsuba.ScalarTransform4f().look_at(
            list(centre), list(centre - outward), [0, 1, 0]
        )
        pane = {"type": "rectangle", "to_world": facing.scale([wide, high, 1])}
        self.lights.append((pane, {"type": "area"}, DAYLIGHT, 5))
        frame = self._paint(0.8, 0)
        for offset in np.linspace(-wide, wide, self.random.integers(2, 5)):
            bar = self._shape("cube", centre + along * offset, (0.04, high, 0.04))
            self.surfaces.append((bar, frame))

    def _add_lamp(self, channel: int) -> None:
        between, kind = self.random.uniform, self.random.random()
        position = self.size * (between(-0.9, 0.9), between(0.3, 0.92), between(-0.7, 0.9))
        power = float(np.exp(between(0.5, 2)))
        if kind < 0.5:
            radius = between(0.05, 0.25)
            globe = {"type": "sphere", "center": list(position), "radius": radius}
            self.lights.append((globe, {"type": "area"}, channel, power / (np.pi * radius**2)))
        elif kind < 0.75:
            self.lights.append(
                (None, {"type": "point", "position": list(position)}, channel, power)
            )
        else:
            position[1] = 0.95 * self.size[1]
            below = list(position * (1, 0, 1) + between(-0.5, 0.5, 3))
            down = self.mitsuba.ScalarTransform4f().look_at(list(position), below, [0, 0, 1])
            angle = between(30, 70)
            spot = {
                "type": "spot",
                "to_world": down,
                "cutoff_angle": angle,
                "beam_width": angle / 3,
            }
            self.lights.append((None, spot, channel, 4 * power))

    def _build_yard(self) -> None:
        between = self.random.uniform
        self.surfaces.append((self._shape("cube", (0, -1, 0), (30, 1, 30)), self._paint(0.3, 0.6)))
        for bearing in np.linspace(-2, 2, 6) + between(-0.3, 0.3, 6):
            centre = between(6, 9) * np.array([np.sin(bearing), 0, np.cos(bearing)])
            house = self._shape("cube", centre, (2.5, between(3, 8), 2.5), between(0, 90))
            self.surfaces.append((house, self._paint(0.35, 0.55)))
        sun = {"type": "directional", "direction": [between(-1, 1), -0.8, between(-1, 1)]}
        self.lights += [(None, {"type": "constant"}, DAYLIGHT, 0.4), (None, sun, OTHER, 3)]
        self._add_lamp(LAMPS)

    def _furnish(self) -> None:
        between, kind = self.random.uniform, self.random.random()
        foot = self.size * (between(-1, 1), 0, between(-0.35, 1))
        half, turn = between((0.15, 0.15, 0.15), (0.8, 0.55, 0.5)), between(0, 90)
        paint = self._paint(0.3, 0.35)
        if kind < 0.15:  # About the shape of a person.
            body = self._shape("cube", foot + 0.7 * _UP, (0.22, 0.7, 0.13), turn)
            head = self._shape("sphere", foot + 1.55 * _UP, (0.14,) * 3)
            skin = np.full((2, 2, 3), np.array([1, 0.58, 0.42]) * between(0.12, 0.65))
            self.surfaces += [(body, paint), (head, skin)]
            return
        top = foot + 2 * half[1] * _UP
        if kind < 0.4:
            self.surfaces.append((self._shape("cube", top, half * (1, 0.06, 1), turn), paint))
            half = half * (0.1, 1, 0.1)
        self.surfaces.append((self._shape("cube", (foot + top) / 2, half, turn), paint))
        for _ in range(self.random.integers(3)):
            size, shape = between(0.06, 0.22), self.random.choice(["cube", "sphere"])
            centre = top + np.array([between(-0.3, 0.3), size, between(-0.2, 0.2)])
            thing = self._shape(str(shape), centre, (size,) * 3, between(0, 90))
            self.surfaces.append((thing, self._paint(0.25, 0.25)))

    def render(self, *, lights_apart: bool) -> Array:
        """Return the picture. In its own colours, it is followed by reflectance and normals."""
        mitsuba, parts = self.mitsuba, []
        for shape, paint in self.surfaces:
            shown = paint.mean(2, keepdims=True) if lights_apart else paint
            texture = {"type": "bitmap", "bitmap": mitsuba.Bitmap(shown.astype(np.float32))}
            parts.append({**shape, "bsdf": {"type": "diffuse", "reflectance": texture}})
        for body, emitter, channel, power in self.lights:
            colour = power * (np.eye(3)[channel] if lights_apart else np.ones(3))
            names = {"point": "intensity", "spot": "intensity", "directional": "irradiance"}
            lit = {
                **emitter,
                names.get(emitter["type"], "radiance"): {"type": "rgb", "value": list(colour)},
            }
            parts.append({**body, "emitter": lit} if body else lit)
        view = mitsuba.ScalarTransform4f().look_at(list(self.eye), list(self.target), [0, 1, 0])
        film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
        sampler = {"type": "ldsampler", "sample_count": 16}
        integrator: Part = {"type": "path", "max_depth": 4}
        if not lights_apart:
            integrator = {"type": "aov", "aovs": "a:albedo,n:sh_normal", "colour": integrator}
        scene = {
            "type": "scene",
            "integrator": integrator,
            "sensor": {
                "type": "perspective",
                "fov": self.field_of_view,
                "to_world": view,
                "film": film,
                "sampler": sampler,
            },
            **{f"part{index}": part for index, part in enumerate(parts)},
        }
        return np.array(mitsuba.render(mitsuba.load_dict(scene, parallel=False)))


def _denoised(light: Array, normals: Array) -> Array:
    """Average over neighbours that face the same way and are about as bright."""
    guide = np.dstack([4 * normals, 2 * np.log(cv2.medianBlur(light, 3) + 1e-3).mean(2)])
    near_light, near_guide = (
        sliding_window_view(np.pad(each, ((3, 3), (3, 3), (0, 0)), "reflect"), (7, 7), (0, 1))
        for each in (light, guide)
    )
    weights = np.exp(-np.square(near_guide - guide[..., None, None]).sum(2, keepdims=True))
    return (near_light * weights).sum((3, 4)) / weights.sum((3, 4))


def render_room(seed: int, textures: Sequence[Path]) -> tuple[Array, Array]:
    """Return the room under white lights, and each light's share of each pixel."""
    plan = _Plan(seed, textures)
    white, reflectance, normals = np.dsplit(plan.render(lights_apart=False)[..., -9:], 3)
    reflectance = reflectance + 0.01
    # Noise in the shares would be noise in colour, by which a network could tell a mixed room.
    apart = _denoised(plan.render(lights_apart=True) / reflectance.mean(2, keepdims=True), normals)
    shares = (apart + 1e-5) / (apart + 1e-5).sum(2, keepdims=True)
    return reflectance * _denoised(white / reflectance, normals), shares


def write_rooms(folder: Path, count: int, textures: Sequence[Path]) -> None:
    """Rooms that the folder has already are kept, so that a stopped run carries on."""
    for seed in track(range(count), "Rendering", transient=True):
        if not (path := folder / f"{seed:05}.npy").exists():
            content = io.BytesIO()
            np.save(content, np.dstack(render_room(seed, textures)).astype(np.float16))
            write_whole(path, content.getbuffer())


def load_rooms(paths: Iterable[Path]) -> tuple[Tensor, Tensor]:
    """Return the pictures and the shares, each [rooms, 3, side, side]."""
    rooms = torch.from_numpy(np.stack([np.load(path) for path in paths])).permute(0, 3, 1, 2)
    return rooms[:, :3], rooms[:, 3:]
