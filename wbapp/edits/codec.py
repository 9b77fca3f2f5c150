"""How each field's value is written in a record, and checked when it is read."""

import base64
import json
import math
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np

from wbapp.colour.casts import Cast
from wbapp.colour.lights import CameraLight, Light
from wbapp.colour.trim import Trim
from wbapp.editors import NAMES
from wbapp.editors.setting import Numbers
from wbapp.edits.notes import CATALOGUED, CHOSEN, HANDED, OVERRULED, OVERRULES_UNTIL, Chosen, Told
from wbapp.edits.records import NAME, OBSERVATION, Fields
from wbapp.estimators.methods import METHODS
from wbapp.photos.masks import OwnMask
from wbapp.rendering.light_map import LightMap
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.decision import (
    FIELDS,
    MIXED_MODES,
    UNDECIDED,
    Amounts,
    Decision,
    Fix,
    Origin,
    Reach,
)
from wbapp.resolving.features import Features, Observation, Point
from wbapp.resolving.look import Look
from wbapp.resolving.regression import PREDICTORS

DAMAGE = (
    *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
    zlib.error,
)
"""What reading a damaged value may raise."""

KINDS: dict[str, type[Light]] = {kind.kind: kind for kind in (CameraLight, Cast)}
_RANGES = {
    "strength": (0, 1),
    "evenness": (0, 1),
    "warmth": (-1000, 1000),
    "exposure": (-10, 10),
    "smooth": (0, 10**9),
}
_CHOICES = {"method": METHODS, "mixed": MIXED_MODES}
_FURTHEST_OFFSET = 20
_WORDS_AFTER = {CHOSEN: 1, CATALOGUED: 1, HANDED: 2, OVERRULED: 2}
_MAY_BE_UNKNOWN = "time", "utc_offset", "stops"


def encode(field: str, value: Any) -> str:
    """Raises one of DAMAGE for a value that could not be read back, so none is ever written."""
    kind = field.partition(" ")[0]
    stored = value if value is None or kind not in _COMPOUND else _COMPOUND[kind][0](value)
    text = json.dumps(stored, allow_nan=False, default=np.generic.item)
    decode(field, text)
    return text


@lru_cache(4096)
def decode(field: str, text: str) -> Any:
    """Raises one of DAMAGE for a value that the app would not have written."""
    stored = json.loads(text)
    if (name := field.partition(" ")[0]) in _COMPOUND:
        _require(field.count(" ") == _WORDS_AFTER.get(name, 0))
        return None if stored is None else _COMPOUND[name][1](stored)
    _require(field in FIELDS)
    kind = type(getattr(UNDECIDED, field))
    _require(type(stored) in ((int, float) if kind is float else (kind,)))
    if field in _RANGES:
        _require(_RANGES[field][0] <= stored <= _RANGES[field][1])
    _require(field not in _CHOICES or stored in _CHOICES[field])
    return kind(stored)


def value_of(held: Fields, field: str) -> Any:
    return decode(field, held[field].value) if field in held else None


def decision_of(held: Fields) -> Decision:
    decided = {field: value_of(held, field) for field in held if field in FIELDS}
    return Decision(**decided) if decided else UNDECIDED


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("not a value that the app writes")


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _light(kind: type[Light], rgb: list[float]) -> Light:
    _require(all(0 < value < math.inf for value in rgb))
    return kind(rgb)


def _editor(name: str) -> str:
    _require(name in NAMES)
    return name


def _orientation(stored: Any) -> int:
    _require(stored in range(1, 9))
    return int(stored)


def _store_fix(fix: Fix) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "kind": fix.light.kind,
        "light": fix.light,
        "origin": fix.origin,
        "overrode": fix.overrode,
        "camera": fix.camera,
        "gamma": fix.gamma,
        "reach": fix.reach,
        "orientation": fix.orientation,
    }
    if fix.amounts != Amounts():
        stored["amounts"] = fix.amounts._asdict()
    if fix.trim:
        stored["trim"] = {"cast": fix.trim.cast, "matrix": fix.trim.matrix}
    if mixture := fix.mixture:
        stored["mixture"] = {
            "offsets": mixture.offsets,
            "shares": mixture.shares,
            "map": _text(mixture.map.packed),
            "is_on_people": mixture.is_on_people,
        }
    return stored


def _read_fix(stored: dict[str, Any]) -> Fix:
    kind = KINDS[stored["kind"]]
    _require(0 < stored["gamma"] < math.inf)
    return Fix(
        _light(kind, stored["light"]),
        Origin(origin) if (origin := stored["origin"]) in tuple(Origin) else _editor(origin),
        _light(kind, stored["overrode"]) if stored["overrode"] else None,
        str(stored["camera"]),
        stored["gamma"],
        Reach(stored["reach"]),
        _read_mixture(stored["mixture"]) if "mixture" in stored else None,
        _orientation(stored.get("orientation", 1)),
        _read_trim(stored["trim"]) if "trim" in stored else None,
        Amounts(
            **{name: decode(name, json.dumps(x)) for name, x in stored.get("amounts", {}).items()}
        ),
    )


def _read_trim(stored: dict[str, Any]) -> Trim:
    cast, matrix = _read_numbers(stored["cast"]), _read_numbers(stored["matrix"])
    _require((len(cast), len(matrix)) == (2, 9))
    _require(max(map(abs, cast + matrix)) < _FURTHEST_OFFSET)
    return Trim(cast, matrix)


def _read_mixture(stored: dict[str, Any]) -> Mixture:
    light_map = LightMap(base64.b64decode(stored["map"]))
    offsets, shares = np.array(stored["offsets"], float), tuple(map(float, stored["shares"]))
    count = len(light_map.others) + 1
    _require(offsets.shape == (count, 2) and len(shares) == count)
    _require(abs(offsets).max() < _FURTHEST_OFFSET)
    return Mixture((), shares, light_map, bool(stored.get("is_on_people"))).with_offsets(offsets)


def _store_mask(mask: OwnMask) -> dict[str, Any]:
    return {"classes": _text(mask.packed), "orientation": mask.orientation}


def _read_mask(stored: dict[str, Any]) -> OwnMask:
    orientation = stored["orientation"] and _orientation(stored["orientation"])
    mask = OwnMask(base64.b64decode(stored["classes"]), orientation)
    mask.classes(1)  # Which raises if it is damaged.
    return mask


def _store_observation(observation: Observation) -> dict[str, Any]:
    stored = observation._asdict() | {"features": observation.features._asdict()}
    return json.loads(
        json.dumps(stored),
        parse_float=lambda text: round(float(text), 5),
        parse_constant=lambda _: None,
    )


def _read_observation(stored: dict[str, Any]) -> Observation:
    def numbers(values: list[float | None], *lengths: int) -> Any:
        _require(
            len(values) in lengths and all(abs(each or 0) < _FURTHEST_OFFSET for each in values)
        )
        return tuple(math.nan if each is None else float(each) for each in values)

    def feature(name: str, kind: Any) -> Any:
        if (value := stored["features"][name]) is None and name in _MAY_BE_UNKNOWN:
            return math.nan
        _require(kind == Point or (isinstance(value, int | float) and abs(value) < 2**40))
        return numbers(value, 2) if kind == Point else kind(value)

    features = Features(*(feature(*each) for each in Features.__annotations__.items()))
    light, pair = numbers(stored["light"], 2), numbers(stored["pair"], 0, 3)
    predictors = numbers(stored["predictors"], 0, 2 * PREDICTORS)
    known = *light, *predictors, *pair, *features.estimate, *features.to_people, *features.to_whites
    _require(
        np.isfinite([*known, *features.mean_colour]).all()
        and features.precision > 0
        and 0 not in pair[2:]
    )
    return Observation(features, light, numbers(stored["gap"], 2), predictors, pair)


def _read_name(stored: str) -> str:
    _require(PurePath(stored).name == stored and stored and "\0" not in stored)
    return stored


def _read_number(stored: float) -> float:
    _require(math.isfinite(stored))
    return stored


def _read_overruled(stored: bool | str) -> bool | str:
    _require(stored is True or (isinstance(stored, str) and stored))
    return stored


def _read_numbers(stored: list[float]) -> Numbers:
    _require(isinstance(stored, list) and all(map(math.isfinite, stored)))
    return tuple(stored)


def _store_chosen(chosen: Chosen) -> dict[str, Any]:
    return chosen._asdict() | {"fix": chosen.fix and _store_fix(chosen.fix)}


def _read_chosen(stored: dict[str, Any]) -> Chosen:
    fix = None if stored["fix"] is None else _read_fix(stored["fix"])
    return Chosen(_read_numbers(stored["numbers"]), fix, bool(stored.get("is_away")))


def _read_told(stored: dict[str, Any]) -> Told:
    numbers, sidecar = stored["numbers"], stored["sidecar"]
    return Told(None if numbers is None else _read_numbers(numbers), sidecar and str(sidecar))


_COMPOUND: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "fix": (_store_fix, _read_fix),
    "mask": (_store_mask, _read_mask),
    "look": (Look.as_dict, Look.from_dict),
    NAME: (str, _read_name),
    OBSERVATION: (_store_observation, _read_observation),
    CHOSEN: (_store_chosen, _read_chosen),
    CATALOGUED: (Told._asdict, _read_told),
    HANDED: (float, _read_number),
    OVERRULED: (_read_overruled, _read_overruled),
    OVERRULES_UNTIL: (int, _read_number),
}
