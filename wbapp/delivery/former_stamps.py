"""The stamps that versions 1.1 and 1.2 gave, so that an upgrade does not export a shoot twice."""

import json
from pathlib import Path

import numpy as np

from wbapp.decoding.former_identity import identify_as_formerly
from wbapp.delivery.job import Job
from wbapp.delivery.likeness import toning
from wbapp.estimators.methods import METHODS
from wbapp.metadata.descriptions import read_sidecars, sidecar_paths
from wbapp.metadata.stamps import Stamp, digest
from wbapp.metadata.xmp import DC, XMP
from wbapp.resolving.decision import UNDECIDED, differences

_FIELDS = (
    *("accepted", "strength", "warmth", "apply_gamma", "exposure", "auto_exposure", "sharpen"),
    *("denoise", "method", "look", "series", "smooth", "mixed", "evenness"),
)
_DESCRIBED = "subject", "title", "description", "rights", "creator"


class FormerStamp:
    def __init__(self, job: Job, options: dict[str, object]) -> None:
        identity = identify_as_formerly(job.path)
        self._job, self.photo = job, digest(identity.photo)
        self._made_from = identity.file, _sidecar_digest(job.path), options

    def is_met_by(self, path: Path, found: Stamp, *, despite_upgrade: bool) -> bool:
        # They did not notice most changes to a sidecar, nor that a scene was split.
        written = path.stat().st_mtime_ns
        if any(each.stat().st_mtime_ns > written for each in sidecar_paths(self._job.path)):
            return False
        result = self._job.result
        own, estimated = result.edit.mixture, result.alone.estimate.mixture
        mixing = self._mixing(with_map=not (own and estimated and own.map == estimated.map))
        shown = digest(self._made_from, _rounded(*result.applied), toning(result.edit), *mixing)
        may_stand = despite_upgrade and not (result.decision.scene or result.decision.mask)
        is_decided_alike = found.stamp == digest(self._made_from, self._decided())
        return found.result == shown or (may_stand and is_decided_alike)

    def _mixing(self, *, with_map: bool) -> list[object]:
        edit = self._job.result.edit
        if not (edit.mixture and edit.evens_out):
            return []
        steps = edit.mixture.steps * edit.evenness * edit.strength
        return [(np.round(steps, 2) + 0.0).tolist(), edit.mixture.map.digest if with_map else ""]

    def _decided(self) -> object:
        result, weights = self._job.result, self._job.request.weights
        decision = result.decision
        if decision.fix:
            amounts = _rounded(*decision.fix.light, decision.strength, decision.warmth)
            return amounts, toning(result.edit), *self._mixing(with_map=True)
        decided = differences(UNDECIDED, decision)
        if decision.look:
            decided["look"] = decision.look.as_dict()
        text = json.dumps({name: decided[name] for name in _FIELDS if name in decided})
        models = METHODS[decision.method].models
        return (
            text,
            [weights.digest(each) for each in models if each in weights.own],
            result.leaders,
        )


def _rounded(*values: float) -> list[float]:
    return [round(value, 3) for value in values]


def _sidecar_digest(photo: Path) -> str:
    wanted = [f"{XMP}Rating", f"{XMP}Label", *(DC + name for name in _DESCRIBED)]
    found = {
        name: text for each in read_sidecars(photo) for name in wanted if (text := each.text(name))
    }
    return digest(sorted(found.items())) if found else ""
