"""The few numbers that the model of a shoot takes from each photo."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis

Point = tuple[float, float]
"""In the plane of `colour.chromaticity`."""
Table: TypeAlias = np.recarray[Any, Any]
"""Features with a row for each photo."""

NOWHERE = math.nan, math.nan
_FULL_SHARE_OF_SKIN = 0.025
_SUREST_DEGREES = 0.3


class Features(NamedTuple):
    """Whatever is unknown is not a number."""

    time: float
    utc_offset: float
    stops: float
    flash: bool
    camera: int
    """A checksum, the same for the files of one kind from one camera."""
    is_raw: bool
    is_finished: bool
    """It is rendered, and not known to come straight from a camera."""
    has_colour: bool
    is_classified: bool
    """False for a light that was measured, or found by a method that the user named."""
    was_set: bool
    was_measured: bool
    """These two are of the camera's balance."""
    estimate: Point
    uncertainty: float
    """Degrees in camera RGB."""
    precision: float
    """The weight of its estimate beside others'."""
    as_shot: Point
    to_people: Point
    """Under mixed light, the step from the estimate to the light on the people."""
    to_whites: Point
    presence: float
    """Of people, from 0 to 1."""
    skin: Point
    mean_colour: Point


class Observation(NamedTuple):
    """All that a fix tells the model, so that it still leads where its photo is not."""

    features: Features
    light: Point
    gap: Point
    """From the photo's default. Unknown for a fix from edits of version 3."""
    predictors: tuple[float, ...] = ()
    pair: tuple[float, ...] = ()
    """The shift and vividness between its RAW and its JPEG, if it was one of the two."""


_COLUMNS = [
    (name, float, 2) if kind == Point else (name, np.int64 if kind is int else kind)
    for name, kind in Features.__annotations__.items()
]
_known: WeakKeyDictionary[Analysis, Features] = WeakKeyDictionary()


def as_point(chromaticity: Array) -> Point:
    return float(chromaticity[0]), float(chromaticity[1])


def features_of(photo: Analysis | Observation) -> Features:
    return photo.features if isinstance(photo, Observation) else _analysed_features(photo)


def _analysed_features(analysis: Analysis) -> Features:
    if analysis in _known:
        return _known[analysis]
    facts, camera, estimate = analysis.facts, analysis.camera, analysis.estimate
    nameless = () if facts.camera_name else camera.daylight.round(3).tolist()
    states_none = camera.is_sensor and analysis.before == camera.light(camera.daylight)
    skin, uncertainty = estimate.skin, estimate.uncertainty or 0.0
    # Most of a rendered photo's uncertainty is a floor, which hides how sure it is of no cast.
    error = uncertainty if camera.is_sensor else estimate.calibration.spread(uncertainty)
    as_shot = as_point(light_to_chromaticity(analysis.before, camera))
    camera_key = facts.camera_name, facts.serial, camera.light.kind, nameless
    _known[analysis] = features = Features(
        time=math.nan if facts.taken is None else facts.taken,
        utc_offset=math.nan if facts.utc_offset is None else facts.utc_offset,
        stops=math.nan if facts.exposure_value is None else facts.exposure_value,
        flash=bool(facts.flash),
        camera=zlib.crc32(ascii(camera_key).encode()),
        is_raw=camera.is_sensor,
        is_finished=not (camera.is_sensor or facts.is_from_camera),
        has_colour=not estimate.note or estimate.rough is not None,
        is_classified=estimate.probabilities is not None and len(estimate.probabilities) > 1,
        was_set=facts.balance_was_set,
        was_measured=facts.balance_was_measured,
        estimate=as_point(analysis.chromaticity),
        uncertainty=uncertainty / analysis.before.widening,
        precision=max(error / analysis.before.widening, _SUREST_DEGREES) ** -2,
        as_shot=NOWHERE if states_none else as_shot,
        to_people=as_point(skin.light) if skin and camera.is_sensor else (0.0, 0.0),
        to_whites=estimate.to_whites,
        presence=math.sqrt(min(skin.share / _FULL_SHARE_OF_SKIN, 1)) if skin else 0.0,
        skin=as_point(skin.colour) if skin else NOWHERE,
        mean_colour=as_point(analysis.mean_chromaticity),
    )
    return features


def table_of(features: Sequence[Features]) -> Table:
    """Cameras that state different time zones are brought onto the clock of most photos."""
    table = np.array(list(features), _COLUMNS).view(np.recarray)
    if zones := Counter(table.utc_offset[np.isfinite(table.utc_offset)].tolist()):
        usual = max(zones, key=lambda zone: (zones[zone], zone))
        table.time += np.nan_to_num(usual - table.utc_offset)
    return table
