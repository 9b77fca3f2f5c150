"""Fits a look to the user's choices, and keeps those in its file so that more can be added."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wbapp.colour.locus import size_of
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.resolving.look import Look, Slopes
from wbapp.resolving.regression import PREDICTORS, fit_slopes
from wbapp.shoot.look_files import read_look_file

FEWEST, ENOUGH = 15, 50
_MOST = 5000
_STEPS = 5
"""In a unit. The file holds an example as whole numbers of them."""
_LARGEST_NUMBER = 10**5
_FOLDS = 5
_RANGES = {"In shade": (-999, 154), "In daylight": (154, 235), "Under lamps": (235, 9999)}
"""In mired."""


class Example(NamedTuple):
    """One choice of the user's."""

    photo: str
    """The start of its picture's digest, so that it counts once however often it is added."""
    is_raw: bool
    mired: float
    gap: Array
    """From the natural look, in mired and tint."""
    predictors: Array


@dataclass(frozen=True)
class LearnedLook:
    name: str
    examples: Sequence[Example] = ()
    """Oldest first."""

    @classmethod
    def read(cls, path: Path) -> "LearnedLook":
        def parse(stored: dict[str, Any]) -> LearnedLook:
            if not Look.from_dict(stored).is_learned:
                raise UserError(f"{path}: a look of version 1 cannot be added to; learn a new one")
            return cls(stored["name"], [_example(*each) for each in stored["examples"].items()])

        return read_look_file(path, parse)

    def adding(self, examples: Sequence[Example]) -> "LearnedLook":
        latest = {each.photo: each for each in (*self.examples, *examples)}
        return LearnedLook(self.name, list(latest.values())[-_MOST:])

    def of_kind(self, is_raw: bool) -> list[Example]:
        return [each for each in self.examples if each.is_raw == is_raw]

    @property
    def look(self) -> Look:
        raw, rendered = (self.of_kind(is_raw) for is_raw in (True, False))
        parts = (_slopes(own) if len(own) >= FEWEST else None for own in (raw, rendered))
        return Look(self.name, next(parts), next(parts), is_learned=True)

    def to_bytes(self) -> bytes:
        examples = {
            photo: [
                int(is_raw),
                *np.round(_STEPS * np.r_[mired, gap, predictors[:, 1:].ravel()])
                .astype(int)
                .tolist(),
            ]
            for photo, is_raw, mired, gap, predictors in self.examples
        }
        stored = self.look.as_dict() | {"examples": examples}
        return json.dumps(stored, separators=(",", ":")).encode() + b"\n"

    def in_words(self) -> list[str]:
        sentences = []
        for is_raw, kind in ((True, "RAW files"), (False, "JPEGs")):
            if len(own := self.of_kind(is_raw)) < FEWEST:
                sentences.append(
                    f"It leaves {kind} natural: it needs {FEWEST} that you have balanced, "
                    f"and has {len(own) or 'none'}."
                )
                continue
            before, after = _held_out_misses(own)
            sentences += _preferences(own, _RANGES if is_raw else {"In JPEGs": (-999, 9999)})
            sentences.append(
                f"On {kind} held out from learning, the look lies {after:.0f} mired from your "
                f"choice, where the natural look lies {before:.0f} from it."
                + ("" if after < 0.9 * before else " So it adds little.")
            )
            if len(own) < ENOUGH:
                sentences.append(f"About {ENOUGH} {kind} would make it surer.")
        return sentences


def _example(photo: str, stored: list[int]) -> Example:
    numbers = np.array(stored[1:], float) / _STEPS
    if not (np.abs(numbers) < _LARGEST_NUMBER).all():
        raise ValueError("not an example")
    # The first predictor is always 1.
    predictors = np.insert(numbers[3:].reshape(2, PREDICTORS - 1), 0, 1, axis=1)
    return Example(photo, bool(stored[0]), numbers[0], numbers[1:3], predictors)


def _slopes(examples: Sequence[Example]) -> Slopes:
    predictors = np.array([each.predictors for each in examples])
    slopes = fit_slopes(predictors, np.array([each.gap for each in examples]))
    return tuple(map(tuple, slopes.round(2).tolist()))


def _predicted(slopes: Slopes, examples: Sequence[Example]) -> Array:
    return (np.array([each.predictors for each in examples]) * slopes).sum(2)


def _held_out_misses(examples: Sequence[Example]) -> tuple[float, float]:
    """Hold out stretches of time, since neighbouring photos are too alike to test each other."""
    predicted, gaps = [], np.array([each.gap for each in examples])
    for fold in np.array_split(np.arange(len(examples)), _FOLDS):
        start, end = fold[0], fold[-1] + 1
        predicted.append(
            _predicted(_slopes([*examples[:start], *examples[end:]]), examples[start:end])
        )
    return float(size_of(gaps).mean()), float(size_of(gaps - np.concatenate(predicted)).mean())


def _preferences(examples: Sequence[Example], ranges: dict[str, tuple[int, int]]) -> list[str]:
    steps, sentences = _predicted(_slopes(examples), examples), []
    for where, (low, high) in ranges.items():
        inside = np.array([low <= each.mired < high for each in examples])
        if inside.sum() < 3:
            continue
        # Taking out a cooler light than there was leaves the picture warmer.
        (coolness, pinkness), parts = steps[inside].mean(0), []
        if abs(coolness) >= 4:
            parts.append(f"{'cooler' if coolness > 0 else 'warmer'} by {abs(coolness):.0f} mired")
        if abs(pinkness) >= 3:
            parts.append(f"{'pinker' if pinkness > 0 else 'greener'} by {abs(pinkness):.0f}")
        sentences.append(f"{where} you like it {' and '.join(parts) or 'natural'}.")
    return sentences
