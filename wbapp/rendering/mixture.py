"""The two or three lights of a photo in mixed light."""

from dataclasses import dataclass, replace

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.rendering.light_map import LightMap

MOST_LIGHTS = 3


@dataclass(frozen=True)
class Mixture:
    """Its lights are steps from the photo's single balance, so whatever moves that moves them."""

    offsets: tuple[tuple[float, float], ...]
    """In the plane of `colour.chromaticity`."""
    shares: tuple[float, ...]
    """Of the whole photo."""
    map: LightMap
    is_on_people: bool = False
    """The single balance is the light on the people, and so stands for them all."""

    @classmethod
    def of(cls, offsets: Array, light_map: LightMap, levels: Array) -> "Mixture":
        shares = light_map.at(levels).mean((1, 2), dtype=float)
        return cls((), tuple((shares / shares.sum()).tolist()), light_map).with_offsets(offsets)

    def with_offsets(self, offsets: Array) -> "Mixture":
        return replace(self, offsets=tuple((amber, green) for amber, green in offsets.tolist()))

    @property
    def steps(self) -> Array:
        return np.array(self.offsets)

    @property
    def main(self) -> int:
        """The light on the largest part."""
        return int(np.argmax(self.shares))


def shares_between(chromaticities: Array, lights: Array) -> tuple[Array, Array]:
    """Return [lights, ...] shares of the blend nearest to each chromaticity, and its distance."""
    candidates = []
    for first, second in ((0, 1), (0, 2), (1, 2))[: 2 * len(lights) - 3]:
        line = lights[second] - lights[first]
        along = np.clip((chromaticities - lights[first]) @ line / (line @ line + 1e-9), 0, 1)
        shares = np.zeros((*along.shape, len(lights)))
        shares[..., first], shares[..., second] = 1 - along, along
        candidates.append(shares)
    if len(lights) == MOST_LIGHTS:
        corners = np.linalg.pinv(np.column_stack([lights, np.ones(3)]), 1e-2)
        inside = (chromaticities @ corners[:2] + corners[2]).clip(1e-9)
        candidates.append(inside / inside.sum(-1, keepdims=True))
    distances = np.linalg.norm(np.array(candidates) @ lights - chromaticities, axis=-1)
    best = np.take_along_axis(np.array(candidates), distances.argmin(0)[None, ..., None], 0)[0]
    return np.moveaxis(best, -1, 0), distances.min(0)
