"""Tells whether an export that exists is the one that is wanted."""

import struct
from dataclasses import asdict
from functools import cache

from wbapp import __version__
from wbapp.colour.lights import Light
from wbapp.delivery.job import Job
from wbapp.delivery.likeness import is_chosen_exactly, look_the_same, toning, trimming
from wbapp.edits.codec import encode
from wbapp.estimators.methods import METHODS
from wbapp.metadata.descriptions import sidecar_digest, sidecars_turn
from wbapp.metadata.stamps import Stamp, digest
from wbapp.networks.catalogue import MODELS, Weights
from wbapp.rendering.options import ExportOptions
from wbapp.resolving.decision import UNDECIDED, differences

_RED_AND_BLUE = ">2f"
_CHANGE_NO_PIXEL = "accepted", "own_balance", "own_tone"


@cache
def _release() -> str:
    shipped = Weights()
    return digest(__version__, [shipped.digest(name) for name in MODELS])


def chosen_options(options: ExportOptions) -> dict[str, object]:
    """Only what is not at its default, so that a new option does not outdate every export."""
    usual = asdict(ExportOptions())
    return {name: value for name, value in asdict(options).items() if value != usual[name]}


class WantedExport:
    def __init__(self, job: Job, options: ExportOptions, *, is_copy: bool = False) -> None:
        self._job, self._options = job, chosen_options(options)
        identity, result = job.request.identity, job.result
        self._lights = result.edit.lights(result.analysis.before, result.analysis.camera)
        described = sidecar_digest(job.path)
        if (turn := sidecars_turn(job.path, result.analysis.facts)) != 1:
            described += f" turned {turn}"
        made_from = identity.file, described, self._options
        packed = (struct.pack(_RED_AND_BLUE, red, blue) for red, _, blue in self._lights)
        self.stamp = Stamp(
            stamp=digest(made_from, _decided(job)),
            result=digest(made_from, _besides_lights(job)),
            lights=b"".join(packed).hex(),
            options=digest(self._options),
            photo=digest(identity.picture),
            release=_release(),
            copy=digest() if is_copy else "",
        )

    def is_of_same_photo(self, found: Stamp) -> bool:
        """A name or a path says nothing, since a card that is used again repeats them."""
        # A hand-off replaces its own copies unasked, so it takes no export for one.
        is_of_this_kind = bool(found.lights) and self.stamp.copy in ("", found.copy)
        return found.photo == self.stamp.photo and is_of_this_kind

    def is_met_by(self, found: Stamp, *, despite_upgrade: bool) -> bool:
        """`despite_upgrade`, an export stands if only a new release has moved its estimate."""
        is_decided_alike = found.stamp == self.stamp.stamp
        if despite_upgrade and is_decided_alike and found.release != self.stamp.release:
            return True
        result = self._job.result
        is_chosen = is_chosen_exactly(result.decision)
        return found.result == self.stamp.result and look_the_same(
            self._lights_of(found), self._lights, result.analysis.camera, exactly=is_chosen
        )

    def _lights_of(self, found: Stamp) -> list[Light]:
        pairs = struct.iter_unpack(_RED_AND_BLUE, bytes.fromhex(found.lights))
        return [self._lights[0].like((red, 1, blue)) for red, blue in pairs]


def _decided(job: Job) -> object:
    """Return what the user decided, which an upgrade leaves the same though the estimate moves."""
    decision, weights = job.result.decision, job.request.weights
    decided = differences(UNDECIDED, decision).items()
    fields = [(name, encode(name, each)) for name, each in decided if name not in _CHANGE_NO_PIXEL]
    own = [weights.digest(name) for name in METHODS[decision.method].models if name in weights.own]
    return fields, own, job.result.leaders


def _besides_lights(job: Job) -> object:
    """An estimated map varies in its last digits, so only one that the user painted counts."""
    edit, estimated = job.result.edit, job.result.alone.estimate.mixture
    is_painted = edit.mixture and not (estimated and edit.mixture.map == estimated.map)
    painted = edit.mixture.map.digest if edit.mixture and is_painted else ""
    return toning(edit), painted, *trimming(edit)
