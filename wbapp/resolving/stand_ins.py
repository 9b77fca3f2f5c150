"""What a fixed photo leaves behind, so that its fix still leads once it has been culled."""

from pathlib import Path

from wbapp.estimators.estimate import Estimate
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.result import Result

KEPT_FACTS = (
    *(
        "camera_name",
        "serial",
        "taken",
        "utc_offset",
    ),
    *("iso", "shutter", "aperture", "flash", "orientation"),
)


def stand_in_for(result: Result) -> Analysis:
    """It falls in the same scene, and its fix is as far from its default, whatever the model."""
    alone, analysis = result.alone.estimate, result.analysis
    estimate = Estimate(
        result.default_light,
        alone.uncertainty,
        note=analysis.estimate.note,
        rough=alone.rough or alone.light,
    )
    facts = Facts((1, 1), **{name: getattr(analysis.facts, name) for name in KEPT_FACTS})
    return Analysis(
        facts, analysis.camera, analysis.before, estimate, analysis.palette, is_stand_in=True
    )


def stand_in_path(path: Path, picture: str) -> Path:
    """Return a name that no photo has. It keeps the stem, by which a RAW and its JPEG pair."""
    return path.with_name(f"{path.stem}.{picture}")
