"""Cameras that were set to different time zones are brought onto one clock."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from wbapp.resolving.analysis import Analysis


def on_one_clock(analyses: Mapping[Path, Analysis]) -> Mapping[Path, Analysis]:
    """That of most photos. A camera that states no zone is taken to be on it already."""
    zones = Counter(each.facts.utc_offset for each in analyses.values())
    del zones[None]
    if len(zones) < 2:
        return analyses
    usual = max(zones, key=lambda zone: (zones[zone], zone))

    def moved(analysis: Analysis) -> Analysis:
        taken, zone = analysis.facts.taken, analysis.facts.utc_offset
        if taken is None or zone is None or usual is None or zone == usual:
            return analysis
        facts = replace(analysis.facts, taken=taken - zone + usual, utc_offset=usual)
        return replace(analysis, facts=facts)

    return {path: moved(analysis) for path, analysis in analyses.items()}
